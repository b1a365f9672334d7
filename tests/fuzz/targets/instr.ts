import { INSTR_INDEXED, INSTR_RAW, INSTR_TEXT } from "../../../lib/profile/instr/codecs.ts";
import { RAW_TARGETS, rawProfile } from "../../instr/raw_profile.ts";
import { fixture, inRepository } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const context = { file: "fuzz", warn() {} };
const fixtures = (...names: string[]) => names.map((name) => Deno.readFileSync(fixture(`instr/${name}`)));

function target(codec: typeof INSTR_TEXT, seeds: FuzzTarget["seeds"]): FuzzTarget {
  return {
    name: `instrumentation profile, ${codec.name}`,
    seeds,
    parse(bytes) {
      const profile = codec.read(bytes, context);
      return [profile.toJSON(), ...[INSTR_TEXT, INSTR_INDEXED].map((writer) => writer.write!(profile, context, {}))];
    },
  };
}

export const targets = [
  target(INSTR_TEXT, () => fixtures("everything.proftext", "both.proftext")),
  target(INSTR_INDEXED, () => fixtures("everything.profdata", "both.profdata")),
  target(INSTR_RAW, () => [
    Deno.readFileSync(inRepository("examples/instr/circles.profraw")),
    ...RAW_TARGETS.map((machine, i) => rawProfile(10 - i, machine)),
  ]),
];

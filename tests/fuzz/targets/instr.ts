import { splitArguments } from "../../../lib/cli/framework/response_files.ts";
import { ElfFile } from "../../../lib/elf/elf_file.ts";
import { openInput } from "../../../lib/io/input.ts";
import { decodeText, encodeText } from "../../../lib/io/text.ts";
import { FdataSums } from "../../../lib/profile/branch/fdata_sums.ts";
import { INSTR_INDEXED, INSTR_RAW, INSTR_TEXT, rawCodec } from "../../../lib/profile/instr/codecs.ts";
import { correlationByDebugInfo } from "../../../lib/profile/instr/correlation.ts";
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
    ...fixtures("coverage.profraw"),
    ...RAW_TARGETS.map((machine, i) => rawProfile(10 - i, machine)),
  ]),
  {
    name: "debug information for correlation",
    seeds: () => fixtures("correlated.debug"),
    parse: (bytes) =>
      rawCodec(correlationByDebugInfo(new ElfFile(bytes, "fuzz"))).read(fixtures("correlated.profraw")[0], context)
        .toJSON(),
  },
  {
    name: "response file",
    seeds: () => [encodeText(`merge -o "a b" 'c\\'d'\n@more\n`)],
    parse: (bytes) => splitArguments(decodeText(bytes), "fuzz"),
  },
  {
    name: "fdata, added up by line",
    seeds: () =>
      ["1 f 0 1 g 0 1 10\n1 f 4 1 f 8 0 5\n4 f 0 4 t 8 3\n", "no_lbr cycles\n1 f 0 7\n1 g\\ h 4 2\n"].map(encodeText),
    async parse(bytes) {
      const sums = new FdataSums();
      for (let run = 0; run < 3; run++) await sums.add(await openInput(bytes));
      return sums.finish();
    },
  },
];

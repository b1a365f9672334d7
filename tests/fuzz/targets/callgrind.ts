import { encodeText } from "../../../lib/io/text.ts";
import { loadRun } from "../../../mod.ts";
import { BY_INSTRUCTION, BY_LINE, CACHEGRIND } from "../../callgrind/samples.ts";
import type { FuzzTarget } from "../mutate.ts";

export const targets: FuzzTarget[] = [{
  name: "callgrind",
  seeds: () => [BY_LINE, BY_INSTRUCTION, CACHEGRIND].map(encodeText),
  parse: async (bytes) => (await loadRun(bytes)).functions(),
}];

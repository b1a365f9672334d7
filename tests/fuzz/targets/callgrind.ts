import { decodeText, encodeText } from "../../../lib/io/text.ts";
import { formatNotes, parseNotes } from "../../../lib/recording/run_notes.ts";
import { loadRun } from "../../../mod.ts";
import { BY_INSTRUCTION, BY_LINE, CACHEGRIND } from "../../callgrind/samples.ts";
import type { FuzzTarget } from "../mutate.ts";

export const targets: FuzzTarget[] = [{
  name: "callgrind",
  seeds: () => [BY_LINE, BY_INSTRUCTION, CACHEGRIND].map(encodeText),
  parse: async (bytes) => (await loadRun(bytes)).functions(),
}, {
  name: "the notes of a kept run",
  seeds: () => [encodeText(formatNotes(new Map([["1.data", { command: "./app", wall: 5, operations: 2 }]])))],
  parse: (bytes) => parseNotes(decodeText(bytes), "notes")("1.data"),
}];

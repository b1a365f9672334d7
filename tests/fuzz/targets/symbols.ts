import assert from "node:assert/strict";
import { decodeText, encodeText } from "../../../lib/io/text.ts";
import { mapSymbols } from "../../../lib/remap/map_symbols.ts";
import { searchRules } from "../../../lib/remap/propose/search.ts";
import { loadRenames } from "../../../lib/remap/renames.ts";
import { canonicalizerOf, loadRemapRules } from "../../../lib/remap/rules.ts";
import { loadSymbols } from "../../../lib/remap/symbol_file.ts";
import { demangle } from "../../../lib/symbols/demangle.ts";
import { TextBuffer } from "../../../lib/symbols/itanium/text_buffer.ts";
import { Transcriber } from "../../../lib/symbols/itanium/transcriber.ts";
import { nameParts } from "../../../lib/symbols/name_parts.ts";
import { FULL, SymbolWorkspace } from "../../../lib/symbols/workspace.ts";
import { fixture, inRepository } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const example = (name: string) => Deno.readFileSync(inRepository(`examples/renames/${name}`));
const linesOf = (bytes: Uint8Array) => decodeText(bytes).trimEnd().split("\n");
const manglings = () => linesOf(Deno.readFileSync(fixture("symbols/manglings.txt")));

function transcribed(symbol: Uint8Array): string | undefined {
  const output = new TextBuffer();
  return new Transcriber(output).write(symbol) ? output.decode(0) : undefined;
}

export const targets: FuzzTarget[] = [
  {
    name: "mangled names",
    seeds: () => [...manglings(), "_ZN18_$LT$a..B$u20$$GT$1f17h0123456789abcdefE"].map(encodeText),
    parse(bytes) {
      const symbol = decodeText(bytes);
      return [demangle(symbol), demangle(symbol, { parameters: false, templateArguments: false }), nameParts(symbol)];
    },
  },
  {
    name: "transcribed names",
    seeds: () => manglings().map(encodeText).filter((symbol) => transcribed(symbol) !== undefined),
    parse(bytes) {
      const text = transcribed(bytes);
      const printed = SymbolWorkspace.use((workspace) => workspace.print(workspace.parser.parseSymbol(bytes), FULL));
      if (text !== undefined) assert.equal(text, printed, decodeText(bytes));
    },
  },
  {
    name: "remapping rules",
    seeds: () => [example("renames.map"), encodeText("name St NSt3__1E\ntype PKc N1a1BIiEE\nencoding 1fv 1gi\n")],
    parse: async (bytes) =>
      mapSymbols(linesOf(example("old.symbols")), linesOf(example("new.symbols")), await loadRemapRules(bytes)),
  },
  { name: "table of renames", seeds: () => [encodeText("# comment\na b\n_Z1fv _Z1gv\n")], parse: loadRenames },
  {
    name: "symbol list",
    seeds: () => [example("old.symbols")],
    async parse(bytes) {
      const rules = searchRules(await loadSymbols(bytes), linesOf(example("new.symbols")), {});
      try {
        canonicalizerOf(rules);
      } catch (cause) {
        throw new Error("the proposed rules are not valid", { cause });
      }
    },
  },
];

import { placePrefix } from "../../../io/error.ts";
import type { SymbolMapping } from "../../../remap/map_symbols.ts";
import type { SymbolFile } from "../../../remap/symbol_file.ts";

const PIECE_LENGTH = 1 << 16;
const NOTE = "note: later symbol will not be the target of any remappings";

/** llvm-cxxmap's output, in pieces: a line for each old symbol that has a counterpart. */
export function* mappingText({ symbols }: SymbolFile, { renames }: SymbolMapping): Generator<string> {
  let piece = "";
  for (const symbol of symbols) {
    const renamed = renames.get(symbol);
    if (renamed !== undefined) piece += symbol + " " + renamed + "\n";
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}

export function ambiguityWarnings(after: SymbolFile, { ambiguous }: SymbolMapping): string[] {
  return warnings(
    after,
    ambiguous,
    (symbol) => `symbol ${symbol} is equivalent to earlier symbol ${ambiguous.get(symbol)}\n${NOTE}`,
  );
}

export function incompletenessWarnings(before: SymbolFile, { unmatched }: SymbolMapping): string[] {
  return warnings(before, new Set(unmatched), (symbol) => `no new symbol matches old symbol ${symbol}`);
}

function warnings(
  { file, symbols, lines }: SymbolFile,
  about: { has(symbol: string): boolean },
  text: (symbol: string) => string,
): string[] {
  return symbols.flatMap((symbol, i) =>
    about.has(symbol) ? [placePrefix({ file, line: lines?.[i] }) + text(symbol)] : []
  );
}

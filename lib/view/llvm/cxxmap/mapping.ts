import { ByteWriter } from "../../../io/byte_writer.ts";
import { placePrefix } from "../../../io/error.ts";
import { LINE_FEED, SPACE } from "../../../io/line_reader.ts";
import type { Counterparts } from "../../../remap/counterparts.ts";
import type { SymbolFile } from "../../../remap/symbol_file.ts";

const PIECE_BYTES = 1 << 18;
const NOTE = "note: later symbol will not be the target of any remappings";

/** llvm-cxxmap's output: a line for each old symbol that has a counterpart. Each piece is valid until the next. */
export function* mappingText(
  { symbols: olds }: SymbolFile,
  { symbols: news }: SymbolFile,
  { targets }: Counterparts,
): Generator<Uint8Array> {
  const writer = new ByteWriter(2 * PIECE_BYTES);
  const writeLine = (old: number, target: number | string) => {
    writer.range(olds.view, olds.start(old), olds.end(old)).u8(SPACE);
    if (typeof target === "string") writer.text(target);
    else writer.range(news.view, news.start(target), news.end(target));
    writer.u8(LINE_FEED);
  };
  for (let old = 0; old < targets.length; old++) {
    const target = targets[old];
    if (target !== undefined) writeLine(old, target);
    if (writer.length < PIECE_BYTES) continue;
    yield writer.finish();
    writer.clear();
  }
  yield writer.finish();
}

export function ambiguityWarnings(after: SymbolFile, { ambiguous }: Counterparts): string[] {
  const { symbols } = after;
  return Array.from(
    ambiguous,
    ([later, first]) =>
      `${placeOf(after, later)}symbol ${symbols.name(later)} is equivalent to earlier symbol ${
        symbols.name(first)
      }\n${NOTE}`,
  );
}

export function incompletenessWarnings(before: SymbolFile, { unmatched }: Counterparts): string[] {
  return unmatched.map((old) => `${placeOf(before, old)}no new symbol matches old symbol ${before.symbols.name(old)}`);
}

function placeOf({ file, lines }: SymbolFile, index: number): string {
  return placePrefix({ file, line: lines?.[index] });
}

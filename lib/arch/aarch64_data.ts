import { has, NOP, signed } from "./aarch64_words.ts";

const isLiteralLoad = (word: number) => has(word, 0x3b000000, 0x18000000) && !has(word, 0xff000000, 0xd8000000);
/** `b`, `bl`, `br`, `blr`, `ret` and `brk`: a call that data follows does not come back. */
const mayPrecedeData = (word: number) =>
  has(word, 0x7c000000, 0x14000000) || has(word, 0xfe000000, 0xd6000000) || has(word, 0xffe0001f, 0xd4200000);

/**
 * Which words of a stretch of code are data, such as a pool of literals: those that a mapping symbol marks, and, since
 * stripping removes the marks, those that the code loads. Marked words that control runs into are instructions that
 * were written as numbers.
 */
export function findData(words: readonly number[], isMarked: (index: number) => boolean): Set<number> {
  const data = new Set<number>();
  const loaded = new Set<number>();
  for (let i = 0, isReached = true; i < words.length; i++) {
    const word = words[i];
    if (!isReached && (loaded.has(i) || isMarked(i))) data.add(i);
    else if (word !== NOP && word !== 0) {
      isReached = !mayPrecedeData(word);
      if (!isLiteralLoad(word)) continue;
      // The top two bits give the size: 4, 8 or 16 bytes, but 4 for `ldrsw`.
      const length = has(word, 0xff000000, 0x98000000) ? 1 : 1 << (word >>> 30);
      for (let n = 0; n < length; n++) loaded.add(i + signed(word, 5, 19) + n);
    }
  }
  return data;
}

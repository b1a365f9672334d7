/**
 * A name that is printed in part ends in a tag, as in `std::vector<…>::insert(…) #k3f9a`. The tag comes from the symbol,
 * so it is the same in every view and every run, and a lookup needs nothing else.
 */
import { hashText, mix } from "../io/hash.ts";

const DIGITS = 5;
const TAG = /(?:^| )(#[\da-z]{5})$/;

/** The tag of a symbol, or of the whole name of what has none. */
export function tagOf(symbol: string): string {
  return `#${((mix(hashText(symbol), symbol.length) >>> 0) % 36 ** DIGITS).toString(36).padStart(DIGITS, "0")}`;
}

export function tagIn(text: string): string | undefined {
  return TAG.exec(text)?.[1];
}

export function withoutTag(text: string): string {
  return text.replace(TAG, "");
}

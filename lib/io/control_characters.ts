/** Names come from files that anyone may have made. Nothing in them may steer a terminal or reorder what it shows. */

/** Controls, marks of direction, what XML forbids, and the lone surrogates that stand for bytes which are not UTF-8. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;
/** The same, less tabs and line breaks. A colour comes first, so that it matches whole. */
const UNPRINTABLE_IN_LINES = new RegExp(String.raw`\x1b\[[\d;]*m|(?!\t|\r?\n)${UNPRINTABLE.source}`, "gu");

/** Shows control characters and stray bytes as `\x1b`, and marks of direction as `\u202e`. */
export function showControls(text: string): string {
  return text.replace(UNPRINTABLE, (character) => escapeOf(character, 0x100));
}

/** The same for a whole text, whose tabs and line breaks stay. JSON stays valid, and keeps its values. */
export function showControlsInLines(text: string, keepsColors = false): string {
  return text.replace(
    UNPRINTABLE_IN_LINES,
    (found) => keepsColors && found.length > 1 ? found : escapeOf(found[0], 0x20) + found.slice(1),
  );
}

function escapeOf(character: string, bytesBelow: number): string {
  const code = character.charCodeAt(0);
  const isByte = code < bytesBelow || (code >= 0xdc80 && code <= 0xdcff);
  return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

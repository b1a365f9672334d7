/** Names come from files that anyone may have made. Each function here keeps one as text in one kind of output. */

// Controls, the marks that reorder text, and the lone surrogates that stand for bytes which are not UTF-8.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu;

/** Shows control characters and stray bytes as `\x1b`. Every other escape starts with this one. */
export function escapeTerminal(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    const isByte = code < 0x100 || (code >= 0xdc80 && code <= 0xdcff);
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

/** For a message of several lines, whose line breaks stay. */
export function escapeTerminalLines(text: string): string {
  return text.split("\n").map(escapeTerminal).join("\n");
}

/** For HTML and SVG, in text and in quoted attributes. */
export function escapeHtml(text: string): string {
  return escapeTerminal(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** For running text and table cells. */
export function escapeMarkdown(text: string): string {
  return escapeTerminal(text).replace(/[\\`*_[\]<>|~&$#@!]/g, "\\$&");
}

/** A CSV field. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
export function escapeCsv(text: string): string {
  const safe = escapeTerminal(text).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Names come from files that anyone may have made. Each function here keeps one as text in one kind of output. */
import { showControls, showControlsInLines } from "../../io/control_characters.ts";

/** Shows control characters and stray bytes as `\x1b`. Every other escape starts with this one. */
export function escapeTerminal(text: string): string {
  return showControls(text);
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

/** Indented JSON, in which the controls and marks of direction that `JSON.stringify` leaves raw are escapes too. */
export function jsonText(value: unknown): string {
  return `${showControlsInLines(JSON.stringify(value, null, 2))}\n`;
}

// The package's main file is CommonJS, which takes 25 ms to load.
import { distance } from "npm:fastest-levenshtein@1.0.16/esm/mod.js";

/** Up to `limit` of the candidates that a mistyped word may have meant, best first. */
export function nearestWords(word: string, candidates: Iterable<string>, limit = 1): string[] {
  const wanted = word.toLowerCase();
  const allowed = Math.max(1, Math.ceil(word.length / 3));
  const scored: [string, number][] = [];
  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    const excess = Math.abs(lower.length - wanted.length);
    const count = excess > allowed ? Infinity : slips(wanted, lower);
    if (count <= allowed) scored.push([candidate, count]);
    else if (wanted.length > 2 && lower.includes(wanted)) scored.push([candidate, allowed + excess]);
  }
  return [...new Set(scored.sort((a, b) => a[1] - b[1]).map(([candidate]) => candidate))].slice(0, limit);
}

/** Letters that only changed places count as one slip, where Levenshtein's distance counts two. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join("") === [...b].sort().join("") ? 1 : edits;
}

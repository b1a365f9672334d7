/** Up to `limit` of the candidates that a mistyped word may have meant, best first. */
export function nearestWords(word: string, candidates: Iterable<string>, limit = 1): string[] {
  const wanted = word.toLowerCase();
  const allowed = Math.max(1, Math.ceil(word.length / 3));
  const scored: [string, number][] = [];
  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    const excess = Math.abs(lower.length - wanted.length);
    const distance = excess > allowed ? Infinity : editDistance(wanted, lower);
    if (distance <= allowed) scored.push([candidate, distance]);
    else if (wanted.length > 2 && lower.includes(wanted)) scored.push([candidate, allowed + excess]);
  }
  return [...new Set(scored.sort((a, b) => a[1] - b[1]).map(([candidate]) => candidate))].slice(0, limit);
}

/** Insertions, deletions, replacements and swaps of neighbours each count one. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

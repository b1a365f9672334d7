/** Reads a report in llvm-boltdiff's layout, whichever tool wrote it. */

export interface ReportRow {
  /** The function's name. */
  name: string;
  /** The row's first line. */
  title: string;
  /** In percent. */
  before: number | undefined;
  after: number | undefined;
  /** What follows the difference, without its brackets. */
  remark: string | undefined;
}

export function readReport(text: string) {
  const [, functions, blocks, edges, hottestAfter, hottestBefore] = text.split(/^Top \d+ .*\n=+\n/m).map(rowsOf);
  const list = (pattern: RegExp) => pattern.exec(text)?.[1].split("\n").filter(Boolean);
  return {
    totals: [...text.matchAll(/^Trace for binary \d has (\d+)/gm)].map(([, total]) => Number(total)),
    functions,
    blocks,
    edges,
    hottestAfter,
    hottestBefore,
    missing: list(/^Functions in profile 1 that are missing.*\n([^]*?)^=====/m),
    unmapped: list(/^List of functions from binary 2.*\n([^]*)/m),
  };
}

function rowsOf(section: string): ReportRow[] {
  const rows = section.matchAll(/^((?:Function|BB \S+ from|Edge \(.*?\) in) (.*))\n((?:matched .*\n)?(?:\t.*\n)+)/gm);
  return Array.from(rows, ([, title, name, body]) => {
    const [before, after] = [1, 2].map((side) => new RegExp(`Score bin${side} = ([\\d.]+)%`).exec(body)?.[1]);
    const number = (text: string | undefined) => text === undefined ? undefined : Number(text);
    return { name, title, before: number(before), after: number(after), remark: /\t\[(.*)\]/.exec(body)?.[1] };
  });
}

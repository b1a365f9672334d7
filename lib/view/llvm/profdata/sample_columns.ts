import { fixed } from "./printf.ts";

/** A line whose cells start at these columns, or one space after a cell that is too long. */
export function columns(starts: readonly number[], cells: readonly unknown[]): string {
  return cells.reduce(
    (line: string, cell, i) => (i === 0 ? "".padEnd(starts[0]) : `${line} `.padEnd(starts[i])) + cell,
    "",
  ) + "\n";
}

export function percent(share: number, digits: number): string {
  return `${fixed(share * 100, digits)}%`;
}

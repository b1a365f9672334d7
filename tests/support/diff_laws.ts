/** What holds of every diff, whatever the programs. */
import assert from "node:assert/strict";
import { diff, type Run } from "../../mod.ts";

export function assertAddsUp(before: Run, after: Run) {
  const result = diff(before, after);
  for (const table of [result.functions(), result.blocks()]) {
    assert.deepEqual([table.sum("before"), table.sum("after")], [before.total, after.total]);
    assert.equal(table.sum("delta"), result.delta);
  }
  const edges = result.edges();
  assert.deepEqual([edges.sum("before"), edges.sum("after")], [before, after].map((run) => run.edges().sum("count")));
}

/** Takes two runs that were loaded separately from the same files. */
export function assertAllZero(run: Run, again: Run) {
  const result = diff(run, again);
  for (const table of [result.functions(), result.blocks(), result.edges()]) {
    assert.deepEqual([...table].filter(({ delta, status }) => delta !== 0 || !/same|unknown/.test(status)), []);
  }
}

export function assertSwapFlipsSigns(before: Run, after: Run) {
  const [forth, back] = [diff(before, after), diff(after, before)];
  const opposite = (status: string) => ({ added: "removed", removed: "added" }[status] ?? status);
  for (const table of ["functions", "blocks", "edges"] as const) {
    const rows = new Set(
      [...forth[table]()].map((row) => [row.beforeSymbol, row.symbol, row.status, row.before, row.after].join()),
    );
    const flipped = new Set(
      [...back[table]()].map((row) =>
        [row.symbol, row.beforeSymbol, opposite(row.status), row.after, row.before].join()
      ),
    );
    assert.deepEqual([...rows.symmetricDifference(flipped)].slice(0, 10), [], `${table} that differ when swapped`);
    assert.equal(forth[table]().length, back[table]().length);
  }
}

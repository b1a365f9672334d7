import { costsOf } from "../../lib/api/run.ts";
import { type Diff, diff, loadRun, toHtml, toSvg } from "../../mod.ts";
import { corpus } from "../support/peers.ts";

export async function bench() {
  const lua = await diffOf("lua");
  await time("luaV_execute, with the loading of Graphviz", () => toSvg(lua.after.function("luaV_execute")));
  await time("luaV_execute, side by side", () => toSvg(lua.function("luaV_execute")));

  const llvm = await diffOf("llvm");
  const largest = costsOf(llvm.after).hot.reduce((most, fn) => fn.graph.blockCount > most.graph.blockCount ? fn : most);
  const title = `the largest function that ran in llvm (${largest.graph.blockCount} blocks)`;
  await time(title, () => toSvg(llvm.after.function(largest.function)));
  await time(`${title}, side by side`, () => toSvg(llvm.function(largest.function.address)));
  await time("the page of llvm's diff", () => toHtml(llvm));
}

async function diffOf(entry: string): Promise<Diff> {
  const folder = await corpus(entry);
  return diff(await loadRun(`${folder}/a`, `${folder}/a.fdata`), await loadRun(`${folder}/b`, `${folder}/b.fdata`));
}

async function time(job: string, render: () => Promise<string>) {
  const start = performance.now();
  const { length } = await render();
  console.log(`${job}: ${((performance.now() - start) / 1000).toFixed(2)} s, ${Math.round(length / 1000)} kB`);
}

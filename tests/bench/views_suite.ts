import { costsOf } from "../../lib/api/run.ts";
import { renderText } from "../../lib/view/render/text.ts";
import { type Diff, diff, type FunctionDiff, HotlensError, loadRun, toHtml, toSvg } from "../../mod.ts";
import { corpus } from "../support/peers.ts";

const CHECKED_ROWS = 200;
/** A name with a scope or an inner capital, as no word of a sentence has, with its parameters or its tag. */
const PRINTED_NAME = /(?:(?:\w+::)+~?\w+|\b\w+[a-z][A-Z]\w+)(?:\([^()]*\)(?: const)?| #\w{5})?/g;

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
  for (const width of [80, 120, undefined]) checkRows(llvm, width);
  checkFindings(llvm);
}

/** Whether the first rows look different, and each printed name finds the function of its row. */
function checkRows(result: Diff, width: number | undefined) {
  const rows = result.functions().top(CHECKED_ROWS);
  const [header, ...lines] = renderText([{ kind: "table", table: rows }], { width }).split("\n");
  const names = lines.slice(0, rows.length).map((line) => line.slice(header.indexOf("function")));
  const found = names.filter((name, i) => find(result, name) === result.function(rows[i]));
  console.log(
    `${rows.length} rows at ${width ?? "any"} columns: ${
      new Set(names).size
    } look different, ${found.length} are found`,
  );
}

function checkFindings(result: Diff) {
  const names = result.explain().toArray().flatMap(({ text }) => text.match(PRINTED_NAME) ?? []);
  const lost = names.filter((name) => !find(result, name));
  console.log(`names in the findings: ${names.length - lost.length} of ${names.length} are found`, ...lost);
}

function find(result: Diff, name: string): FunctionDiff | undefined {
  try {
    return result.function(name);
  } catch (error) {
    if (error instanceof HotlensError) return undefined;
    throw error;
  }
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

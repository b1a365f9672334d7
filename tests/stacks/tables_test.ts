import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { diff, type FlameFrame, loadRun, type Table, toFolded, toHtml, toMarkdown, toSvg } from "../../mod.ts";
import { demo, hotlens, scratch } from "../support/process.ts";
import { FOLDER, snapshotsOf, STACKS, started, withCopies } from "./calls.ts";

const load = (name: string, ...repeats: number[][]) =>
  loadRun(repeats.map((times) => withCopies(name, { times }).bytes()), { symfs: FOLDER, weight: "samples" });
const byName = <Row extends { name: string }>(table: Table<Row>, field: keyof Row) =>
  Object.fromEntries(table.map((row) => [row.name, row[field]]));
const folded = (text: string) => loadRun(encodeText(text));

Deno.test("inclusive cost counts recursion once, sees through inlining, and is a mean over the repeats", async () => {
  const run = await load("calls-1", [10, 0, 2, 4, 0, 0], [20, 0, 2, 0, 0, 0]);
  const inclusive = { leaf: 19, _start: 19, begin: 19, main: 19, descend: 15, parse: 2 };
  assert.deepEqual(byName(run.functions(), "inclusive"), inclusive);
  assert.deepEqual(byName(run.sourceFunctions(), "inclusive"), { ...inclusive, wrapper: 2 });
  assert.deepEqual(byName(run.modules(), "inclusive"), { "calls-1": 19 });
  for (
    const table of [run.functions(), run.sourceFunctions(), run.lines(), run.stacks()] as Table<{ cost: number }>[]
  ) {
    assert.equal(table.sum("cost"), 19);
  }
});

Deno.test("callers and callees have the cost that went through them, with recursion counted once", async () => {
  const run = await folded("main;a;b;a;b 5\nmain;a;c 3\nmain;b 2\nmain;a;a;a 1\n");
  assert.deepEqual(byName(run.function("a").callers(), "cost"), { main: 9, b: 5, a: 1 });
  assert.deepEqual(byName(run.function("a").callees(), "cost"), { b: 5, c: 3, a: 1 });
  const change = diff(run, await folded("main;a;b 15\nmain;d;b 4\n")).function("b");
  assert.deepEqual(byName(change.callers(), "delta"), { a: 10, d: 4, main: -2 });
  assert.deepEqual(byName(change.callees(), "delta"), { a: -5 });
});

Deno.test("without stacks, callers and callees have the calls that the profile counts", async () => {
  const [before, after] = await Promise.all(["v1", "v2"].map((name) => loadRun(demo(name), demo(`${name}.fdata`))));
  const records = Deno.readTextFileSync(demo("v2.fdata")).matchAll(/^1 (\S+) \S+ 1 \S*slot_of\S* 0 \d+ (\d+)$/gm);
  const calls = records.reduce((sum, [, , count]) => sum + Number(count), 0);
  assert.ok(calls > 0);
  const [caller] = after.function("slot_of").callers();
  assert.equal(after.function("slot_of").callers().sum("calls"), calls);
  assert.equal(after.function(caller).callees().find(({ name }) => name.startsWith("slot_of"))?.calls, caller.calls);
  const table = diff(before, after).function("slot_of").callers();
  assert.deepEqual([table.unit, table.sum("delta")], ["calls", calls]);
  assert.equal(after.stacks().sum("cost"), after.total);
  assert.match(after.stacks().note!, /has no call stacks/);
});

Deno.test("a rename, a change of inlining and a tail call split no stack", async () => {
  const d = diff(await load("calls-1", [1, 2, 3, 4, 5, 6]), await load("calls-2", [1, 2, 30, 4, 5, 6]));
  const rows = d.stacks().map(({ stack, before, after }) => [stack.join(";"), before, after]).sortBy((row) => row[1]);
  const expected = STACKS.map((stack, i) => [stack.replace("parse", "parse_input"), i + 1, i === 2 ? 30 : i + 1]);
  assert.deepEqual(rows.toArray(), expected);
  const { beforeSymbol, delta, beforeInclusive, afterInclusive, inclusiveDelta } = d.function("parse_input").toJSON();
  assert.deepEqual([beforeSymbol, delta, beforeInclusive, afterInclusive, inclusiveDelta], ["parse", 0, 3, 30, 27]);
  assert.match(toFolded(d), /^_start;begin;main;parse_input;leaf 3 30$/m);
});

const outline = ({ name, cost, before, children }: FlameFrame): string =>
  `${name} ${before === undefined ? "" : `${before}>`}${cost}${
    children.length ? ` (${children.map(outline).join(", ")})` : ""
  }`;

Deno.test("a flame graph merges stacks from either end, and leaves out what is under a thousandth", async () => {
  const run = await folded("main;b;x 3000\nmain;a;x 1000\nmain;a 500\nmain;tiny 4\n");
  assert.equal(outline(run.flame().root), "all 4504 (main 4504 (a 1500 (x 1000), b 3000 (x 3000)))");
  assert.equal(
    outline(run.flame({ bottomUp: true }).root),
    "all 4504 (a 500 (main 500), x 4000 (a 1000 (main 1000), b 3000 (main 3000)))",
  );
});

Deno.test("a diff's flame graph draws what vanished at its old width, and leaves noise without colour", async () => {
  const steady = (extra: number) => [..."pqrs"].map((name) => `main;${name} ${1000 + extra}\n`).join("");
  const d = diff(
    await folded(`main;gone 2000\nmain;grows 1000\n${steady(0)}`),
    await folded(`main;grows 4000\n${steady(0).replace("1000", "1010")}`),
  );
  const svg = await toSvg(d.flame());
  const drawn = (name: string) => {
    const [, style, box] = new RegExp(`<g class="([^"]*)" data-box="([^"]*)"[^>]*><title>${name}\n`).exec(svg)!;
    return [style, ...box.split(" ").slice(2).map((share) => Math.round(Number(share) * 10_010))];
  };
  assert.deepEqual(["gone", "grows", "p"].map(drawn), [["down gone", 2000, 2000], ["up", 4000, 3000], ["", 1010, 0]]);
  assert.match(toMarkdown(d.flame()), /\+3,000 +1,000 → 4,000 +grows/);
  assert.equal((await toHtml(d)).match(/<svg[^>]*class="hlf"/g)?.length, 2);
});

Deno.test("a narrow frame keeps the function's own name, and gives up its type, scopes and parameters", async () => {
  const name = "void std::vector<Order, std::allocator<Order>>::push_back<Order&>(Order&) const (.cold)";
  const shownAt = async (percent: number) => {
    const svg = await toSvg((await folded(`main;${name} ${percent}\nmain;rest ${100 - percent}\n`)).flame());
    return /<title>void[^]*?<text[^>]*>(.*?)</.exec(svg)![1];
  };
  assert.match(await shownAt(90), /^void std::vector.*\(\.cold\)$/);
  assert.deepEqual(await Promise.all([12, 7, 4].map(shownAt)), ["vector::push_back", "push_back", "push_…"]);
});

Deno.test("a very deep stack is cut in the graph, which says so, and whole in the tables", async () => {
  const run = await folded(`${"f;".repeat(50_000)}g 7\n`);
  assert.match(run.flame().notes.join(), /Only 300 levels/);
  assert.deepEqual([run.stacks().at(0)!.stack.length, run.function("f").callers().at(0)!.cost], [50_001, 7]);
});

Deno.test("the commands write stacks as rows, as folded text and as a flame graph", async () => {
  using folder = scratch();
  const [old, current] = [folder.file("old", "main;a 100\n"), folder.file("new", "main;a 400\nmain;b 9\n")];
  const output = async (...args: string[]) => (await hotlens(args)).stdout;
  const [json, text, svg] = await Promise.all([
    output("diff", old, current, "--by", "stack", "--format", "json"),
    output("report", current, "--format", "folded"),
    output("diff", old, current, "--format", "svg", "--bottom-up"),
  ]);
  const [{ stack, delta, inclusiveDelta }] = JSON.parse(json).rows;
  assert.deepEqual([stack, delta, inclusiveDelta], [["main", "a"], 300, 300]);
  assert.equal(text, "main;a 400\nmain;b 9\n");
  assert.match(svg, /^<svg .*Bottom-up flame graph: 100 → 409 samples/s);
});

Deno.test("without call stacks, a function whose cost is all in inlined calls is one frame in a diff", async () => {
  // The first `syscall` after the place that `leaf` samples is in `call_kernel`.
  const inKernelCall = (name: string, samples: number) => {
    const bytes = Deno.readFileSync(`${FOLDER}/${name}`);
    const start = snapshotsOf(name)[0].pc - 0x400000;
    const at = bytes.findIndex((byte, i) => i > start && byte === 0x0f && bytes[i + 1] === 0x05);
    const recording = Object.assign(started(name), { hasChains: false }).sample({ ip: 0x400000 + at }, samples);
    return loadRun(recording.bytes(), { symfs: FOLDER, weight: "samples" });
  };
  const d = diff(await inKernelCall("calls-1", 3), await inKernelCall("calls-2", 4));
  const rows = d.stacks().map(({ stack, before, after }) => [stack.join(";"), before, after]);
  assert.deepEqual(rows.toArray(), [["leaf;call_kernel", 3, 4]]);
});

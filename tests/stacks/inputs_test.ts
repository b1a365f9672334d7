import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, toFolded, toMarkdown, toPprof, toSampleProfile } from "../../mod.ts";
import { failure } from "../perf/tiny.ts";
import { scratch } from "../support/process.ts";
import { chainOf, FOLDER, once, samplesByStack, snapshotsOf, STACKS, withCopies } from "./calls.ts";
import { heapProfile } from "./pprof_builder.ts";

const read = (text: string) => loadRun(encodeText(text));

Deno.test("a pprof file gives its default type of sample or the one asked for, with inlined calls and signs", async () => {
  const run = await loadRun(gzipSync(heapProfile()));
  assert.equal(toFolded(run), "main.main -2\nmain.main;[libz.so] 1\nmain.main;main.parse;main.next 7\n");
  assert.deepEqual([run.total, run.unit, run.function("main.next").module], [6, "objects", "app"]);
  const space = await loadRun(heapProfile(), { event: "space" });
  assert.deepEqual([space.total, space.unit], [2 ** 40 + 44, "bytes"]);
  await assert.rejects(
    loadRun(heapProfile(), { event: "cpu" }),
    failure(/no samples of the type "cpu", only of "objects", "space"/),
  );
  await assert.rejects(loadRun(heapProfile().subarray(0, -5)), failure(/the profile/));
});

Deno.test("stacks come back from the pprof and the folded text that we write", async () => {
  const run = await loadRun(withCopies("calls-1").bytes(), { symfs: FOLDER, weight: "samples" });
  assert.deepEqual(samplesByStack(await loadRun(await toPprof(run))), once(STACKS));
  assert.deepEqual(samplesByStack(await read(toFolded(run))), once(STACKS));
});

Deno.test("gperftools' format is refused by its name", async () => {
  const bytes = new ByteWriter().u64(0).u64(3).u64(0).u64(10_000).u64(0).finish();
  await assert.rejects(loadRun(bytes), failure(/found a gperftools CPU profile/));
});

Deno.test("folded stacks may have spaces in names, fractions, comments and FlameGraph's marks", async () => {
  const run = await read(
    "# by hand\nmain;Thread 2;work (a.py:3) 1.5\r\nmain;read_[k]\t2\nmain;Thread 2;work (a.py:3) 1\nmain;oops\n",
  );
  assert.deepEqual(samplesByStack(run), { "main;Thread 2;work (a.py:3)": 2.5, "main;read": 2 });
  assert.equal(run.function("read").module, "[kernel]");
  assert.match(run.warnings.join(), /:5: "main;oops" is no stack with a count/);
  await assert.rejects(read("main;a 1 2\nmain;b 3 4\n"), failure(/each line ends in two counts/));
  using folder = scratch();
  assert.equal((await loadRun(folder.file("flat.folded", "a 1\nb 2\n"))).total, 3);
  await assert.rejects(loadRun(folder.file("times.txt", "a 1\nb 2\n")), failure(/text of an unknown format/));
});

Deno.test("folded sums of periods are as noisy as the samples behind them", async () => {
  const periods = (first: number) =>
    read(Array.from({ length: 12 }, (_, i) => `m;f${i} ${(i ? 3 + i : first) * 250_000}\n`).join(""));
  const row = diff(await periods(2), await periods(5)).function("f0").toJSON();
  assert.deepEqual([row.delta, row.afterSamples, row.noise], [750_000, 5, true]);
});

const frame = (address: string, text: string) => `\t${address.padStart(16)} ${text}\n`;
const sample = (thread: string, ...frames: string[]) =>
  `${thread} 41 [000] 7.000001:     250000 cpu-clock: \n${frames.join("")}\n`;
const MAIN = frame("1190", "main+0x20 (/no/app)");
const SCRIPT = sample(
  "#7 io",
  frame("ffffffff81000010", "do_read+0x10 ([kernel.kallsyms])"),
  frame("f00d", "read+0xd (/no/libc.so.6)"),
  MAIN,
) +
  sample(
    "app",
    frame("1250", "next+0x10 (inlined)"),
    frame("1250", "parse+0x10 (/no/app)"),
    MAIN,
    frame("5458d4c5", "[unknown] ([unknown])"),
  ) +
  sample(
    "#7 io",
    frame("1300", "merge+0x4 (inlined)"),
    frame("1260", "parse+0x20 (/no/app)"),
    frame("ffffffffffffffff", "[unknown] ([unknown])"),
  );
const SCRIPT_STACKS = once(["main;read;do_read", "main;parse;next", "[broken stack];parse;merge"]);

Deno.test("script text gives its stacks by its own names, however it was saved", async () => {
  const forms = {
    "as it is": SCRIPT,
    "with four spaces for a tab": SCRIPT.replaceAll("\t", "    "),
    "with squeezed spaces": SCRIPT.replace(/[ \t]+/g, " "),
    "without indentation": SCRIPT.replace(/^[ \t]+/gm, ""),
    "without times": SCRIPT.replaceAll(" [000] 7.000001:", ""),
    "with perf's messages": `[ perf record: Woken up 1 times to write data ]\n${SCRIPT}Warning:\n` +
      "Processed 9 events and lost 1 chunks!\n\nCheck IO/CPU overload!\n\n",
  };
  for (const [form, text] of Object.entries(forms)) {
    const run = await read(text);
    assert.deepEqual([samplesByStack(run), run.warnings], [SCRIPT_STACKS, []], form);
  }
  const run = await read(`checksum: 1234\nall done\n${SCRIPT}`);
  assert.deepEqual(samplesByStack(run), SCRIPT_STACKS);
  assert.match(run.warnings.join(), /the lines above the samples are left out, such as "checksum: 1234"/);
});

Deno.test("the frames of script text are looked up in the binary, where that is found", async () => {
  const frames = chainOf(snapshotsOf("calls-fp")[5]).map((address) =>
    frame((address - 0x400000).toString(16), "[unknown] (/opt/calls-fp)")
  );
  assert.deepEqual(
    samplesByStack(await loadRun(encodeText(sample("app", ...frames)), { symfs: FOLDER })),
    once([STACKS[5]]),
  );
});

Deno.test("script text whose binary is not found is compared by its names with one whose binary is", async () => {
  const frames = chainOf(snapshotsOf("calls-fp")[5]).map((address, i) =>
    frame((address - 0x400000).toString(16), `${STACKS[5].split(";").at(-1 - i)} (/opt/calls-fp)`)
  );
  const text = sample("app", ...frames);
  const result = diff(await read(text), await loadRun(encodeText(text + text), { symfs: FOLDER }));
  const { before, after } = result.function("leaf").toJSON();
  assert.deepEqual([before, after, result.function("main").toJSON().inclusiveDelta], [250000, 500000, 250000]);
});

Deno.test("folded stacks are not taken for a program whose file is missing", async () => {
  using folder = scratch();
  const [before, after] = await Promise.all(["old", "new"].map((name) => loadRun(folder.file(name, "main;lex 4\n"))));
  assert.throws(() => before.binary, failure(/names but no addresses/));
  await assert.rejects(async () => await toSampleProfile(before), failure(/names but no addresses/));
  assert.doesNotMatch(toMarkdown(diff(before, after)).split("\n")[0], /unknown/);
});

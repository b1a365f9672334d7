import assert from "node:assert/strict";
import { loadRun } from "../../lib/api/load_run.ts";
import { Spool } from "../../lib/recording/perf/stream/spool.ts";
import { scratch } from "../support/process.ts";
import { ANONYMOUS, convert, failure, FIXED, PIE, samplesOf, SHARED, WALKED, walked } from "./tiny.ts";

const MMAP =
  "a 100 1.000000: PERF_RECORD_MMAP2 100/100: [0x55d000022000(0x1000) @ 0x1000 fe:00 21 26]: r-xp /opt/renamed\n";
const BUILDIDS = `${"22".repeat(8).padEnd(40, "0")} /opt/renamed\n${" ".repeat(41)}[vdso]\n`;

function container(sections: Record<string, string>) {
  const items = Object.entries(sections).map(([name, text]) => `${name}=${text.length.toString(16)};`);
  return `PERFTEXT;${items.join("")}\n${Object.values(sections).join("")}`;
}

Deno.test("PERFTEXT is written with a header of 132 columns that adds up, and reads back the same", async () => {
  const { text } = await convert(PIE, walked(PIE), { format: "perftext" });
  const lengths = /^PERFTEXT;BUILDIDS=(\w+);MMAP=(\w+);MAIN=(\w+);TASK=(\w+);MEM=(\w+); +\n/.exec(text)!;
  assert.equal(lengths[0].length, 133);
  assert.equal(lengths.slice(1).reduce((sum, length) => sum + parseInt(length, 16), 133), text.length);
  assert.deepEqual((await convert(PIE, text)).lines, WALKED);
  assert.equal((await convert(PIE, text, { format: "perftext" })).text, text);
});

Deno.test("sections come in any order, and a child that execs inherits nothing", async () => {
  const MAIN = [100, 101, 102].map((pid) => `  ${pid} cycles:u:      55d000022070\n`).join("");
  const TASK =
    "a 100 2.000000: PERF_RECORD_FORK(101:101):(100:100)\na 100 2.000001: PERF_RECORD_FORK(102:102):(100:100)\n" +
    "b 102 2.000002: PERF_RECORD_COMM exec: b:102/102\n";
  using folder = scratch();
  for (const text of [container({ BUILDIDS, MMAP, MAIN, TASK }), container({ MAIN, TASK, MMAP, BUILDIDS })]) {
    assert.deepEqual(await samplesOf(PIE, text), { main: 2 });
    assert.equal((await loadRun(PIE.binary, folder.file("text", text))).function("main").samples, 2);
  }
});

Deno.test("each fault of a PERFTEXT header has its own message", async () => {
  const faults: [string, RegExp][] = [
    ["PERFTEXT;MMAP=0;MAIN=0;", /no newline/],
    ["PERFTXT;MMAP=0;MAIN=0;\n", /wrong magic.*"PERFTXT"/],
    ["PERFTEXT;  \n", /no sections/],
    ["PERFTEXT;MMAP=0;EXTRA=0;\n", /unknown section "EXTRA"/],
    ["PERFTEXT;MMAP=0;MAIN=1g;\n", /length of section MAIN is not a hex number/],
    ["PERFTEXT;MMAP=0;MAIN=10;\nshort", /does not add up.* 41 bytes, the file has 30/],
    [container({ MMAP, MAIN: "100\n" }).replaceAll("\n", "\r\n"), /does not add up.*CRLF/],
    ["PERFTEXT;MMAP=0;\n", /lacks the required section MAIN/],
  ];
  for (const [text, message] of faults) await assert.rejects(convert(PIE, text), failure(message));
});

Deno.test("a spool gives back all that was written, also once it has gone to a file", () => {
  using spool = new Spool();
  const MEBIBYTES = 35;
  for (let i = 0; i < MEBIBYTES; i++) spool.write(new Uint8Array(2 ** 20).fill(i));
  spool.write("!");
  assert.equal(spool.size, MEBIBYTES * 2 ** 20 + 1);
  assert.deepEqual(Array.from(spool.chunks(), (chunk) => chunk.at(-1)), [...Array(MEBIBYTES).keys(), 33]);
});

Deno.test("every kind of pre-aggregated record has its meaning, and is written back", async () => {
  const cases: [string, string[]][] = [
    ["T 2207d 22077 2207f 4", ["1 main 9 1 main b 0 4", "1 main d 1 main 7 0 4"]],
    ["T 2207d 0x22077 -1 4 1", ["1 main d 1 main 7 1 4"]],
    ["T X:5 22077 22079 4", ["0 [unknown] 0 1 main 7 0 4", "1 main 2 1 main 7 0 4"]],
    ["R 0 22077 22079 4", ["1 main 2 1 main 7 0 4"]],
    ["B 22072 22090 18446744073709551615 2", ["1 main 2 1 leaf/1 0 2 18446744073709551615"]],
    ["F 22077 2207d 4", ["1 main 9 1 main b 0 4"]],
    ["T ffffffffffffffff 22077 2207d 4", ["1 main 9 1 main b 0 4"]],
    ["f 22077 22079 4", ["1 main 2 1 main 7 0 4"]],
    ["r 22077 22079 4", ["1 main 2 1 main 7 0 4"]],
    ["E cycles:u\nS 22072 7\r\n\nS 22072 1", ["1 main 2 8", "no_lbr cycles:u"]],
  ];
  for (const [text, expected] of cases) {
    assert.deepEqual((await convert(PIE, text)).lines, expected, text);
    assert.deepEqual(
      (await convert(PIE, (await convert(PIE, text, { format: "preaggregated" })).text)).lines,
      expected,
      text,
    );
  }
});

Deno.test("pre-aggregated text keeps a recording's counts, with the build-id of a shared object", async () => {
  for (
    const [form, call] of [[FIXED, "T 2011b6 2011d4"], [PIE, "T 22072 22090"], [
      SHARED,
      `T ${"33".repeat(20)}:12e6 `,
    ]] as const
  ) {
    const { text } = await convert(form, walked(form), { format: "preaggregated" });
    assert.ok(text.includes(call), text);
    assert.deepEqual((await convert(form, text)).lines, WALKED);
  }
});

Deno.test("a shared object takes only locations with its build-id, and warns if it has none", async () => {
  const own = "33".repeat(20);
  const text = `S ${own}:12e4 1\nS 12e4 2\nS ${"44".repeat(20)}:12e4 4\nS 1284 8\n`;
  assert.deepEqual((await convert(SHARED, text)).lines, ["1 main 0 1", "no_lbr"]);
  await assert.rejects(convert(SHARED, "S 12e4 2\n"), failure(/start with its build-id, here 3333/));
  const { lines, warnings } = await convert(ANONYMOUS, text);
  assert.deepEqual(lines, ["1 main 0 8", "no_lbr"]);
  assert.match(warnings[0], /libanonymous.so has no build-id/);
});

Deno.test("events of pre-aggregated text are kept apart, and faults name their line", async () => {
  const text = "E faults\nS 22070 9\nE cycles\nS 22090 1\n";
  assert.deepEqual(await samplesOf(PIE, text), { leaf: 1 });
  assert.deepEqual(await samplesOf(PIE, text, { event: "faults" }), { main: 9 });
  await assert.rejects(convert(PIE, `${text}Q 1 2\n`), failure(/:5: expected a record of kind/));
  await assert.rejects(convert(PIE, `${text}B 1 2 3\n`), failure(/:5: expected "B BRANCH START COUNT MISPREDICTED"/));
  await assert.rejects(convert(PIE, `${text}S 12g 3\n`), failure(/:5: expected a hex address, found "12g"/));
});

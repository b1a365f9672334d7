import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { parseSampleFields, type PrintedAddress } from "../../lib/recording/perf/script/fields.ts";
import { isRecording } from "../../lib/recording/perf/stream/detect.ts";
import { hexWords } from "../../lib/recording/perf/stream/records.ts";
import { BASE, convert, failure, FIXED, LEAF, LIBC, PIE, runOf, samplesOf, walk, WALKED } from "./tiny.ts";

const MAIN = BASE + PIE.main;
const wide = (address: number) => address.toString(16).padStart(16);
const MMAP =
  "tiny 100 1.000000: PERF_RECORD_MMAP2 100/100: [0x55d000022000(0x1000) @ 0x1000 fe:00 21 26]: r-xp /opt/tiny-pie\n";

function stack(main: number, file = "") {
  return walk(main).map(([from, to, missed]) =>
    ` 0x${from.toString(16)}${file}/0x${to.toString(16)}${file}/${missed ? "M" : "P"}/-/-/0/ `
  ).join("");
}

Deno.test("the fields of a line are told apart in each layout that perf prints", () => {
  const cases: [line: string, pid: number, period: number, event: string, address?: string, data?: string][] = [
    [
      "     Web Content  4628   343.244234:      50000 cpu-clock:u:      7fdc98936410 f+0x27 (/a b/c)",
      4628,
      50000,
      "cpu-clock:u",
      "7fdc98936410",
    ],
    [
      "        Worker 1 11702/11703 [002]   970.038694:     250000 cycles:  ffffffff816d92ca g ([kernel.kallsyms])",
      11702,
      250000,
      "cycles",
      "ffffffff816d92ca",
    ],
    ["        Worker 1  4628 cycles:u:            401234", 4628, 0, "cycles:u", "401234"],
    ["12840/12840         35 page-faults:      7f0f02cd809d", 12840, 35, "page-faults", "7f0f02cd809d"],
    [
      "12840 cpu/mem-loads,ldlat=30/P:     7f0f02e77540     7f0f02ed6dd7",
      12840,
      0,
      "cpu/mem-loads,ldlat=30/P",
      "7f0f02ed6dd7",
      "7f0f02e77540",
    ],
    ["              dd         35            401234 add", -1, 35, "", "401234"],
    [" 5805            401234", 5805, 0, "", "401234"],
    ["           401234", -1, 0, "", "401234"],
    [" 5805", 5805, 0, ""],
    ["kworker/0:1 77 1.500000: 3 cycles: 401234 face+0x1 (/x)", 77, 3, "cycles", "401234"],
    ["app 77 1.500000: 3 cycles: 401234 face (/x)", 77, 3, "cycles", "401234"],
    ["5805 401234", 5805, 0, "", "401234"],
  ];
  const digits = (place?: PrintedAddress) => place && hexWords(place.low, place.high);
  for (const [line, pid, period, event, address, data] of cases) {
    const fields = parseSampleFields(line, false)!;
    assert.deepEqual([fields.pid, fields.period, fields.event, digits(fields.place), digits(fields.data)], [
      pid,
      period,
      event,
      address,
      data,
    ], line);
    assert.ok(address === undefined || isRecording(encodeText(line)), line);
  }
});

Deno.test("branch stacks are read with any fields before them", async () => {
  const head = `        my app 2   100     2.000000:       1000 cycles:u: `;
  const lines = [
    `  100 ${stack(MAIN)}`,
    stack(MAIN),
    ` ${wide(MAIN)}${stack(MAIN)}`,
    `${head} ${wide(MAIN)} main+0x0 (/opt/tiny-pie)${stack(MAIN, "(/opt/tiny-pie)")}`,
    `${head}\n\t${wide(0x1070)} main+0x0 (/opt/tiny-pie)\n\t${wide(0x99)} start (/lib/c)\n${stack(MAIN)}\n`,
    `\n\t${wide(0x1070)}\n${stack(MAIN)}`,
  ];
  for (const line of lines) assert.deepEqual((await convert(PIE, MMAP + `${line}\n`.repeat(3))).lines, WALKED, line);
});

Deno.test("without mmap lines, a fixed-address program needs nothing, and a PIE symbol offsets", async () => {
  assert.deepEqual((await convert(FIXED, `  100 ${stack(FIXED.main)}\n`.repeat(3))).lines, WALKED);
  assert.deepEqual((await convert(PIE, ` ${wide(MAIN + 2)} main+0x2${stack(MAIN)}\n`.repeat(3))).lines, WALKED);
  await assert.rejects(convert(PIE, `  100 ${stack(MAIN)}\n`), failure(/position-independent.*--show-mmap-events/));
  await assert.rejects(convert(PIE, ` ${wide(MAIN)} main+0x1 (/opt/tiny-pie)\n`), failure(/of another build/));
});

Deno.test("the default layout places each process by its symbols, demangled ones too", async () => {
  const line = (pid: number, address: number, rest: string) =>
    `app ${pid} 2.000000: 5 cycles:  ${wide(address)} ${rest}\n`;
  const text = line(1, MAIN + LEAF + 6, "leaf+0x6 (/opt/tiny-pie)") +
    line(1, LIBC, "f(int) const+0x0 (/lib/libc.so.6)") +
    line(2, LIBC + 0x20001, "tiny::far+0x1 (/opt/tiny-pie)") + line(3, MAIN, "main+0x0 (/bin/other)");
  assert.deepEqual(await samplesOf(PIE, text), { leaf: 1, "tiny::far()": 1, "f(int) const": 1 });
  assert.equal((await runOf(PIE, text)).total, 15);
});

Deno.test("a PIE that one process loads twice, as by exec, is placed both times", async () => {
  const again = MAIN + 0x4000_0000;
  const line = (address: number, rest: string) => `app 1 2.000000: 5 cycles:  ${wide(address)} ${rest}\n`;
  for (const file of [" (/opt/tiny-pie)", ""]) {
    const text = line(again + 2, `main+0x2${file}`) + line(MAIN + LEAF, `leaf+0x0${file}`) +
      line(MAIN, `main+0x0${file}`);
    assert.deepEqual(await samplesOf(PIE, text), { main: 2, leaf: 1 });
  }
});

Deno.test("another file is not taken for the binary because one of its symbols has the same name and offset", async () => {
  const line = (address: number, symbol: string) => ` ${wide(address)} ${symbol}+0x0\n`;
  const other = LIBC + PIE.main;
  const text = line(MAIN, "main") + line(MAIN + LEAF, "leaf") + line(other, "main") + line(other + LEAF, "parse");
  assert.deepEqual(await samplesOf(PIE, text), { main: 1, leaf: 1, "[unknown]": 2 });
});

Deno.test("fields that perf prints after the file do not hide it", async () => {
  const tails = [
    ") ilen: 3 insn: 48 01 c2",
    ") ABI:2    AX:0x0    BX:0x1 ",
    ")       19e704008",
    ") 4K 4K",
    "+0x1070)",
  ];
  for (const tail of tails) {
    const line = (address: number, rest: string) => `app 1 2.000000: 5 cycles:  ${wide(address)} ${rest}${tail}\n`;
    const text = line(MAIN, "main+0x0 (/opt/tiny-pie") + line(LIBC, "f(int) const+0x0 (/lib/libc.so.6");
    assert.deepEqual(await samplesOf(PIE, text), { main: 1, "f(int) const": 1 }, tail);
  }
});

Deno.test("a renamed binary that is not found says that the recording has no build-ids", async () => {
  const text = `app 1 2.000000: 5 cycles:  ${wide(MAIN)} main+0x0 (/opt/old-name)\n`;
  await assert.rejects(runOf(PIE, text), failure(/samples of .opt.old-name; it has no build-ids, so .* name/));
});

Deno.test("a call chain counts for its first frame, which is an offset into the file", async () => {
  const sample = (...frames: string[]) =>
    `app 100 2.000000: 5 cycles: \n${frames.map((frame) => `\t${frame}\n`).join("")}\n`;
  const caller = `${wide(0x1077)} main (/opt/tiny-pie)`;
  const text = sample(`${wide(0x1090)} get (inlined)`, `${wide(0x1090)} leaf (/opt/tiny-pie)`, caller) + sample(caller);
  assert.deepEqual(await samplesOf(PIE, text), { leaf: 1, main: 1 });
  await assert.rejects(runOf(PIE, sample(wide(0x1090))), failure(/add dso .* -G/));
});

Deno.test("threads are tied to their process by task lines, or by the file that their samples name", async () => {
  const sample = `app 101 2.000000: 5 cycles:  ${wide(MAIN)}`;
  const fork = "app 100 1.500000: PERF_RECORD_FORK(100:101):(100:100)\n";
  const lost = "app 100 3.000000: PERF_RECORD_LOST lost 4\n";
  assert.deepEqual(await samplesOf(PIE, `${MMAP}${fork}${sample}\n${lost}`), { main: 1, "[lost]": 4 });
  assert.deepEqual(await samplesOf(PIE, `${MMAP}${sample} main (/opt/tiny-pie)\n`), { main: 1 });
  const { warnings } = await runOf(PIE, `${MMAP}${sample}\n${sample.replace("101", "100")}\n`);
  assert.match(warnings.join(), /add --show-task-events/);
});

Deno.test("CRLF and blank lines change nothing; a missing last newline or a cut line is a warning", async () => {
  const text = MMAP + `  100 ${stack(MAIN)}\n`.repeat(3);
  for (const [variant, warned] of [[text.replaceAll("\n", " \r\n\r\n"), 0], [text.trimEnd(), 1]] as const) {
    const { lines, warnings } = await convert(PIE, variant);
    assert.deepEqual([lines, warnings.length], [WALKED, warned]);
  }
  const { lines, warnings } = await convert(PIE, `${text}  100  0x55d000022072/0x55`);
  assert.deepEqual([lines, warnings], [WALKED, [
    "<bytes>:5: the text is cut short in this line; using the lines before it",
  ]]);
});

Deno.test("a line that is not perf's is an error with its number", async () => {
  await assert.rejects(convert(PIE, `${MMAP}Segmentation fault\n`), failure(/:2: expected a line of perf script/));
  await assert.rejects(convert(PIE, `${MMAP}100 0x10/0xzz/P\n`), failure(/:2: expected a branch/));
  await assert.rejects(convert(PIE, "100 main+0x2/leaf+0x0/P/-/-/0/\n"), failure(/brstack, not brstacksym/));
});

Deno.test("profiles and tables are not taken for recordings", () => {
  const others = [
    "1 main 2 1 leaf/1 0 0 6\n",
    "0 [unknown] ffffffff81000000 1 main 0 0 6\n",
    "no_lbr cycles:u:\n1 main 2 79\n",
    "---\nheader:\n  profile-version: 1\n",
    "main:1200:4\n 1: 100\n",
    "# IR level Instrumentation Flag\n:ir\nmain\n# Func Hash:\n1234567890123456\n",
    "main\n12345678\n1\n100\n",
    "from,to,count\n0x401000,0x401020,5\n",
    "",
  ];
  for (const text of others) assert.equal(isRecording(encodeText(text)), false, text);
});

Deno.test("a mistyped option of a conversion is refused", async () => {
  await assert.rejects(convert(PIE, MMAP, { ignoreBuildID: true } as never), failure(/did you mean ignoreBuildId/));
});

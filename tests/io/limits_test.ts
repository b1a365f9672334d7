/** Hostile input must be refused in words, by a process that has little memory and time. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { capped, demo, fixture, HOTLENS, inRepository, ON_LINUX, run, scratch } from "../support/process.ts";

const CAP = { megabytes: 1024, seconds: 15 };
const DIFF = ["diff", demo("v1"), demo("v2"), "--after-profile", demo("v2.fdata"), "--before-profile"];
const SYMBOLS = inRepository("examples/renames/old.symbols");

async function assertRefused(command: string[], message: RegExp) {
  const { code, stderr } = await run(capped(command, CAP));
  assert.match(stderr, /^error: .*\n$/);
  assert.match(stderr, message);
  assert.equal(code, 1);
}

async function assertFileRefused(args: string[], content: string | Uint8Array, message: RegExp) {
  using folder = scratch();
  await assertRefused([...HOTLENS, ...args, folder.file("hostile", content)], message);
}

/** Feeds standard input with `start`, and then with one letter for ever. */
function endless(start: string, args: string[]) {
  return ["sh", "-c", `{ printf "$0"; tr '\\0' x </dev/zero; } 2>/dev/null | "$@" -`, start, ...HOTLENS, ...args];
}

Deno.test("the cap stops a process that takes too much", ON_LINUX, async () => {
  const take = (megabytes: number) => run(capped([Deno.execPath(), "eval", `new Uint8Array(${megabytes} << 20)`], CAP));
  assert.deepEqual((await Promise.all([take(100), take(1500)])).map(({ code }) => code), [0, 1]);
});

Deno.test("a gzip bomb is refused", async () => {
  const bomb = (start: string, filler: string) =>
    Buffer.concat([gzipSync(start), ...Array(1000).fill(gzipSync(Buffer.alloc(1 << 23, filler), { level: 9 }))]);
  await Promise.all([
    assertFileRefused(DIFF, bomb("1 main 0 1 main 4 0 1\n", "\n"), /hostile: it expands more than 500 times/),
    assertFileRefused(["profdata", "show", "--sample"], bomb("f:1:1\n", "x"), /hostile:2: the line is longer/),
  ]);
});

Deno.test("an endless line is refused with its number, by readers that stream and by those that do not", async () => {
  const tooLong = /<stdin>:2: the line is longer than the limit of 16 MiB/;
  await Promise.all([
    assertRefused(endless("1 main 0 1 main 4 0 1\\n", DIFF), tooLong),
    assertRefused(endless("B 10 20 3 0\\n", DIFF), tooLong),
    assertRefused(endless("name 1a 1b\\n", ["cxxmap", SYMBOLS, SYMBOLS, "-r"]), tooLong),
  ]);
});

Deno.test("an endless device is refused by its first bytes", async () => {
  const commands = [DIFF, ["profdata", "show"], ["cxxmap", "--propose", SYMBOLS], ["cxxmap", SYMBOLS, SYMBOLS, "-r"]];
  await Promise.all(commands.map((args) => assertRefused([...HOTLENS, ...args, "/dev/zero"], /found binary data/)));
});

Deno.test("a file over the limit is refused before it is read", async () => {
  using folder = scratch();
  const sparse = folder.file("huge", Deno.readFileSync(demo("v1")));
  Deno.truncateSync(sparse, 2 ** 32);
  await assertRefused(
    [...HOTLENS, "cxxmap", "--propose", SYMBOLS, sparse],
    /huge: the file is larger than the limit of 4 GiB/,
  );
});

Deno.test("nesting without end is refused, and a name nested so stays mangled", async () => {
  const inlined = Array.from({ length: 3000 }, (_, depth) => `${" ".repeat(depth + 1)}1: f:1\n`).join("");
  const name = `_Z1f${"P".repeat(200_000)}i\n`;
  const [demangled] = await Promise.all([
    run(capped([...HOTLENS, "demangle"], CAP), { stdin: name }),
    assertFileRefused(["profdata", "show", "--sample"], `f:1:1\n${inlined}`, /hostile:100\d: .*1000/),
    assertFileRefused(
      ["profdata", "show", "--sample"],
      `[${"f:1 @ ".repeat(99_999)}g]:1:1\n 1: 1\n`,
      /hostile:1: .*1000/,
    ),
    assertFileRefused(DIFF, `header:\n  profile-version: ${"[".repeat(100_000)}\n`, /hostile:\d+: /),
  ]);
  assert.ok(demangled.stdout === name, demangled.stderr);
});

Deno.test("a false length is refused before anything is allocated for it", async () => {
  const patched = (path: string, offset: number) => {
    const bytes = Buffer.from(Deno.readFileSync(path));
    bytes.writeBigUInt64LE(0x7fff_fff0n, offset);
    return bytes;
  };
  const SHOW = ["profdata", "show"];
  const TOO_LARGE = /hostile:.*2147483632/;
  await Promise.all([
    // The number of sections, of functions' records, the size of the events' attributes, the number of counters.
    assertFileRefused([...SHOW, "--sample"], patched(fixture("sample/plain.extbinary"), 10), TOO_LARGE),
    assertFileRefused(SHOW, patched(inRepository("examples/instr/circles.profraw"), 24), /hostile: byte \d+: /),
    assertFileRefused(DIFF, patched(inRepository("examples/recordings/v1.perf.data"), 32), TOO_LARGE),
    assertFileRefused(SHOW, "f\n7\n2147483632\n1\n", /hostile:4: expected a count, found the end/),
  ]);
});

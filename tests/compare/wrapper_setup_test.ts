import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { planBoltCall } from "../../lib/compare/bolt/arguments.ts";
import { formatWrapperConfig, loadWrapperConfig, type WrapperSettings } from "../../lib/compare/bolt/config.ts";
import { summarizeTimings } from "../../lib/compare/bolt/timings.ts";
import { encodeText } from "../../lib/io/text.ts";
import { hotlens, run, scratch } from "../support/process.ts";

/** The mode and the arguments, with each output that would be redirected in brackets. */
function plan(name: string, args: string, settings: Partial<WrapperSettings> = { no_minimize: true }) {
  const call = planBoltCall(name, args.split(" "), settings);
  return `${call.mode}: ${
    call.args.map((arg) => typeof arg === "string" ? arg : `${arg.prefix ?? ""}[${arg.output}]`).join(" ")
  }`;
}

Deno.test("the mode follows from the name or the flags, and no flag is added twice", () => {
  assert.equal(plan("llvm-bolt", "in --aggregate-only"), "perf2bolt: in --aggregate-only -ignore-build-id");
  assert.equal(plan("llvm-bolt", "in -aggregate-only=false"), "bolt: in -aggregate-only=false");
  assert.equal(plan("perf2bolt-22", "--ignore-build-id=1"), "perf2bolt: --ignore-build-id=1 -aggregate-only");
  assert.equal(plan("llvm-bolt", "a b --diff-only"), "boltdiff: a b --diff-only -o /dev/null");
  assert.equal(plan("llvm-boltdiff", "a b --o=x"), "boltdiff: a b --o=[x] -diff-only");
  assert.equal(plan("llvm-bolt", "heatmap in", {}), "heatmap: in");
  assert.equal(plan("llvm-bolt", "in heatmap", {}), "bolt: in heatmap -bolt-info=0");
  assert.equal(plan("llvm-bolt", "--bolt-info=1", {}), "bolt: --bolt-info=1");
  assert.equal(plan("llvm-bolt", "-- -o", {}), "bolt: -bolt-info=0 -- -o");
});

Deno.test("boltdiff runs without threads when its log is to be compared", () => {
  const settings = { compare_output: true, no_minimize: true };
  assert.equal(plan("llvm-boltdiff", "a", settings), "boltdiff: a -diff-only -o /dev/null --no-threads");
  assert.equal(plan("llvm-boltdiff", "-no-threads", settings), "boltdiff: -no-threads -diff-only -o /dev/null");
});

Deno.test("outputs are found in each spelling, and flags that only start alike are left alone", () => {
  assert.equal(plan("llvm-bolt", "-o a --o b -o=c --o=d=e"), "bolt: -o [a] --o [b] -o=[c] --o=[d=e]");
  assert.equal(
    plan("llvm-bolt", "-w a --w=b --heatmap=c -order=x -o"),
    "bolt: -w [a] --w=[b] --heatmap=[c] -order=x -o",
  );
});

Deno.test("an output flag that lacks its value does not take an added flag for one", () => {
  assert.equal(plan("llvm-bolt", "in -o", {}), "bolt: in -bolt-info=0 -o");
  assert.equal(plan("llvm-bolt", "in -o -w", {}), "bolt: in -o [-w] -bolt-info=0");
});

Deno.test("a response file's arguments count like any others", () => {
  using folder = scratch();
  const file = folder.file("args", `in\r\n-o "my app" -w=a\\ b @missing`);
  assert.equal(plan("llvm-bolt", `@${file}`), "bolt: in -o [my app] -w=[a b] @missing");
  assert.throws(() => plan("llvm-bolt", `@${folder.file("loop", `@${folder.file("loop")}`)}`), /includes itself/);
});

const BUILDS = "[config]\nbase_bolt = /a b/bolt\ncmp_bolt = /c/bolt\n";
const load = (text: string) => loadWrapperConfig(encodeText(text));

Deno.test("a configuration is read as Python's configparser reads it", async () => {
  const { settings, warnings } = await load(
    "[DEFAULT]\nroot = /100%%\n[config]\n# mandatory\nBase_Bolt: %(root)s/a=b\ncmp_bolt=/c\n; optional\nverbose\n" +
      "keep_tmp =\nno_minimize = Off\ncompare_output = 1\ntiming_file\ntimeout = 2.5\n[other]\nskip_binary_cmp",
  );
  const switches = { verbose: true, keep_tmp: true, no_minimize: false, compare_output: true };
  assert.deepEqual(settings, { base_bolt: "/100%/a=b", cmp_bolt: "/c", ...switches, timeout: 2.5 });
  assert.deepEqual(warnings, []);
});

Deno.test("a configuration means the same with CRLF, UTF-16, gzip, quotes or a remark after a value", async () => {
  const utf16 = new Uint8Array(Uint16Array.from(`\ufeff${BUILDS}`, (character) => character.charCodeAt(0)).buffer);
  const texts = [`\ufeff${BUILDS.replaceAll("\n", " \r\n\r\n")}`, BUILDS.replace("/a b/bolt", '"/a b/bolt" # old')];
  for (const bytes of [utf16, gzipSync(BUILDS), ...texts.map(encodeText)]) {
    assert.deepEqual((await loadWrapperConfig(bytes)).settings, { base_bolt: "/a b/bolt", cmp_bolt: "/c/bolt" });
  }
});

Deno.test("a wrong configuration is refused with its line, and a mistyped option is pointed out", async () => {
  await assert.rejects(load(`${BUILDS}verbose = maybe`), /:4: verbose takes true or false, found "maybe"/);
  await assert.rejects(load(`${BUILDS}timeout`), /:4: timeout takes a number of seconds/);
  await assert.rejects(load(`${BUILDS}cmp_bolt = /d`), /:4: "cmp_bolt" is set twice, here and in line 3/);
  await assert.rejects(load(`${BUILDS}timing_file = %(timing_file)s`), /:4: .*circle/);
  await assert.rejects(load("[config]\nbase_bolt = /a"), /needs cmp_bolt/);
  await assert.rejects(load("base_bolt = /a"), /:1: expected \[config\]/);
  assert.match((await load(`${BUILDS}keep_temp`)).warnings[0], /:4: unknown option "keep_temp"; did you mean keep_tmp/);
  assert.throws(() => formatWrapperConfig({ base_bolt: "/a\nverbose", cmp_bolt: "/b" }), /cannot be written/);
});

Deno.test("config prints what the wrapper reads back, with absolute paths", async () => {
  const args = [
    "bolt-wrapper",
    "config",
    "./50% a",
    "llvm-bolt",
    "--keep_tmp",
    "--timing-file=t.log",
    "--timeout",
    "9",
  ];
  const { stdout } = await hotlens(args, { cwd: "/" });
  const expected = { base_bolt: "/50% a", cmp_bolt: "llvm-bolt", keep_tmp: true, timing_file: "t.log", timeout: 9 };
  assert.deepEqual((await load(stdout)).settings, expected);
});

Deno.test("install creates the folder with four working shims, and can be repeated", async () => {
  using folder = scratch();
  const shims = folder.file("new/my shims");
  for (let i = 0; i < 2; i++) assert.deepEqual((await hotlens(["bolt-wrapper", "install", shims])).stderr, "");
  const names = Array.from(Deno.readDirSync(shims), ({ name }) => name).sort();
  assert.deepEqual(names, ["llvm-bolt", "llvm-bolt-heatmap", "llvm-boltdiff", "perf2bolt"]);
  folder.file("llvm-bolt-wrapper.ini", "[config]\nbase_bolt = /bin/echo\ncmp_bolt = /bin/echo");
  assert.equal((await run([`${shims}/llvm-bolt`, "in"], { cwd: folder.path })).stdout, "in -bolt-info=0\n");
});

Deno.test("install never overwrites a real program, nor writes through a link to one", async () => {
  using folder = scratch();
  folder.file("llvm-bolt", "real bolt");
  folder.file("llvm-bolt-heatmap", "real heatmap");
  Deno.symlinkSync("llvm-bolt", folder.file("perf2bolt"));
  Deno.symlinkSync("llvm-bolt.real", folder.file("llvm-boltdiff"));
  const refused = await hotlens(["bolt-wrapper", "install", folder.path]);
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /llvm-bolt: .*rename it to llvm-bolt.real/);

  Deno.renameSync(folder.file("llvm-bolt"), folder.file("llvm-bolt.real"));
  const { code, stdout, stderr } = await hotlens(["bolt-wrapper", "install", folder.path]);
  assert.deepEqual([code, stdout], [0, `${folder.file("llvm-bolt")}\n${folder.file("perf2bolt")}\n`]);
  assert.match(stderr, /llvm-boltdiff: .*left alone.*\n.*llvm-bolt-heatmap: .*left alone/);
  assert.equal(Deno.readTextFileSync(folder.file("llvm-bolt.real")), "real bolt");
  assert.equal(Deno.readTextFileSync(folder.file("llvm-bolt-heatmap")), "real heatmap");
});

Deno.test("timings gives the ratios of the totals and the geometric means, leaving out zeros", async () => {
  using folder = scratch();
  folder.file("timing.log", "a; 1.00; 100; 2.00; 50\r\n\nb;c; 1.00; 400; 8.00; 200\nquick; 0.00; 10; 0.00; 5");
  const { stdout } = await hotlens(["bolt-wrapper", "timings"], { cwd: folder.path });
  assert.match(stdout, /over 3 calls/);
  assert.match(stdout, /time: +geometric mean 4\.000x; in total 5\.000x \(2\.00 s -> 10\.00 s\)/);
  assert.match(stdout, /memory: geometric mean 0\.500x; highest peak 0\.500x/);
  assert.match(stdout, /b;c .* 8\.000x[^]*\ba .* 2\.000x/);
  await assert.rejects(summarizeTimings([encodeText("a; 1; 2; 3; 4\na; 1; 2; 3")]), /:2: expected "name; seconds/);
  await assert.rejects(summarizeTimings([encodeText("\n")]), /holds no calls/);
});

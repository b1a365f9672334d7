import assert from "node:assert/strict";
import { compareFiles } from "../../mod.ts";
import { corpus, llvm } from "../support/peers.ts";
import { hotlens, mustRun, run, scratch } from "../support/process.ts";

const lua = await corpus("lua");
const OPTIMIZE = [`${lua}/a`, "-data", `${lua}/a.fdata`, "-reorder-blocks=ext-tsp"];
const REORDER = ["-reorder-functions=cdsort", "-split-functions", "-split-all-cold", "-icf"];

/** Shims for BOLT 22 against another version, set up as the manual says. */
async function wrapper(version: number, ...options: string[]) {
  const folder = scratch();
  const place = { cwd: folder.path, env: { TMPDIR: folder.path } };
  await hotlens(["bolt-wrapper", "install", "shims"], place);
  const config = await hotlens(["bolt-wrapper", "config", llvm("llvm-bolt"), llvm("llvm-bolt", version), ...options]);
  folder.file("shims/llvm-bolt-wrapper.ini", config.stdout);
  return {
    ...folder,
    call: (name: string, ...args: string[]) => run([folder.file(`shims/${name}`), ...args], place),
    /** The real program, with its two streams merged as the wrapper merges them. */
    direct: (name: string, ...args: string[]) => mustRun(["sh", "-c", '"$@" 2>&1', "sh", llvm(name), ...args], place),
  };
}

/** The address and size of each function, from llvm-nm. */
async function functionsOf(binary: string) {
  const { stdout } = await mustRun([llvm("llvm-nm"), "-S", "--defined-only", binary]);
  const rows = [...stdout.matchAll(/^(\w+) (\w+) t (\S+)$/gim)].filter(([, , size]) => parseInt(size, 16) > 0);
  return new Map(rows.map(([, address, size, name]) => [name, [parseInt(address, 16), parseInt(size, 16)]]));
}

Deno.test("BOLT 22 agrees with itself in all four modes, and gives the log and files of a direct call", async () => {
  using bolt = await wrapper(22, "--compare_output");
  const [main] = (await functionsOf(`${lua}/a`)).get("main")!;
  const start = main.toString(16);
  const end = (main + 10).toString(16);
  const recording = ["-pa", "-p", bolt.file("recording", `B ${end} ${start} 9 0\nF ${start} ${end} 9\n`)];
  const modes = [
    ["llvm-bolt", [...OPTIMIZE, ...REORDER, "-bolt-info=0", "-o", "out/lua", "-w=out/lua.yaml"], 2],
    ["perf2bolt", [`${lua}/a`, ...recording, "--show-density", "-o=out/lua.fdata"], 1],
    [
      "llvm-boltdiff",
      [`${lua}/a`, `${lua}/b`, "-data", `${lua}/a.fdata`, "-data2", `${lua}/b.fdata`, "--no-threads"],
      0,
    ],
    ["llvm-bolt-heatmap", [`${lua}/a`, ...recording, "--o", "out/map"], 5],
  ] as const;
  for (const [name, args, fileCount] of modes) {
    const outcomes = [];
    for (const call of [bolt.call, bolt.direct]) {
      Deno.mkdirSync(bolt.file("out"));
      const { code, stdout, stderr } = await call(name, ...args);
      const files = Array.from(Deno.readDirSync(bolt.file("out")), (entry) => bolt.file(`out/${entry.name}`)).sort();
      const contents = files.map((file) => [file, Deno.statSync(file).mode, Deno.readFileSync(file)]);
      // The numbers of these labels change with the length of the command line.
      outcomes.push({ code, stdout: stdout.replace(/\.Ltmp\d+/g, ".Ltmp"), stderr, contents });
      Deno.removeSync(bolt.file("out"), { recursive: true });
    }
    assert.deepEqual(outcomes[0], outcomes[1], name);
    assert.equal(outcomes[0].contents.length, fileCount);
  }
  assert.match(Deno.readTextFileSync(bolt.file("timing.log")), /^(.+(; \d+\.\d+; \d{5,}){2}\n){4}$/);
});

Deno.test("BOLT 22 agrees with itself with its timers on and its command line in the output", async () => {
  using bolt = await wrapper(22, "--compare_output", "--no_minimize");
  const { code, stdout } = await bolt.call(
    "llvm-bolt",
    ...OPTIMIZE,
    "-time-opts",
    "-time-rewrite",
    "-time-build",
    "-o",
    "lua",
  );
  assert.equal(code, 0, stdout);
  assert.match((await mustRun([llvm("llvm-readelf"), "-S", bolt.file("lua")])).stdout, /\.note\.bolt_info/);
});

Deno.test("BOLT 22 and 19 agree on the order of blocks, and not on that of functions", async () => {
  using bolt = await wrapper(19);
  assert.equal((await bolt.call("llvm-bolt", ...OPTIMIZE, "-o", "lua")).code, 0);
  const { code, stdout } = await bolt.call("llvm-bolt", ...OPTIMIZE, ...REORDER, "-o", "lua");
  assert.equal(code, 1);
  assert.match(stdout, /^> \.text /m);
  assert.match(stdout, /^ {2}\.dynstr /m);
  assert.match(stdout, /^only moved: \w+/m);

  const kept = /^(.*) and (.*) differ, first at offset \w+ \((\d+)\)/m.exec(stdout)!;
  const [, base, cmp, offset] = kept;
  const { details } = await compareFiles(base, cmp);
  assert.match((await run(["cmp", base, cmp])).stdout, new RegExp(` ${Number(offset) + 1},`));
  assert.ok(details.kind === "elf");
  const before = await functionsOf(base);
  const after = await functionsOf(cmp);
  const listed = new Map(details.functions.map((row) => [row.symbol, row.status] as const));
  for (const [name, [address, size]] of before) {
    if (after.get(name)![1] !== size) assert.equal(listed.get(name), "changed", name);
    else if (after.get(name)![0] !== address) assert.ok(listed.has(name), name);
  }
});

Deno.test("a copy that objcopy has stripped of sections is equal once those are ignored", async () => {
  using folder = scratch();
  const copy = folder.file("copy");
  const edited = folder.file("edited");
  await mustRun([llvm("llvm-objcopy"), `${lua}/a`, copy]);
  await mustRun([
    llvm("llvm-objcopy"),
    "-R",
    ".comment",
    "--add-section",
    `.my.extra=${lua}/a.out`,
    `${lua}/a`,
    edited,
  ]);
  assert.equal((await hotlens(["compare", copy, edited, "--ignore-section", ".comment"])).code, 1);
  const { code, stdout } = await hotlens(["compare", copy, edited, "--ignore-section", ".comment,*.extra"]);
  assert.equal(code, 0, stdout);
});

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { VERSION } from "../../lib/io/version.ts";
import { installedKernel } from "../support/jupyter.ts";
import { demo, inRepository, mustRun, run, scratch } from "../support/process.ts";

const DENO = Deno.execPath();
const DIFF = [
  "diff",
  demo("v1"),
  demo("v2"),
  "--before-profile",
  demo("v1.fdata"),
  "--after-profile",
  demo("v2.fdata"),
];
const loadDemo = (version: string) =>
  `await loadRun(${JSON.stringify(demo(version))}, ${JSON.stringify(demo(`${version}.fdata`))})`;
/** Prints a function that the demo's second version adds. */
const ANALYSIS = `console.log(diff(${loadDemo("v1")}, ${loadDemo("v2")})` +
  `.functions().find((row) => row.status === "added" && row.name.includes("suspicious")).name);`;
const ADDED = /^count_suspicious/m;

/** Installs as docs/installing.md says, and uses each front from another folder. */
async function installAndUse(t: Deno.TestContext, source: string) {
  using elsewhere = scratch();
  const options = { cwd: elsewhere.path };
  const hotlens = elsewhere.file("bin/hotlens");
  const install = ["install", "-g", "-A", "-n", "hotlens", "--config", "deno.json", "lib/cli/main.ts"];
  await mustRun([DENO, ...install], { cwd: source, env: { DENO_INSTALL_ROOT: elsewhere.path } });

  await t.step("diff", async () => {
    const sources = ["--before-source", demo("src-v1"), "--after-source", demo("src-v2")];
    const { stdout, stderr } = await mustRun([hotlens, ...DIFF, ...sources], options);
    assert.match(stdout, /run_vm.*stack overflow/);
    assert.equal(stderr, "");
  });
  await t.step("the REPL, with its help", async () => {
    const { stdout } = await mustRun([hotlens, "repl"], { ...options, stdin: `${ANALYSIS}\nhelp(loadRun)\n` });
    assert.match(stdout, ADDED);
    assert.match(stdout, /function loadRun\(/);
  });
  await t.step("the kernel", async () => {
    using jupyter = await installedKernel([hotlens]);
    assert.match((await jupyter.start(1, ANALYSIS))[0].printed, ADDED);
  });
  await t.step("a script that imports mod.ts", async () => {
    elsewhere.file("report.ts", `import { diff, loadRun } from "${pathToFileURL(`${source}/mod.ts`)}";\n${ANALYSIS}`);
    assert.match((await mustRun([DENO, "run", "--allow-read", "report.ts"], options)).stdout, ADDED);
  });
  await t.step("a script that imports the package by name", async () => {
    elsewhere.file("deno.json", JSON.stringify({ imports: { "@hotlens/hotlens": pathToFileURL(`${source}/mod.ts`) } }));
    elsewhere.file("named.ts", `import { diff, loadRun } from "@hotlens/hotlens";\n${ANALYSIS}`);
    assert.match((await mustRun([DENO, "run", "--allow-read", "named.ts"], options)).stdout, ADDED);
  });
}

Deno.test("from a clone of a git URL, outside the checkout, there run", async (t) => {
  using folder = scratch();
  await mustRun(["git", "clone", "--depth=1", pathToFileURL(inRepository("")).href, folder.file("my clône")]);
  await installAndUse(t, folder.file("my clône"));
});

Deno.test("from the package, outside the checkout, there run", async (t) => {
  using folder = scratch();
  await mustRun([DENO, "run", "-A", inRepository("tests/tools/pack.ts"), folder.file("package.tgz")]);
  await mustRun(["tar", "xzf", "package.tgz"], { cwd: folder.path });
  await installAndUse(t, folder.file(`hotlens-${VERSION}`));
});

Deno.test("the permissions that docs/installing.md lists are enough", async (t) => {
  using folder = scratch();
  const hotlensWith = (...flags: string[]) => [DENO, "run", "--no-prompt", ...flags, inRepository("lib/cli/main.ts")];
  const read = `--allow-read=${demo("")}`;

  await t.step("an analysis needs no network, write or run permission", async () => {
    for (const extra of [[], ["--by", "line"], ["--format", "html"]]) {
      assert.match((await mustRun([...hotlensWith(read), ...DIFF, ...extra])).stdout, /run_vm|vm\.cpp/);
    }
  });
  await t.step("AArch64 code needs no more", async () => {
    const program = inRepository("tests/fixtures/stacks/calls-arm");
    const script = folder.file(
      "disassemble.ts",
      `import { loadBinary } from "${import.meta.resolve("../../mod.ts")}";
       console.log((await loadBinary(Deno.args[0])).function("main").instructions().at(0).text);`,
    );
    const { stdout } = await mustRun([DENO, "run", "--no-prompt", `--allow-read=${program}`, script, program]);
    assert.equal(stdout, "paciasp\n");
  });
  await t.step("an output needs its folder, and is refused in words without it", async () => {
    const args = [...DIFF, "-o", folder.file("report.txt")];
    const refused = await run([...hotlensWith(read), ...args]);
    assert.equal(refused.code, 1);
    assert.match(refused.stderr, /^error: .*report\.txt: cannot write: .*--allow-write.*\n$/);
    await mustRun([...hotlensWith(`${read},${folder.path}`, `--allow-write=${folder.path}`), ...args]);
    assert.match(Deno.readTextFileSync(folder.file("report.txt")), /run_vm/);
  });
  await t.step("demangle needs none", async () => {
    assert.equal((await mustRun([...hotlensWith(), "demangle"], { stdin: "_Z1fi\n" })).stdout, "f(int)\n");
  });
  await t.step("the REPL and the kernel's installation start Deno", async () => {
    const runDeno = `--allow-run=${DENO}`;
    assert.match((await mustRun([...hotlensWith(runDeno), "repl"], { stdin: "6 * 7\n" })).stdout, /42/);
    using _ = await installedKernel(hotlensWith(runDeno, "--allow-env", "--allow-read", "--allow-write"));
  });
});

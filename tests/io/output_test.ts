import assert from "node:assert/strict";
import { dirname } from "node:path";
import { writeOutput } from "../../lib/io/output.ts";
import { HOTLENS, mustRun, ON_LINUX, run, scratch } from "../support/process.ts";

/** A folder that holds only an earlier output, and a check that it still does. */
function earlierOutput() {
  const folder = scratch();
  const path = folder.file("out", "earlier");
  const holds = (content: string) => {
    assert.deepEqual(Array.from(Deno.readDirSync(folder.path), ({ name }) => name), ["out"]);
    assert.equal(Deno.readTextFileSync(path), content);
  };
  return { ...folder, path, holds };
}

Deno.test("a file is replaced whole, and keeps its mode", async () => {
  using output = earlierOutput();
  Deno.chmodSync(output.path, 0o640);
  await writeOutput(output.path, ["é", Uint8Array.of(0x21)]);
  output.holds("é!");
  assert.equal(Deno.statSync(output.path).mode! & 0o777, 0o640);
});

Deno.test("while a file is written, nobody can open it who could not open the one that it replaces", async () => {
  using output = earlierOutput();
  Deno.chmodSync(output.path, 0o640);
  const folder = dirname(output.path);
  const modes: number[] = [];
  function* content() {
    yield "secret";
    for (const { name } of Deno.readDirSync(folder)) modes.push(Deno.statSync(`${folder}/${name}`).mode! & 0o777);
  }
  await writeOutput(output.path, content());
  assert.deepEqual(modes.sort(), [0o600, 0o640]);
});

Deno.test("a link stays a link, and its target is written", async () => {
  using output = earlierOutput();
  using links = scratch();
  Deno.symlinkSync(output.path, links.file("link"));
  await writeOutput(links.file("link"), "later");
  output.holds("later");
  assert.ok(Deno.lstatSync(links.file("link")).isSymlink);
});

Deno.test("content that fails half-way leaves the earlier file, and keeps its own error", async () => {
  using output = earlierOutput();
  const failure = new RangeError("no more");
  const content = function* () {
    yield "half";
    throw failure;
  };
  await assert.rejects(writeOutput(output.path, content()), (error) => error === failure);
  output.holds("earlier");
});

Deno.test("a place that cannot be written is named", ON_LINUX, async () => {
  using folder = scratch();
  await assert.rejects(writeOutput(folder.path, "x"), { file: folder.path, message: /it is a folder/ });
  await assert.rejects(writeOutput(folder.file("no/out"), "x"), /no\/out: cannot write: no such file or folder$/);
  await assert.rejects(writeOutput("/dev/full", "x"), /\/dev\/full: cannot write: No space left on device$/);
});

const LONG_NAMES = Array.from({ length: 3000 }, (_, i) => `${"f".repeat(1000)}${i}:1:1\n 1: 1\n`).join("");
const REWRITE = [...HOTLENS, "profdata", "merge", "--sample", "--text", "-"];

Deno.test("running out of room leaves the earlier output whole", ON_LINUX, async () => {
  using output = earlierOutput();
  // Deno's own caches must not be what meets the limit, so it is set after the start, while the input is awaited.
  const child = new Deno.Command(REWRITE[0], {
    args: [...REWRITE.slice(1), "-o", output.path],
    stdin: "piped",
    stderr: "piped",
  }).spawn();
  const stdin = child.stdin.getWriter();
  await stdin.write(new TextEncoder().encode(LONG_NAMES));
  await mustRun(["prlimit", `--pid=${child.pid}`, "--fsize=2000000"]);
  await stdin.close();
  const { code, stderr } = await child.output();
  assert.deepEqual([code, new TextDecoder().decode(stderr)], [
    1,
    `error: ${output.path}: cannot write: File too large\n`,
  ]);
  output.holds("earlier");
});

Deno.test("a full standard output is an error, and a closed pipe is none", ON_LINUX, async () => {
  const shell = (script: string) =>
    run(["bash", "-o", "pipefail", "-c", script, "-", ...REWRITE], { stdin: LONG_NAMES });
  const [full, closed] = await Promise.all([shell('"$@" >/dev/full'), shell('"$@" | head -c 3')]);
  assert.deepEqual([full.code, full.stderr], [1, "error: <stdout>: cannot write: No space left on device\n"]);
  assert.deepEqual([closed.code, closed.stdout, closed.stderr], [0, "fff", ""]);
});

/** Runs a script under the command line's guard, and signals it once it has printed something. */
async function signalled(script: string, signal: Deno.Signal) {
  const from = (path: string) => JSON.stringify(import.meta.resolve(`../../lib/${path}`));
  const code = `import { guardTemporaryFiles, writeOutput } from ${from("io/output.ts")};
    import { removeOnSignal } from ${from("cli/framework/signals.ts")};
    guardTemporaryFiles(removeOnSignal);
    ${script}`;
  const child = new Deno.Command(Deno.execPath(), { args: ["eval", code], stdout: "piped" }).spawn();
  for await (const _ of child.stdout) break;
  child.kill(signal);
  return await child.status;
}

Deno.test("Ctrl-C or kill in the middle of a write leaves the earlier output and nothing else", async () => {
  for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
    using output = earlierOutput();
    const { code } = await signalled(
      `await writeOutput(${JSON.stringify(output.path)}, async function* () {
        yield "half";
        console.log("writing");
        await new Promise((resolve) => setTimeout(resolve, 60_000));
      }());`,
      signal,
    );
    assert.equal(code, status);
    output.holds("earlier");
  }
});

Deno.test("after a write, Ctrl-C again stops synchronous work at once", async () => {
  using output = earlierOutput();
  const { signal } = await signalled(
    `await writeOutput(${JSON.stringify(output.path)}, "later");
    console.log("analysing");
    while (performance.now() < 60_000);`,
    "SIGINT",
  );
  assert.equal(signal, "SIGINT");
  output.holds("later");
});

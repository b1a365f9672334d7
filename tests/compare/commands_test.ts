import assert from "node:assert/strict";
import { compareCommands } from "../../lib/compare/commands/compare_commands.ts";
import { runProcess } from "../../lib/compare/commands/process.ts";
import { compareFiles } from "../../lib/compare/files/compare_files.ts";
import { scratch } from "../support/process.ts";

Deno.test("any two commands can be compared, with the folders that they create", async () => {
  using folder = scratch();
  const output = folder.file("out");
  const script = 'mkdir "$0.d"; echo same >"$0.d/inner"';
  const result = await compareCommands(["sh", "-c", script, { output }], ["sh", "-c", `true; ${script}`, { output }]);
  assert.deepEqual([result.equal, result.folder, result.before.status], [true, null, 0]);
  assert.equal(Deno.readTextFileSync(folder.file("out.d/inner")), "same\n");
});

Deno.test("an output that is a link is written through, and an uncompared one is only handed back", async () => {
  using folder = scratch();
  Deno.symlinkSync(folder.file("target", "old"), folder.file("link"));
  const output = { output: folder.file("link"), uncompared: true };
  assert.ok((await compareCommands(["sh", "-c", 'echo 1 >"$0"', output], ["sh", "-c", 'echo 2 >"$0"', output])).equal);
  assert.equal(Deno.readTextFileSync(folder.file("target")), "1\n");
});

Deno.test("temporary paths are restored wherever the reading of a long line is cut", async () => {
  using folder = scratch();
  const output = folder.file("out");
  const log = folder.file("log");
  const command = ["sh", "-c", `yes "$0" | head -n 150000 | tr -d '\\n'`, { output }] as const;
  assert.ok((await compareCommands(command, command, { log, compareLogs: true })).equal);
  assert.ok(Deno.readTextFileSync(log) === output.repeat(150000));
});

Deno.test("programs that cannot be found do not agree: that is an error", async () => {
  await assert.rejects(compareCommands(["no-such-program"], ["no-such-program"]), /no-such-program: cannot run/);
});

Deno.test({
  name: "without GNU time, memory comes from /proc",
  ignore: Deno.build.os !== "linux",
  async fn() {
    using folder = scratch();
    const options = { logFile: folder.file("log"), timeout: 0, signal: new AbortController().signal, gnuTime: "" };
    const script = "big=$(head -c 8000000 /dev/zero | tr '\\0' x); sleep 0.3; kill -TERM $$";
    const { status, kilobytes } = await runProcess(["sh", "-c", script], options);
    assert.equal(status, 128 + 15);
    assert.ok(kilobytes > 7800);
  },
});

Deno.test("arguments of the wrong shape and mistyped options are refused before anything runs", async () => {
  const refused = (message: RegExp) => ({ name: "HotlensError", message });
  await assert.rejects(compareCommands("true" as never, ["true"]), refused(/a list of a program/));
  await assert.rejects(compareCommands(["true"], ["true"], { compareLog: true } as never), refused(/mean compareLogs/));
  await assert.rejects(compareFiles("a", "b", { ignoreSection: [".text"] } as never), refused(/mean ignoreSections/));
  await assert.rejects(compareFiles("a", "b", { ignoreSections: ".text" as never }), refused(/takes a list/));
});

import assert from "node:assert/strict";
import { dashed, parseFlags } from "../../lib/cli/framework/flags.ts";
import { VERSION } from "../../lib/io/version.ts";
import { allCommands } from "../support/commands.ts";
import { hotlens } from "../support/process.ts";

const COMMANDS = await allCommands();

Deno.test("--version prints the release, also after a command, as LLVM's tools do", async () => {
  const results = await Promise.all(
    ["--version", "profdata --version", "cxxmap -version"].map((line) => hotlens(line.split(" "))),
  );
  for (const { code, stdout } of results) assert.deepEqual([code, stdout], [0, `hotlens ${VERSION}\n`]);
});

Deno.test("wrong usage ends with status 2 and a hint, on standard error", async () => {
  const cases = [
    [[], /^error: a command is needed\n\nUsage: hotlens COMMAND/],
    [["dif"], /^error: unknown command dif; did you mean diff\?\nSee 'hotlens --help'\.\n$/],
    [["--verison"], /^error: unknown flag --verison; did you mean --version\?/],
    [["demangle", "--hlep"], /^error: unknown flag --hlep; did you mean --help\?/],
    [["profdata", "mrege"], /did you mean merge\?\nSee 'hotlens profdata --help'/],
    [["compare", "a"], /^error: too few arguments\nUsage: hotlens compare /],
    [["compare", "a", "b", "c"], /^error: unexpected argument c\n/],
  ] as const;
  await Promise.all(cases.map(async ([args, message]) => {
    const { code, stdout, stderr } = await hotlens([...args]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }));
});

Deno.test("help COMMAND and -h are --help", async () => {
  const [long, ...others] = await Promise.all(
    ["demangle --help", "help demangle", "demangle x -h"].map((line) => hotlens(line.split(" "))),
  );
  for (const other of others) assert.deepEqual(other, long);
});

for (const { words, command } of COMMANDS) {
  const path = ["hotlens", ...words].join(" ");
  const { spec } = command;
  const flags = Object.entries("flags" in spec ? spec.flags : {}).filter(([, flag]) => !flag.hidden && !flag.refused);

  Deno.test(`${path} --help has its usage, its flags and an example`, async () => {
    const { code, stdout, stderr } = await hotlens([...words, "--help"]);
    assert.deepEqual([code, stderr], [0, ""]);
    assert.ok(stdout.startsWith(`Usage: ${path}`));
    assert.match(stdout, new RegExp(`\nExamples?:\n(  .*\n)*  .*${path}`));
    for (const [name, { help }] of flags) assert.ok(help && stdout.includes(dashed(name)), name);
  });

  if (!("flags" in spec)) continue;
  Deno.test(`${path} accepts its examples, and suggests a flag that is mistyped`, async () => {
    for (const example of spec.examples.filter((line) => line.startsWith(path) && !spec.passesArguments)) {
      const args = example.slice(path.length).split(/ [<>|] /)[0].match(/'[^']*'|\S+/g) ?? [];
      const { length } = parseFlags(args, spec.flags).positional;
      assert.ok(length >= spec.positional[0] && length <= spec.positional[1], example);
    }
    for (const [name] of flags.filter(([name]) => name.length > 3)) {
      const mistyped = `--${name[1]}${name[0]}${name.slice(2)}`;
      await assert.rejects(
        command([mistyped], path),
        new RegExp(`unknown flag ${mistyped}; did you mean --${name}\\?`),
      );
    }
  });
}

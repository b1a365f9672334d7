import assert from "node:assert/strict";
import { blocksOf, readersFolder } from "../support/manual.ts";
import { inRepository } from "../support/process.ts";
import { SOURCES } from "../support/sources.ts";

const EXAMPLES = SOURCES.flatMap(({ path }) => {
  const comments = Deno.readTextFileSync(inRepository(path)).match(/^ *\/\*\*[^]*?\*\//gm) ?? [];
  return blocksOf(comments.join("\n").replace(/^ *\* ?/gm, "")).filter(({ language }) => language === "ts")
    .map(({ code }, i) => ({ file: `${path.replaceAll("/", "-")}-example-${i + 1}.ts`, code }));
});

// `deno test --doc` runs the same examples, but loads the library anew for each. `deno task check` checks their types.
Deno.test("the examples in doc comments run", async () => {
  assert.ok(EXAMPLES.some(({ code }) => code.includes("loadRun(")));
  using folder = readersFolder();
  for (const { file, code } of EXAMPLES) folder.file(file, code);
  await folder.script(EXAMPLES.map(({ file }) => `await import("./${file}");`).join("\n"));
});

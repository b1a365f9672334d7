import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { PAGES, readersFolder } from "../support/manual.ts";
import { inRepository } from "../support/process.ts";

for (const { path, blocks } of PAGES) {
  const codeIn = (wanted: string) => blocks.filter(({ language }) => language === wanted).map(({ code }) => code);
  if (codeIn("sh").length + codeIn("ts").length === 0) continue;
  Deno.test(`the commands and the code of ${path} run`, async () => {
    using folder = readersFolder();
    for (const code of codeIn("sh")) await folder.shell(code);
    if (codeIn("ts").length > 0) await folder.script(codeIn("ts").join("\n"));
  });
}

Deno.test("a command that fails, or a task that does not exist, fails a page", async () => {
  using folder = readersFolder();
  await folder.shell("npx -y deno@2.9.6 task test");
  await assert.rejects(folder.shell("deno task tset"), /Task not found/);
  await assert.rejects(folder.shell("hotlens compare none none | cat\ntrue"), /none: cannot read/);
});

Deno.test("no block escapes being run by the spelling of its language", () => {
  const KNOWN = ["sh", "sh peers", "ts", "text", "json", "yaml", "ini", "csv", "c", "cpp", "diff", "mermaid"];
  const unknown = PAGES.flatMap(({ path, blocks }) =>
    blocks.filter(({ language }) => !KNOWN.includes(language)).map(({ language }) => `${path}: \`\`\`${language}`)
  );
  assert.deepEqual(unknown, []);
});

/** As GitHub makes them from the headings. */
function anchorsOf(prose: string) {
  const headings = Array.from(prose.matchAll(/^#+ (.*)/gm), ([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-"));
}

const LINKS = PAGES.flatMap(({ path, prose }) =>
  Array.from(prose.replace(/`[^`]*`/g, "").matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g), ([, to, anchor]) => ({
    from: path,
    to: to ? posix.join(posix.dirname(path), decodeURI(to)) : path,
    anchor,
  }))
);

Deno.test("every relative link leads to a file, and to a heading if it names one", () => {
  assert.ok(LINKS.some(({ anchor }) => anchor));
  const broken = LINKS.filter(({ to, anchor }) =>
    !existsSync(inRepository(to)) ||
    (anchor && !anchorsOf(PAGES.find(({ path }) => path === to)?.prose ?? "").includes(anchor))
  );
  assert.deepEqual(broken, []);
});

Deno.test("every page of the manual is linked from another", () => {
  const isLinked = (path: string) => LINKS.some(({ from, to }) => to === path && from !== path);
  assert.deepEqual(PAGES.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !isLinked(path)), []);
});

import assert from "node:assert/strict";
import { apiDocs, HELP_FILE } from "../../lib/view/help/api_docs.ts";
import * as api from "../../mod.ts";
import { hotlens, scratch } from "../support/process.ts";
import { helpLines } from "../tools/help_entries.ts";

Deno.test("an entry has a signature and a comment, and hidden members have neither", async () => {
  using folder = scratch();
  const source = `
/** Picks. */
export function pick<T extends { a: 1 }>(from: readonly T[], count: number = 3, { test }: { test?: (x: T) => boolean } = {}): T {}
/** A box. */
export class Box extends Base {
  /** Its size. */
  get size(): number | null {}
  /** Secret. */
  #secret = 1;
  /** @internal */
  inner(): void {}
  /** Opens, see {@link pick}. */
  static open(how: "gently"): Promise<void>;
  /** Opens many. */
  static open(...hows: string[]): Promise<void>;
  static open(...hows: unknown[]): Promise<void> {}
}
/** Two. */
export type Pair = [Box["size"], (1 | 2)[]];
`;
  assert.deepEqual((await helpLines(folder.file("module.ts", source))).map((line) => Object.values(JSON.parse(line))), [
    ["Box", "class", "class Box extends Base", "A box.", ["Base"]],
    ["Box.inner", "internal"],
    [
      "Box.open",
      "member",
      'static open(how: "gently"): Promise<void>\nstatic open(...hows: string[]): Promise<void>',
      "Opens, see `pick`.\n\nOpens many.",
    ],
    ["Box.size", "member", "readonly size: number | null", "Its size."],
    ["Pair", "type", 'type Pair = [Box["size"], (1 | 2)[]]', "Two."],
    [
      "pick",
      "function",
      "function pick<T extends { a: 1 }>(from: readonly T[], count: number = 3, options?: { test?: (x: T) => boolean }): T",
      "Picks.",
    ],
  ]);
});

Deno.test("the stored help is that of today's doc comments", async () => {
  const isCurrent = Deno.readTextFileSync(HELP_FILE) === (await helpLines("mod.ts")).join("\n") + "\n";
  assert.ok(isCurrent, "the stored help is out of date: run `deno task help:update`");
});

Deno.test("every export has help, with the members that it inherits", () => {
  for (const name of Object.keys(api)) assert.ok(apiDocs().get(name)?.comment, name);
  assert.ok(apiDocs().get("SampleProfile")!.members.some(({ name }) => name === "SampleProfile.warnings"));
});

Deno.test("the REPL has the API and help(), in any folder, and shows bad input without a stack", async () => {
  using folder = scratch();
  folder.file("deno.json", "not JSON");
  const stdin = 'new Table([{ n: 6 * 7 }]).at(0).n\nhelp()\nhelp("Table.top")\nhelp("Tabel")\n';
  const { code, stdout } = await hotlens(["repl"], { cwd: folder.path, stdin });
  assert.equal(code, 0);
  assert.match(stdout, /^42\nTo begin\s+const before = await loadRun/m);
  assert.match(stdout, /^ {2}Table +An immutable list of plain rows\.$/m);
  assert.match(stdout, /^top\(count/m);
  assert.match(stdout, /HotlensError: "Tabel" is not part of the API; did you mean Table\?\n$/);
});

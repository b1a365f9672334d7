import assert from "node:assert/strict";
import { apiDocs } from "../../lib/view/help/api_docs.ts";
import { readDeclarations } from "../../lib/view/help/declarations.ts";
import * as api from "../../mod.ts";
import { hotlens, inRepository, mustRun, scratch } from "../support/process.ts";

Deno.test("a signature ends before the body, and hidden members are left out", () => {
  const [pick, box, pair, limit] = readDeclarations(`
/** Picks. */
export async function pick<T extends { a: 1 }>(
  from: T[],
  { test = (x) => x > 1 }: { test?: Test } = {},
): Promise<{ a: "{" }> {
  return from[0];
}
/** A box. */
export class Box<T extends A> extends Base<T> implements C {
  /** Its size. */
  readonly size: number = 3;
  /** Secret. */
  #secret = 1;
  /** @internal */
  inner(): void {}
  /**
   * Opens, see {@link pick}.
   */
  // deno-lint-ignore require-await
  async open(): Promise<void> {}
}
/** Two. */
export type Pair = { a: 1; b: 2 };
/** Most. */
export const LIMIT: number = 3;
`);
  assert.equal(
    pick.signature,
    'async function pick<T extends { a: 1 }>(\n  from: T[],\n  { test = (x) => x > 1 }: { test?: Test } = {},\n): Promise<{ a: "{" }>',
  );
  assert.deepEqual(box.bases, ["Base"]);
  assert.deepEqual(box.members.map(({ name, signature, comment }) => [name, signature, comment]), [
    ["Box.size", "readonly size: number", "Its size."],
    ["Box.open", "async open(): Promise<void>", "Opens, see `pick`."],
  ]);
  assert.deepEqual([pair.signature, limit.signature], ["type Pair = { a: 1; b: 2 }", "const LIMIT: number"]);
});

Deno.test("every export and documented member is found, with the comment that deno doc finds", async () => {
  type Commented = { name: string; jsDoc?: { doc?: string } };
  type Symbol = {
    name: string;
    declarations: (Commented & { declarationKind: string; def?: Record<string, Commented[]> })[];
  };
  const { stdout } = await mustRun([Deno.execPath(), "doc", "--json", inRepository("mod.ts")]);
  const [{ symbols }] = Object.values<{ symbols: Symbol[] }>(JSON.parse(stdout).nodes);
  const exported = symbols.filter(({ declarations }) => declarations[0].declarationKind !== "private");
  assert.deepEqual([...apiDocs().keys()].sort(), exported.map(({ name }) => name).sort());
  for (const name of Object.keys(api)) assert.ok(apiDocs().get(name)?.comment, name);

  const words = (text = "") => text.replace(/\{@link\w*|\W/g, "");
  for (const { name, declarations: [{ jsDoc, def }] } of exported) {
    const ours = apiDocs().get(name)!;
    assert.ok(words(ours.comment).startsWith(words(jsDoc?.doc)), name);
    assert.doesNotMatch(ours.signature, /\breturn\b.*;/, name);
    if (ours.kind !== "class" && ours.kind !== "interface") continue;
    for (const member of [...def?.methods ?? [], ...def?.properties ?? []]) {
      if (!member.jsDoc?.doc || /@internal|"internal"/.test(JSON.stringify(member.jsDoc))) continue;
      const found = ours.members.find((candidate) => candidate.name === `${name}.${member.name}`);
      assert.ok(words(found?.comment).includes(words(member.jsDoc.doc)), `${name}.${member.name}`);
    }
  }
});

Deno.test("the REPL has the API and help(), in any folder, and shows bad input without a stack", async () => {
  using folder = scratch();
  folder.file("deno.json", "not JSON");
  const stdin = 'new Table([{ n: 6 * 7 }]).at(0).n\nhelp()\nhelp("Table.top")\nhelp("Tabel")\n';
  const { code, stdout } = await hotlens(["repl"], { cwd: folder.path, stdin });
  assert.equal(code, 0);
  assert.match(stdout, /^42$/m);
  assert.match(stdout, /^ {2}Table +An immutable list of plain rows\.$/m);
  assert.match(stdout, /^top\(count/m);
  assert.match(stdout, /HotlensError: "Tabel" is not part of the API; did you mean Table\?\n$/);
});

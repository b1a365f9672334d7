import assert from "node:assert/strict";
import { loadProfile } from "../../lib/profile/load.ts";
import type { Profile } from "../../lib/profile/profile.ts";
import { saveProfile } from "../../lib/profile/save.ts";
import { splitProfileName } from "../../lib/remap/profile_name.ts";
import { remapProfile } from "../../lib/remap/remap_profile.ts";
import { nameMd5 } from "../../lib/symbols/md5.ts";
import { scratch } from "../support/process.ts";

const load = (text: string) => loadProfile(new TextEncoder().encode(text));
const table = (renames: Record<string, string>) => new Map(Object.entries(renames));

async function textOf(profile: Profile) {
  using folder = scratch();
  await saveProfile(profile, folder.file("out"), profile.kind === "branch" ? {} : { format: "text" });
  return Deno.readTextFileSync(folder.file("out"));
}

Deno.test("functions, inlinees and call targets are renamed, and those that collide are merged", async () => {
  const profile = await load("main:30:0\n 1: 10 a:6 b:4\n 2: a:20\n  1: 20\na:7:1\n 1: 7\nb:5:2\n 1: 5\n");
  const original = await textOf(profile);
  const renamed = remapProfile(profile, table({ a: "c", b: "c", c: "d" }));
  assert.equal(await textOf(renamed), "main:30:0\n 1: 10 c:10\n 2: c:20\n  1: 20\nc:12:3\n 1: 12\n");
  assert.equal(await textOf(profile), original);
});

Deno.test("contexts and checksums are kept", async () => {
  const text = "[main:3 @ a:1 @ b]:9:1\n 1: 9\n !CFGChecksum: 77\n";
  assert.equal(await textOf(remapProfile(await load(text), table({ a: "c" }))), text.replace("@ a", "@ c"));
});

Deno.test("vtables are renamed and keep their counts", async () => {
  const text = (name: string) => `main:30:0\n 1: 10 f:6\n 1: vtables ${name}:5 _ZTV1C:2\n`;
  const renamed = remapProfile(await load(text("_ZTV1A")), table({ _ZTV1A: "_ZTV1B" }));
  assert.match(await textOf(renamed), /vtables _ZTV1B:5 _ZTV1C:2/);
});

Deno.test("in an instrumentation profile, locals and the targets of indirect calls are renamed", async () => {
  const text = (name: string) => `:ir\nf.c;${name}\n1\n1\n5\n\nmain\n2\n1\n9\n1\n0\n1\n1\nf.c;${name}:5\n`;
  assert.equal(
    await textOf(remapProfile(await load(text("a")), table({ a: "b" }))),
    await textOf(await load(text("b"))),
  );
});

Deno.test("BOLT's locals are renamed by their symbol, unless the table has the whole name", async () => {
  const profile = await load("1 a/1 4 1 a/x.c/1 0 0 3\n1 a/2 0 1 a@PLT 0 0 2\n");
  assert.deepEqual(remapProfile(profile, table({ "a": "b", "a/2": "c" })).symbolNames().sort(), [
    "b/1",
    "b/x.c/1",
    "b@PLT",
    "c",
  ]);
});

Deno.test("remappers apply in turn, and a function sees only the symbol", async () => {
  const renamed = remapProfile(await load("1 a/1 4 1 k 0 0 3\n"), [
    table({ a: "b" }),
    (symbol) => symbol === "b" ? "c" : undefined,
  ]);
  assert.deepEqual(renamed.symbolNames(), ["c/1", "k"]);
  assert.throws(() => remapProfile(renamed, [{ kind: "name" }] as never), /a remapper is a Map/);
});

Deno.test("MD5 names are renamed through a table, and a function alone is warned about", async () => {
  using folder = scratch();
  await saveProfile(await load("a:7:1\n 1: 7\n"), folder.file("md5"), { format: "extbinary", md5: true });
  const profile = await loadProfile(folder.file("md5"));
  assert.ok(profile.kind === "sample");
  assert.deepEqual(remapProfile(profile, [table({ a: "b" }), (symbol) => `${symbol}2`]).hashedNames(), [nameMd5("b2")]);
  assert.match(remapProfile(profile, (symbol) => `${symbol}2`).warnings[0], /known only by their MD5/);
});

Deno.test("a file's prefix is told from the colons of a name", () => {
  assert.deepEqual(splitProfileName("C:\\src\\a.c:f"), { prefix: "C:\\src\\a.c:", symbol: "f", suffix: "" });
  assert.deepEqual(splitProfileName("dir/a.m;-[A b:]"), { prefix: "dir/a.m;", symbol: "-[A b:]", suffix: "" });
  assert.deepEqual(splitProfileName("f/1(*2)"), { prefix: "", symbol: "f", suffix: "/1(*2)" });
  for (const name of ["-[A b:c:]", "a::b", "main"]) assert.equal(splitProfileName(name), undefined);
});

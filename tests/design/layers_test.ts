import assert from "node:assert/strict";
import { VERSION } from "../../lib/io/version.ts";
import { inRepository } from "../support/process.ts";
import { sourceFile, SOURCES } from "../support/sources.ts";

/** From the bottom up, as in docs/architecture.md. */
const LAYERS = [
  ["lib/io/", "lib/table/", "lib/stats/"],
  ["lib/observation/", "lib/profile/", "lib/elf/", "lib/dwarf/", "lib/symbols/", "lib/arch/"],
  ["lib/recording/", "lib/binary/", "lib/remap/"],
  ["lib/module/", "lib/bolt/"],
  ["lib/run/"],
  ["lib/match/"],
  ["lib/diff/", "lib/profile_diff/", "lib/transfer/", "lib/convert/", "lib/compare/"],
  ["lib/explain/", "lib/record/"],
  ["lib/api/"],
  ["lib/view/"],
  ["mod.ts"],
  ["kernel/"],
  ["lib/cli/"],
];

const layerOf = (path: string) => LAYERS.findIndex((folders) => folders.some((folder) => path.startsWith(folder)));
const IMPORTS = SOURCES.flatMap(({ path, imports }) =>
  imports.filter((to) => !/^(node|npm):/.test(to)).map((to) => ({ from: path, to }))
);

/** One circle for each import that closes one, shown as the imports along it. `nodeOf` names an import's two ends. */
function circles(nodesOf: (from: string, to: string) => string[]): string[] {
  const successors = new Map<string, Map<string, string>>();
  const found: string[] = [];
  const finished = new Set<string>();
  for (const { from, to } of IMPORTS) {
    const [tail, head] = nodesOf(from, to);
    if (tail !== head) successors.set(tail, (successors.get(tail) ?? new Map()).set(head, `${from} -> ${to}`));
  }
  const visit = (node: string, nodes: string[], imports: string[]) => {
    if (nodes.includes(node)) found.push(imports.slice(nodes.indexOf(node)).join(", "));
    else if (!finished.has(node)) {
      for (const [next, step] of successors.get(node) ?? []) visit(next, [...nodes, node], [...imports, step]);
      finished.add(node);
    }
  };
  for (const node of successors.keys()) visit(node, [], []);
  return found;
}

Deno.test("imports are found in each of their forms, and not in comments", () => {
  const { imports } = sourceFile("lib/cli/main.ts");
  assert.ok(imports.includes("lib/io/error.ts") && imports.includes("lib/cli/diff.ts"));
  assert.ok(sourceFile("mod.ts").imports.includes("lib/profile/branch/branch_profile.ts"));
  assert.deepEqual(sourceFile("lib/io/error.ts").imports, ["lib/io/control_characters.ts"]);
});

Deno.test("every file has a layer, and imports only from it or from those below", () => {
  assert.deepEqual(SOURCES.map(({ path }) => path).filter((path) => layerOf(path) < 0), []);
  assert.deepEqual(IMPORTS.filter(({ from, to }) => layerOf(to) < 0 || layerOf(to) > layerOf(from)), []);
});

Deno.test("no files import each other in a circle", () => {
  assert.deepEqual(circles((from, to) => [from, to]), []);
});

Deno.test("no folders import each other in a circle", () => {
  assert.deepEqual(circles((...paths) => paths.map((path) => path.replace(/[^/]*$/, ""))), []);
});

Deno.test("no folders do so by way of their subfolders either", () => {
  const whereTheyPart = (from: string, to: string) => {
    // The layers are lib's folders, and not lib as a whole: kernel/ and mod.ts lie between them.
    const paths = [from, to].map((path) => path.replace(/^lib\//, "").split("/"));
    const depth = paths[0].findIndex((part, i) => part !== paths[1][i]);
    return paths.map((parts) => parts.slice(0, depth + 1).join("/"));
  };
  assert.deepEqual(circles(whereTheyPart), []);
});

Deno.test("nothing below lib/view prints, exits or reads the environment", () => {
  const FRONT_ONLY =
    /\bconsole\.\w+|\b(Deno|process)\.(env|exit\w*|args|argv|stderr|stdout|noColor|consoleSize)\b|\b(home|tmp)dir\(/g;
  const uses = SOURCES.filter(({ path }) => layerOf(path) < layerOf("lib/view/"))
    .flatMap(({ path, code }) => Array.from(code.matchAll(FRONT_ONLY), ([use]) => `${path}: ${use}`));
  // The destination `-` is standard output.
  // Files are looked for in the home folder.
  assert.deepEqual(uses, ["lib/io/environment.ts: Deno.env", "lib/io/output.ts: Deno.stdout"]);
});

Deno.test("only BOLT's readers and writers know its profiles", () => {
  const core = /^lib\/(observation|recording|module|run|match|diff|explain)\//;
  const reached = new Set(SOURCES.map(({ path }) => path).filter((path) => core.test(path)));
  for (const path of reached) for (const { from, to } of IMPORTS) if (from === path) reached.add(to);
  assert.ok(reached.has("lib/binary/binary.ts"));
  assert.deepEqual([...reached].filter((path) => /^lib\/(bolt|profile\/branch)\//.test(path)), []);
});

Deno.test("one name means one type", () => {
  const declared = SOURCES.flatMap(({ path, code }) =>
    Array.from(
      code.matchAll(/^(?:export )?(?:abstract )?(?:interface|type|class) (\w+)/gm),
      ([, name]) => ({ name, path }),
    )
  );
  assert.deepEqual([...Map.groupBy(declared, ({ name }) => name).values()].filter((uses) => uses.length > 1), []);
});

Deno.test("mod.ts only re-exports", () => {
  assert.equal(sourceFile("mod.ts").code.replace(/^(export [^;]* from|import) "[^"]+";$/gm, "").trim(), "");
});

Deno.test("each package is named in one file, by an exact version that deno.lock holds", () => {
  const lock = Deno.readTextFileSync(inRepository("deno.lock"));
  const importers = new Map<string, string>();
  for (const { path, imports } of SOURCES) {
    for (const specifier of imports.filter((to) => to.startsWith("npm:"))) {
      const [exact, name] = /^npm:(@?[^@]+)@\d+\.\d+\.\d+(?=\/|$)/.exec(specifier) ?? assert.fail(specifier);
      assert.equal(importers.get(name) ?? path, path, `${name} is named in two files`);
      importers.set(name, path);
      assert.ok(exact in JSON.parse(lock).specifiers, `deno.lock lacks ${exact}`);
    }
  }
  assert.ok(importers.has("fflate"));
  assert.doesNotMatch(lock, /https?:/, "deno.lock would tie its users to one registry");
});

Deno.test("the top level holds only what the layout allows", () => {
  const names = Array.from(Deno.readDirSync(inRepository("")), ({ name }) => name);
  const ignored = /^\.|^node_modules$|\.tgz$|^timing\.log$/;
  assert.deepEqual(
    names.filter((name) => !ignored.test(name)).sort(),
    [
      "CHANGELOG.md",
      "LICENSE",
      "README.md",
      "deno.json",
      "deno.lock",
      "docs",
      "examples",
      "kernel",
      "lib",
      "mod.ts",
      "tests",
    ],
  );
});

Deno.test("VERSION is that of deno.json", () => {
  assert.equal(VERSION, JSON.parse(Deno.readTextFileSync(inRepository("deno.json"))).version);
});

import assert from "node:assert/strict";
import { loadBinary, mapSymbols, proposeRules, toRuleFile } from "../../mod.ts";
import { llvm, shared } from "../support/peers.ts";
import { fixture, HOTLENS, hotlens, inRepository, mustRun, run, scratch } from "../support/process.ts";
import { demanglingAgreement, mangledSymbols } from "../support/symbols.ts";

const conformance = (path: string) => shared(`conformance/llvm/${path}`);

Deno.test("demangle equals llvm-cxxfilt on libstdc++, and on what Clang and GCC make of modern C++", async () => {
  using folder = scratch();
  const library = (await mustRun(["g++", "-print-file-name=libstdc++.so"])).stdout.trim();
  const sets = [await mangledSymbols(library, "-D")];
  for (const compiler of [llvm("clang++"), "g++"]) {
    await mustRun([compiler, "-std=c++20", "-w", "-c", fixture("symbols/modern.cpp"), "-o", folder.file("modern.o")]);
    sets.push(await mangledSymbols(folder.file("modern.o")));
  }
  for (const symbols of sets) {
    assert.ok(symbols.length > 200);
    assert.deepEqual((await demanglingAgreement(symbols)).different, []);
  }
});

Deno.test("LLVM's examples of cxxmap are reproduced, warnings included", async () => {
  const path = (name: string) => conformance(`cxxmap/${name}`);
  const args = (
    after: string,
  ) => [path("before.sym"), path(after), "-r", path("remap.map"), "-Wambiguous", "-Wincomplete"];
  assert.equal((await hotlens(["cxxmap", ...args("after.sym")])).stdout, Deno.readTextFileSync(path("expected")));
  for (const after of ["after.sym", "ambiguous.sym", "incomplete.sym"]) {
    const ours = await hotlens(["cxxmap", ...args(after)]);
    const theirs = await run([llvm("llvm-cxxmap"), ...args(after)]);
    assert.deepEqual([ours.code, ours.stdout, ours.stderr], [theirs.code, theirs.stdout, theirs.stderr]);
  }
});

Deno.test("LLVM's examples of merge -r are reproduced", async () => {
  for (const kind of ["instr", "sample"]) {
    const renames = conformance(`examples/${kind}-remap.remap`);
    const input = conformance(`${kind}/${kind}-remap.proftext`);
    const { stdout } = await mustRun([...HOTLENS, "profdata", "merge", `--${kind}`, "--text", input, "-r", renames]);
    assert.equal(stdout, Deno.readTextFileSync(conformance(`examples/${kind}-remap.expected`)));
  }
});

Deno.test("the rules proposed for two binaries leave llvm-cxxmap no function or vtable unmatched", async () => {
  using folder = scratch();
  const build = async (name: string, scope: string) => {
    const classes = `struct Fee { virtual long of() const { return 1; } virtual ~Fee() {} };
      struct Flat : Fee { long of() const override { return 3; } };`;
    const code = `namespace ${scope} { ${classes} } int main() { return (new ${scope}::Flat)->of(); }`;
    await mustRun(["g++", folder.file(`${name}.cpp`, code), "-o", folder.file(name)]);
    const symbols = (await mangledSymbols(folder.file(name), "--defined-only")).filter((it) => !/^_ZT[IS]/.test(it));
    return { binary: await loadBinary(folder.file(name)), list: folder.file(`${name}.symbols`, symbols.join("\n")) };
  };
  const before = await build("old", "bank");
  const after = await build("new", "finance");
  const rules = proposeRules(before.binary, after.binary);
  const file = folder.file("rules", toRuleFile(rules));
  const { stdout, stderr } = await mustRun([llvm("llvm-cxxmap"), before.list, after.list, "-r", file, "-Wincomplete"]);
  assert.equal(stderr, "");
  assert.match(stdout, /^_ZTVN4bank4FlatE _ZTVN7finance4FlatE$/m);
  const { renames } = mapSymbols(before.binary, after.binary, rules);
  for (const [, old, renamed] of stdout.matchAll(/(\S*4bank\S*) (\S+)/g)) assert.equal(renames.get(old), renamed);
});

/** The entry counts that Clang gives to the functions of a program, in the order of their definitions. */
async function entryCounts(cwd: string, flags: string[]) {
  const { stdout } = await mustRun([llvm("clang++"), "-w", "-S", "-emit-llvm", ...flags, "shapes.cpp", "-o", "-"], {
    cwd,
  });
  const counts = new Map(
    stdout.matchAll(/^(!\d+) = !\{!"function_entry_count", i64 (\d+)/gm).map(([, id, count]) => [id, Number(count)]),
  );
  return Array.from(stdout.matchAll(/^define .*/gm), ([line]) => counts.get(/!prof (!\d+)/.exec(line)?.[1] ?? "") ?? 0);
}

for (const instrumentation of ["profile-instr", "profile"]) {
  Deno.test(`after a namespace and a type are renamed, Clang applies the remapped -f${instrumentation}-generate profile`, async () => {
    using folder = scratch();
    const cwd = folder.path;
    const tool = (...args: string[]) => mustRun([...HOTLENS, ...args], { cwd });
    const checkOut = (version: string) =>
      Deno.copyFileSync(inRepository(`examples/renames/${version}.cpp`), folder.file("shapes.cpp"));
    const countsWith = (profile: string, ...flags: string[]) =>
      entryCounts(cwd, [`-f${instrumentation}-use=${profile}`, ...flags]);
    const counted = (counts: number[]) => counts.filter((count) => count > 0).length;

    checkOut("old");
    await mustRun([llvm("clang++"), `-f${instrumentation}-generate`, "shapes.cpp", "-o", "old"], { cwd });
    await mustRun([folder.file("old")], { cwd, env: { LLVM_PROFILE_FILE: "old.profraw" } });
    await tool("profdata", "merge", "old.profraw", "-o", "old.profdata");
    const original = await countsWith("old.profdata");
    assert.ok(counted(original) >= 9);

    checkOut("new");
    await mustRun([llvm("clang++"), "shapes.cpp", "-o", "new"], { cwd });
    assert.equal(counted(await countsWith("old.profdata")), 1, "only main keeps its counts");

    await tool("cxxmap", "old", "new", "--propose", "-o", "rules");
    await tool("cxxmap", "old", "new", "-r", "rules", "-o", "renames");
    await tool("profdata", "merge", "old.profdata", "-r", "renames", "-o", "new.profdata");
    assert.deepEqual(await countsWith("new.profdata"), original);
    assert.ok(
      counted(await countsWith("old.profdata", "-fprofile-remapping-file=rules")) > 1,
      "Clang reads the rules itself",
    );
  });
}

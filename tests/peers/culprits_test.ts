import assert from "node:assert/strict";
import { TailCalls } from "../../lib/explain/culprits/tail_calls.ts";
import { diff, loadBinary, loadRun } from "../../mod.ts";
import { mustRun, scratch } from "../support/process.ts";
import { recordStacks } from "./stack_references.ts";

const LIBRARY = `#include <string>
int parse(const std::string* fields, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    const std::string& name = fields[i];
    total += name.find('-');
  }
  return total;
}
`;
const PROGRAM = `#include <string>
int parse(const std::string* fields, int count);
int main() {
  const std::string fields[] = {"a-name-too-long-to-be-kept-in-place", "and-another-of-about-that-length"};
  int total = 0;
  for (int i = 0; i < 5000; i++) total += parse(fields, 2);
  return total == 0;
}
`;

Deno.test("callgrind's counts lead from malloc to a copy in a shared library that was rebuilt in place", async () => {
  using folder = scratch();
  const shell = (script: string) => mustRun(["sh", "-ec", script], { cwd: folder.path });
  folder.file("main.cpp", PROGRAM);
  await shell("g++ -O2 -g -c main.cpp");
  const count = async (side: string, source: string) => {
    folder.file("parse.cpp", source);
    await shell(`mkdir ${side}; g++ -O2 -g -fPIC -shared parse.cpp -o ${side}/libparse.so
      g++ main.o -L${side} -lparse -Wl,-rpath,'$ORIGIN' -o ${side}/app
      valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=${side}.out ${side}/app`);
    return await loadRun(folder.file(`${side}.out`));
  };
  const edited = LIBRARY.replace("const std::string& name", "std::string name")
    .replace("  int total", "  if (!fields) return -1;\n$&");
  const result = diff(await count("before", LIBRARY), await count("after", edited));
  const { culprit, delta } = result.explain().at(0)!;
  assert.match(culprit!.name, /^parse\(/);
  assert.deepEqual([culprit!.module, culprit!.file, culprit!.line], ["libparse.so", folder.file("parse.cpp"), 6]);
  assert.ok(delta / result.delta > 0.9);
});

Deno.test("where all functions differ and have no lines, none is blamed for the cost of those that it calls", async () => {
  using folder = scratch();
  const names = Array.from({ length: 150 }, (_, i) => `step${i}`);
  const runOf = async (side: string, statement: string, extra: string) => {
    const steps = names.map((name, i) =>
      `__attribute__((noipa)) void ${name}(void) { for (int i = 0; i < ${1_000_000 + i}; i++) ${statement}; }`
    );
    const source = `volatile unsigned sink;\n${steps.join("\n")}
      int main(void) { ${names.map((name) => `${name}();`).join("")} ${extra} }`;
    await mustRun(["gcc", "-O1", folder.file(`${side}.c`, source), "-o", folder.file(side)]);
    await recordStacks(folder.path, `${side}.data`, "dwarf", [`./${side}`]);
    return await loadRun(folder.file(`${side}.data`));
  };
  const result = diff(
    await runOf("old", "sink = sink * 31 + i", ""),
    await runOf("new", "sink = (sink + i) / (i | 1) % (i | 3)", "sink++;"),
  );
  assert.deepEqual(result.explain().toArray().filter(({ kind }) => kind === "edit"), []);
});

const RELEASE = `struct heap { void (*hook)(void *); long debt; };
int freed;
void drop(void *p) { freed++; }
void release(struct heap *h, void *p) { h->debt--; h->hook(p); }
void release_either(struct heap *h, void *p, int is_pair) { if (is_pair) release(h, p); else drop(p); }
void sweep(struct heap *h, void *p) { release_either(h, p, freed); freed++; }
void hook(void *p) { freed--; }
int main(void) { struct heap h = { hook }; sweep(&h, 0); }
`;

Deno.test("functions that left a stack by jumps are put back, also where the last went through a pointer", async () => {
  using folder = scratch();
  await mustRun([
    "gcc",
    "-O2",
    "-fno-inline",
    "-fno-ipa-sra",
    "-fno-ipa-cp",
    folder.file("a.c", RELEASE),
    "-o",
    folder.file("a"),
  ]);
  const binary = await loadBinary(folder.file("a"));
  const sweep = binary.function("sweep");
  const call = sweep.instructions().toArray().findIndex(({ text }) => text.startsWith("call"));
  const restored = (leaf: string) =>
    new TailCalls(() => true).restore([{ fn: binary.function(leaf), instruction: 0 }, { fn: sweep, instruction: call }])
      .map(({ fn }) => fn.name);
  assert.deepEqual(restored("hook"), ["hook", "release", "release_either", "sweep"]);
  assert.deepEqual(restored("drop"), ["drop", "release_either", "sweep"]);
});

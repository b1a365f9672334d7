import assert from "node:assert/strict";
import { TailCalls } from "../../lib/explain/culprits/tail_calls.ts";
import { diff, loadBinary, loadRun } from "../../mod.ts";
import { mustRun, scratch } from "../support/process.ts";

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

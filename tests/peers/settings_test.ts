import assert from "node:assert/strict";
import { diff, loadRun } from "../../mod.ts";
import { llvm } from "../support/peers.ts";
import { mustRun, scratch } from "../support/process.ts";

type Files = Record<string, string>;
/** A file, some text of it, and what takes its place. */
type Edit = [file: string, old: string, text: string];

const C: Files = {
  "include/sizes.h": `#define SLOTS 512
#define PARANOID 0
#define MODE_QUICK 3
#define MODE_EXACT 7
enum { FIRST = 1, ROUNDS = 20 };
typedef unsigned short slot_t;
`,
  "src/cache.c": `#include <sizes.h>
static struct { int key, value; } cache[SLOTS];
int mode = MODE_QUICK;
__attribute__((noipa)) int work(int n) {
  for (int i = 0; i < ROUNDS * 10; i++) n = n * 31 ^ n >> 3;
  return n % 200;
}
int look_up(int key) {
  slot_t slot = key % SLOTS;
  if (PARANOID)
    work(key);
  if (cache[slot].key == key) return cache[slot].value;
  cache[slot].key = key;
  return cache[slot].value = work(key);
}
int refine(int n) {
  for (int i = 0; i < mode * mode * mode; i++) n = n * 7 ^ n >> 2;
  return n;
}
`,
  "src/main.c": `int look_up(int), refine(int);
int total;
struct plan { int first, passes, last; } plan = {
  .first = 5,
  .passes = 2,
};
__attribute__((noipa)) void warm(const struct plan *plan) {
  for (int i = 0; i < plan->passes; i++) refine(look_up(i * 512));
}
int main(int argc, char **argv) {
  warm(&plan);
  for (int i = 0; i < 9000 * argc; i++) {
    total += refine(look_up(i % 500));
  }
  return 0;
}
`,
};
const HARMLESS: Edit = ["src/main.c", "  warm(&", "  if (!argv) return 1;\n  warm(&"];

const CPP: Files = {
  "include/index.h": `#include <map>
#include <unordered_map>
#include <vector>
class Index {
 public:
  int count(int key);
 private:
  using Counts = std::unordered_map<int, int>;
  Counts counts_;
};
`,
  "src/main.cpp": `#include "index.h"
__attribute__((noipa)) int Index::count(int key) {
  return ++counts_[key];
}
using Row = std::vector<int>;
std::vector<Row> rows(4, Row(9));
__attribute__((noipa)) const Row& row(int at) {
  return rows[at % 4];
}
int main() {
  Index index;
  for (int i = 0; i < 30000; i++) index.count(i % 1000 + row(i)[0]);
}
`,
};

const RUST: Files = {
  "src/limits.rs": "pub const SLOTS: usize = 512;\n",
  "src/main.rs": `mod limits;
#[inline(never)]
fn work(mut n: usize) -> usize {
    while n > 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
    }
    n
}
#[inline(never)]
fn look_up(cache: &mut [(usize, usize)], key: usize) -> usize {
    let slot = &mut cache[key % limits::SLOTS];
    if slot.0 != key {
        *slot = (key, work(key + seed(key)));
    }
    slot.1
}
fn seed(key: usize) -> usize {
    key * 1000 + 27
}
fn main() {
    let mut cache = vec![(0, 0); 4096 * std::env::args().count()];
    let total: usize = (0..9000).map(|i| look_up(&mut cache, i % 500)).sum();
    println!("{}", total);
}
`,
};

const COMPILERS = new Map([
  [C, "gcc -O2 -Iinclude src/*"],
  [CPP, "g++ -O2 -Iinclude src/*"],
  [RUST, "rustc -O src/main.rs"],
]);

/** Counts two builds, made in one folder unless `keepsOld`. `options` and `args` are those of the new one. */
async function explained(
  files: Files,
  edits: Edit[],
  { keepsOld = false, options = "", args = "", compiler = COMPILERS.get(files) } = {},
) {
  using folder = scratch();
  const edited = { ...files };
  for (const [file, old, text] of edits) edited[file] = edited[file].replace(old, text);
  const count = async (side: string, sources: Files, options = "", args = "") => {
    const tree = `${folder.path}/${keepsOld ? side : "tree"}`;
    for (const part of ["src", "include"]) Deno.mkdirSync(`${tree}/${part}`, { recursive: true });
    for (const [name, text] of Object.entries(sources)) Deno.writeTextFileSync(`${tree}/${name}`, text);
    const script = `${compiler} -g ${options} -o ../${side}.app
      valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=../${side}.out ../${side}.app ${args}`;
    await mustRun(["sh", "-ec", script], { cwd: tree });
    return await loadRun(`${folder.path}/${side}.out`, keepsOld ? { sourceFolder: tree } : {});
  };
  const result = diff(await count("before", files), await count("after", edited, options, args));
  const findings = result.explain().toArray();
  const { file, line } = findings[0].culprit ?? {};
  const text = file && Deno.readTextFileSync(file).split("\n")[line! - 1].trim();
  return { findings, text, report: Deno.inspect(result.explain()), warnings: result.warnings };
}

Deno.test("a macro is blamed in a header that only -I leads to", async () => {
  const { text } = await explained(C, [HARMLESS, ["include/sizes.h", "512", "128"]]);
  assert.equal(text, "#define SLOTS 128");
});

Deno.test("so is one that Clang compiled, and a constant in another of Rust's modules", async () => {
  // Debian's valgrind cannot read Clang's DWARF 5.
  const compiler = `${llvm("clang")} -O2 -gdwarf-4 -Iinclude src/*`;
  const ofClang = await explained(C, [HARMLESS, ["include/sizes.h", "512", "128"]], { compiler });
  const ofRust = await explained(RUST, [["src/limits.rs", "512", "128"]]);
  assert.deepEqual([ofClang.text, ofRust.text], ["#define SLOTS 128", "pub const SLOTS: usize = 128;"]);
});

Deno.test("a macro is blamed for a mask that the old build did without, on a line that does not name it", async () => {
  const whole = { "src/main.c": C["include/sizes.h"] + C["src/cache.c"].replace(/#include.*/, "") + C["src/main.c"] };
  const { text } = await explained(whole, [["src/main.c", "512", "128"]], { compiler: COMPILERS.get(C) });
  assert.equal(text, "#define SLOTS 128");
});

Deno.test("a macro that turns code on is blamed, not that code", async () => {
  const { text } = await explained(C, [HARMLESS, ["include/sizes.h", "PARANOID 0", "PARANOID 1"]]);
  assert.equal(text, "#define PARANOID 1");
});

Deno.test("another choice of mode is blamed where it is made, not where the modes are listed", async () => {
  const { text, warnings } = await explained(C, [HARMLESS, ["src/cache.c", "= MODE_QUICK", "= MODE_EXACT"]]);
  assert.equal(text, "int mode = MODE_EXACT;");
  // The header was only searched.
  assert.match(warnings.find((warning) => warning.includes("not quoted"))!, /cache\.c (is|and 1 more)/);
  assert.doesNotMatch(warnings.join(), /sizes\.h/);
});

Deno.test("with the old sources, a declaration is blamed whatever it turned into", async () => {
  const blamed = async (old: string, text: string) =>
    (await explained(C, [HARMLESS, ["include/sizes.h", old, text]], { keepsOld: true })).text;
  assert.equal(await blamed("short", "char"), "typedef unsigned char slot_t;");
  assert.equal(await blamed("20", "900"), "enum { FIRST = 1, ROUNDS = 900 };");
});

Deno.test("with the old sources, the old text of a declaration or of a line is quoted", async () => {
  const report = async (...edit: Edit) => (await explained(C, [HARMLESS, edit], { keepsOld: true })).report;
  assert.match(await report("include/sizes.h", " 512", "\t128"), /“#define SLOTS 128” \(was “#define SLOTS 512”\)/);
  const hit = "  if (cache[slot].key == key) return cache[slot].value;\n";
  assert.match(await report("src/cache.c", hit, ""), /\(removed above: “if \(cache\[slot\]\.key == key\) return/);
  assert.match(await report("src/cache.c", hit, "  (void)slot;\n"), /“\(void\)slot;” \(was “if \(cache/);
});

Deno.test("of an edit's new calls, one that was never made is not named", async () => {
  const trace = '  if (getenv("NO_SUCH_VARIABLE"))\n    puts("refining");\n';
  const edits: Edit[] = [
    ["src/cache.c", "#include", "#include <stdio.h>\n#include <stdlib.h>\n#include"],
    ["src/cache.c", "int refine(int n) {\n", `$&${trace}`],
  ];
  const { findings } = await explained(C, edits);
  assert.deepEqual(findings[0].evidence.culprit!.newCalls, ["getenv"]);
});

Deno.test("a field of a variable's initialiser is blamed, though only the variable's address is in the code", async () => {
  const { text } = await explained(C, [HARMLESS, ["src/main.c", ".passes = 2", ".passes = 900"]]);
  assert.equal(text, ".passes = 900,");
});

Deno.test("a function that now returns a copy is blamed at its head", async () => {
  const { text } = await explained(CPP, [["src/main.cpp", "const Row& row(", "Row row("]]);
  assert.equal(text, "__attribute__((noipa)) Row row(int at) {");
});

Deno.test("another container is blamed at the alias that a member's type comes from", async () => {
  const { text } = await explained(CPP, [["include/index.h", "std::unordered_map", "std::map"]]);
  assert.equal(text, "using Counts = std::map<int, int>;");
});

Deno.test("other compiler options are named, and no line is blamed for them", async () => {
  const { findings } = await explained(C, [HARMLESS], { options: "-O0 -Wall -gdwarf-4" });
  assert.deepEqual(findings.flatMap(({ culprit }) => culprit ?? []), []);
  assert.equal(findings[0].evidence.noCulprit, "The builds were compiled differently: only the new one has -O0.");
});

Deno.test("more input is not blamed on a number that changed beside it", async () => {
  const { findings } = await explained(C, [["src/cache.c", "% 200", "% 250"]], { args: "a b" });
  assert.deepEqual(findings.flatMap(({ culprit }) => culprit ?? []), []);
});

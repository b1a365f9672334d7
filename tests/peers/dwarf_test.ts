import assert from "node:assert/strict";
import { openDebugInfo } from "../../lib/dwarf/debug_info.ts";
import { ElfFile } from "../../lib/elf/elf_file.ts";
import { llvm } from "../support/peers.ts";
import { mustRun, scratch } from "../support/process.ts";
import { compareWithSymbolizer, instructionAddresses } from "../support/symbolizer.ts";

async function assertAgrees(binary: string) {
  const debugInfo = openDebugInfo(new ElfFile(Deno.readFileSync(binary), binary));
  const { differences, inlined } = await compareWithSymbolizer(binary, debugInfo, await instructionAddresses(binary));
  assert(inlined > 200, `only ${inlined} instructions are inlined`);
  assert.deepEqual(differences.slice(0, 3), []);
  assert.deepEqual(debugInfo.warnings, []);
}

const PROGRAM = `
#include <algorithm>
#include <map>
#include <string>
#include <vector>
int main(int count, char **arguments) {
  std::map<std::string, int> counts;
  for (int i = 0; i < count; i++) counts[arguments[i]]++;
  std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
  std::sort(ranked.begin(), ranked.end(), [](auto &a, auto &b) { return a.second > b.second; });
  return ranked.front().second;
}`;

const BUILDS = [
  ["g++", "-gdwarf-4"],
  ["g++", "-gdwarf-5", "-flto", "-gz=zlib"],
  ["clang++", "-gdwarf-4", "-gsplit-dwarf"],
  ["clang++", "-gdwarf-5", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--gc-sections,--compress-debug-sections=zstd"],
];

for (const [compiler, ...flags] of BUILDS) {
  Deno.test(`every instruction from ${compiler} ${flags.join(" ")} has llvm-symbolizer's frames`, async () => {
    using folder = scratch();
    const program = compiler === "g++" ? compiler : llvm(compiler);
    await mustRun([program, "-O2", ...flags, folder.file("words.cpp", PROGRAM), "-o", "words"], { cwd: folder.path });
    await assertAgrees(folder.file("words"));
  });
}

Deno.test("every instruction from rustc has llvm-symbolizer's frames", async () => {
  using folder = scratch();
  const source = `fn main() { println!("{:?}", std::env::args().collect::<std::collections::BTreeSet<_>>()); }`;
  await mustRun(["rustc", "-O", "-g", "-Cprefer-dynamic", folder.file("names.rs", source), "-o", folder.file("names")]);
  await assertAgrees(folder.file("names"));
});

import { corpus, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";
import { demanglingAgreement, linesOf, mangledSymbols } from "../support/symbols.ts";
import { describe, measure, race, scaling } from "./measure.ts";

type Scratch = ReturnType<typeof scratch>;

export async function bench() {
  using folder = scratch();
  const profiles = await corpus("profiles");
  const lists = [`${profiles}/old.symbols`, `${profiles}/new.symbols`];
  const rules = `${profiles}/remap.txt`;
  const reference = await mapping([llvm("llvm-cxxmap")], lists, rules);
  await demangling(folder);

  const ours = await mapping([...HOTLENS, "cxxmap"], lists, rules);
  const missed = reference.entries().filter(([before, after]) => ours.get(before) !== after).toArray().length;
  console.log(
    `cxxmap: ${missed} of llvm-cxxmap's ${reference.size} lines missing or contradicted, ${
      ours.size - reference.size
    } added`,
  );
  await race("cxxmap", [...HOTLENS, "cxxmap", ...lists, "-r", rules], [llvm("llvm-cxxmap"), ...lists, "-r", rules]);

  await proposals(folder, lists, reference);
  await readers(folder, lists, rules);
}

async function mapping(command: string[], lists: string[], rules: string) {
  const { stdout } = await mustRun([...command, ...lists, "-r", rules]);
  return new Map(linesOf(stdout).map((line) => line.split(" ") as [string, string]));
}

async function demangling(folder: Scratch) {
  const library = (await mustRun(["g++", "-print-file-name=libstdc++.so"])).stdout.trim();
  const symbols = [...await mangledSymbols(`${await corpus("llvm")}/b`), ...await mangledSymbols(library, "-D")];
  const { onlyOurs, different } = await demanglingAgreement(symbols);
  const equal = (100 * (1 - (onlyOurs.length + different.length) / symbols.length)).toFixed(3);
  console.log(
    `demangle: ${equal}% of ${symbols.length} equal; ${onlyOurs.length} demangled only by hotlens, ${different.length} differ otherwise`,
  );
  await race("demangle", [...HOTLENS, "demangle"], [llvm("llvm-cxxfilt")], {
    stdinFile: folder.file("symbols", symbols.join("\n")),
  });
}

async function proposals(folder: Scratch, lists: string[], reference: Map<string, string>) {
  const cost = await measure([...HOTLENS, "cxxmap", ...lists, "--propose", "-o", folder.file("proposed")], {
    repeats: 1,
  });
  const rules = linesOf(Deno.readTextFileSync(folder.file("proposed"))).filter((line) => /^\w/.test(line));
  const found = await mapping([llvm("llvm-cxxmap")], lists, folder.file("first", rules.slice(0, 100).join("\n")));
  const known = [...reference].filter(([before, after]) => before !== after);
  const recovered = known.filter(([before, after]) => found.get(before) === after).length;
  const contradicted = [...reference].filter(([before, after]) => (found.get(before) ?? after) !== after).length;
  console.log(`cxxmap --propose: ${rules.length} rules in ${describe(cost)}`);
  console.log(
    `  the first 100 recover ${recovered} of ${known.length} known renames, and contradict ${contradicted} lines`,
  );
}

async function readers(folder: Scratch, lists: string[], rules: string) {
  const cxxmap = (...args: string[]) => [...HOTLENS, "cxxmap", ...args];
  const symbols = linesOf(Deno.readTextFileSync(lists[1]));
  const empty = folder.file("empty", "main\n");
  const file = (name: string, count: number, line: (i: number) => string) =>
    folder.file(`${name}${count}`, Array.from({ length: count }, (_, i) => line(i)).join("\n"));
  const list = (count: number) =>
    file("list", count, (i) => `${symbols[i % symbols.length]}.${Math.floor(i / symbols.length)}`);
  const job = (name: string, count: number, command: (count: number) => string[]) =>
    scaling(name, command(count), command(count * 10));
  await job("lists of symbols", symbols.length, (count) => cxxmap(list(count), list(count), "-r", rules));
  await job(
    "rule files",
    10_000,
    (count) => cxxmap(empty, empty, "-r", file("rules", count, (i) => `name 7a${1e5 + i} 7b${1e5 + i}`)),
  );
  await job("tables of renames", symbols.length, (count) => [
    ...[...HOTLENS, "profdata", "merge", "--sample", "--text", folder.file("profile", "main:1:1\n 1: 1\n")],
    ...["-r", file("renames", count, (i) => `${symbols[i % symbols.length]}.${i} f${i}`)],
  ]);
}

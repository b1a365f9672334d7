import { llvm } from "./peers.ts";
import { HOTLENS, mustRun } from "./process.ts";

export const linesOf = (text: string) => text.trimEnd().split("\n");

/** The C++ symbols of a file, by llvm-nm. */
export async function mangledSymbols(file: string, ...flags: string[]) {
  const names = linesOf((await mustRun([llvm("llvm-nm"), "-j", ...flags, file])).stdout);
  return [...new Set(names.filter((name) => name.startsWith("_Z")).map((name) => name.split("@")[0]))];
}

/** The symbols on which `hotlens demangle` and llvm-cxxfilt differ: those that only hotlens demangles, and the rest. */
export async function demanglingAgreement(symbols: string[]) {
  const demangled = async (command: string[]) =>
    linesOf((await mustRun(command, { stdin: symbols.join("\n") })).stdout);
  const ours = await demangled([...HOTLENS, "demangle"]);
  const theirs = await demangled([llvm("llvm-cxxfilt")]);
  return {
    onlyOurs: symbols.filter((symbol, i) => ours[i] !== theirs[i] && theirs[i] === symbol),
    different: symbols.filter((symbol, i) => ours[i] !== theirs[i] && theirs[i] !== symbol),
  };
}

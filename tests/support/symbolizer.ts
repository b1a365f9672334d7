/** Compares our source positions with llvm-symbolizer's. */
import { posix } from "node:path";
import type { DebugInfo, SourceFrame } from "../../lib/dwarf/debug_info.ts";
import { llvm } from "./peers.ts";
import { mustRun } from "./process.ts";

interface PeerFrame {
  FunctionName: string;
  FileName: string;
  Line: number;
  Column: number;
  StartFileName: string;
  StartLine: number;
}

export function addressList(addresses: readonly number[]) {
  return addresses.map((address) => `0x${address.toString(16)}\n`).join("");
}

/** The addresses at which the file, line, column, inlined function or its declaration differs at any level. */
export async function compareWithSymbolizer(binary: string, debugInfo: DebugInfo, addresses: readonly number[]) {
  const differences: string[] = [];
  let placed = 0;
  let inlined = 0;
  // In batches, which keeps the peer's output below the longest string.
  for (let start = 0; start < addresses.length; start += 100_000) {
    const batch = addresses.slice(start, start + 100_000);
    const command = [llvm("llvm-symbolizer"), `--obj=${binary}`, "--output-style=JSON", "--no-demangle"];
    const { stdout } = await mustRun([...command, "--no-debuginfod"], { stdin: addressList(batch) });
    stdout.trimEnd().split("\n").forEach((json, i) => {
      const ours = debugInfo.frames(batch[i]);
      let theirs: PeerFrame[] = JSON.parse(json).Symbol;
      // Where DWARF says nothing, the peer still answers from the symbol table.
      if (theirs.length === 1 && theirs[0].Line === 0 && theirs[0].StartLine === 0 && ours.length === 0) theirs = [];
      if (ours.length > 0) placed++;
      if (ours.length > 1) inlined++;
      if (ours.length === theirs.length && ours.every((frame, n) => agree(frame, theirs[n], n === ours.length - 1))) {
        return;
      }
      differences.push(`0x${batch[i].toString(16)}: ${JSON.stringify(ours)}\n  peer: ${JSON.stringify(theirs)}`);
    });
  }
  return { differences, placed, inlined };
}

function agree(ours: SourceFrame, theirs: PeerFrame, outermost: boolean) {
  const path = (name: string) => name && posix.normalize(name);
  const { symbol, name = "", file = "", line = 0 } = ours.function ?? {};
  // The peer names the outermost frame by the symbol table.
  const sameName = outermost || (symbol ?? name) === theirs.FunctionName;
  // Without a line, it takes the file from the symbol table too.
  const sameFile = ours.file === path(theirs.FileName) || (outermost && ours.file === "" && theirs.Line === 0);
  // It gives no declaration's file where that lies in another unit or is an implicit constant.
  // Nor does it look for the place of GCC's lambdas in their types.
  const isLambda = name === "operator()" && theirs.StartLine === 0;
  const sameDeclaration = (isLambda || line === theirs.StartLine) &&
    (!theirs.StartFileName || file === path(theirs.StartFileName));
  return sameName && sameFile && ours.line === theirs.Line && ours.column === theirs.Column && sameDeclaration;
}

/** The address of every instruction, by llvm-objdump. */
export async function instructionAddresses(binary: string) {
  const script = `"$0" -d --no-show-raw-insn "$1" | sed -n 's/^ *\\([0-9a-f]*\\): .*/\\1/p'`;
  const { stdout } = await mustRun(["sh", "-c", script, llvm("llvm-objdump"), binary]);
  return stdout.split("\n").filter((digits) => digits).map((digits) => parseInt(digits, 16));
}

import { llvm } from "./peers.ts";
import { mustRun } from "./process.ts";

export interface BoltBlock {
  count: number;
  /** In the function. The block that BOLT invents for a conditional tail call has none, nor has an empty one. */
  offset: number | undefined;
  /** Its instructions, as BOLT scores it. */
  length: number;
}

function parseBlock(text: string): BoltBlock {
  const length = text.match(/^ {4}[\da-f]{8}: \t[^!]/gm)?.length ?? 0;
  return {
    count: Number(/Exec Count : (\d+)/.exec(text)?.[1] ?? 0),
    offset: text.startsWith(".LTC") || length === 0 ? undefined : Number(/Input offset: (\w+)/.exec(text)![1]),
    length,
  };
}

/** The functions as `llvm-bolt --strict --print-cfg` shows them. */
export async function boltFunctions(binary: string, profile: string) {
  // Only with --enable-bat does it print where blocks are in the input, and not where they would be in its output.
  const flags = ["--strict", "--enable-bat", "--print-cfg", "--no-threads", "-o", "/dev/null"];
  const { stdout } = await mustRun([llvm("llvm-bolt"), binary, "--data", profile, ...flags]);
  return stdout.split(/^Binary Function "/m).slice(1).map((text) => {
    const blocks = text.split(/^End of Function/m)[0].split(/^(?=\S+ \(\d+ instructions)/m).slice(1).map(parseBlock);
    return {
      name: text.slice(0, text.indexOf('"')),
      address: Number(/Address +: (0x\w+)/.exec(text)![1]),
      blocks,
      score: blocks.reduce((sum, { count, length }) => sum + count * length, 0),
    };
  });
}

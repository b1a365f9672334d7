import { llvm } from "./peers.ts";
import { mustRun } from "./process.ts";

export interface BoltBlock {
  count: number;
  /** Offsets in the function, with the text. The jump that BOLT invents for a conditional tail call is left out. */
  instructions: { offset: number; text: string }[];
  /** As BOLT scores it. */
  length: number;
  isReachable: boolean;
}

/** The functions as `llvm-bolt --strict --print-cfg` shows them. */
export async function boltFunctions(binary: string, profile: string, flags: string[] = []) {
  const command = [
    llvm("llvm-bolt"),
    binary,
    "--data",
    profile,
    "--strict",
    "--print-cfg",
    "--no-threads",
    "-o",
    "/dev/null",
  ];
  const { stdout } = await mustRun([...command, ...flags]);
  return stdout.split(/^Binary Function "/m).slice(1).map((text) => {
    const blocks = text.split(/^End of Function/m)[0].split(/^\S+ \(\d+ instructions.*$/m).slice(1).map(
      (body): BoltBlock => {
        const lines = Array.from(
          body.matchAll(/^ {4}([\da-f]{8}): \t([^!].*)$/gm),
          ([, offset, text]) => ({ offset: parseInt(offset, 16), text }),
        );
        return {
          count: Number(/Exec Count : (\d+)/.exec(body)?.[1] ?? 0),
          instructions: lines,
          length: lines.length,
          isReachable: /Entry Point|Predecessors:|Landing Pad\n/.test(body),
        };
      },
    );
    return {
      name: text.slice(0, text.indexOf('"')),
      address: Number(/Address +: (0x\w+)/.exec(text)![1]),
      blocks,
      score: blocks.reduce((sum, { count, length }) => sum + count * length, 0),
    };
  });
}

/** Writes recordings of the builds in tests/fixtures/culprits, from stacks that are given as pieces of source text. */
import type { BinaryFunction } from "../../lib/binary/binary_function.ts";
import { type Binary, diff, loadBinary, loadRun } from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { fixture } from "../support/process.ts";

/**
 * Samples by stack. A stack is its frames from the leaf outwards, with ` < ` between them. A frame is a function of the
 * library, or a piece of the text of a line. `~name` is a function that left the stack with a tail call.
 */
export type Samples = Record<string, number>;

export const PERIOD = 1000;
const PROGRAM = 0x5500_0000_0000;
const LIBRARY = 0x7f00_0000_0000;
const PERF_CONTEXT_USER = 2n ** 64n - 512n;
/** Added to each stack's samples in each repeat. */
const JITTER = [0, 1, -1, 2, -2];
const built = (name: string) => fixture(`culprits/built/${name}`);
const library = await loadBinary(built("libtext.so"));

export function lineOf(build: string, text: string): number {
  const line = Deno.readTextFileSync(built(`${build}.cpp`)).split("\n").findIndex((own) => own.includes(text)) + 1;
  if (line === 0) throw new Error(`${build} has no ${text}`);
  return line;
}

export async function shopDiff(before: Samples, build: string, after: Samples, { hasChains = true } = {}) {
  return diff(await shopRun("base", before, hasChains), await shopRun(build, after, hasChains));
}

/** With `sourceFolder`, the build's source is put there. */
export async function shopRun(
  build: string,
  samples: Samples,
  hasChains: boolean,
  { isFound = true, sourceFolder }: { isFound?: boolean; sourceFolder?: string } = {},
) {
  if (sourceFolder) Deno.copyFileSync(built(`${build}.cpp`), `${sourceFolder}/shop.cpp`);
  const binary = await loadBinary(built(build));
  const chains = Object.keys(samples).map((stack) => chainOf(binary, build, stack));
  const repeats = JITTER.map((_, repeat) => {
    const recording = new RecordingBuilder(["cpu-clock"]);
    recording.hasChains = hasChains;
    recording.mmap("/shop/shop", PROGRAM, 0x1000, 0, { buildId: binary.buildId! });
    recording.mmap("/shop/libtext.so", LIBRARY, 0x1000, 0, { buildId: library.buildId! });
    Object.values(samples).forEach((count, i) => {
      const sample = { ip: chains[i][0], chain: [PERF_CONTEXT_USER, ...chains[i]], period: PERIOD };
      recording.sample(sample, count + JITTER[(repeat + i) % JITTER.length]);
    });
    return recording.bytes();
  });
  const options = { symfs: built("libtext.so"), sourceFolder };
  return await (isFound ? loadRun(binary, repeats, options) : loadRun(repeats, options));
}

function chainOf(binary: Binary, build: string, stack: string): number[] {
  let callee: string | undefined;
  return stack.split(" < ").flatMap((frame) => {
    if (frame.startsWith("~")) {
      callee = binary.function(frame.slice(1)).symbol;
      return [];
    }
    if (/^text_\w+$/.test(frame)) return LIBRARY + library.function(callee = frame).start;
    const line = lineOf(build, frame);
    const fits = (fn: BinaryFunction, i: number) =>
      binary.debugInfo.frames(fn.code.address(i)).some((own) => own.line === line && own.file.endsWith("shop.cpp")) &&
      (callee ? fn.calleeAt(i)?.symbol.replace("@PLT", "") === callee : !fn.code.isCall(i));
    for (const fn of binary.all) {
      for (let i = 0; i < fn.code.length; i++) {
        if (!fits(fn, i)) continue;
        const address = PROGRAM + fn.code.address(i) + (callee ? fn.code.size(i) : 0);
        callee = fn.symbol;
        return address;
      }
    }
    throw new Error(`${build} has no instruction for ${frame} in ${stack}`);
  });
}

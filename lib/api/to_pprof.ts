import { HotlensError } from "../io/error.ts";
import { costsOf, Run } from "./run.ts";

/**
 * A run in pprof's format, gzipped, for `pprof` and the viewers that read it. Each instruction that has cost is a
 * location, with its inlined calls and source lines where the binary has debug information, and each stack a sample.
 * The format holds whole numbers, so the averages of repeats are rounded, in a way that keeps the total.
 *
 * @example
 * ```ts
 * import { loadRun, toPprof } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * await Deno.writeFile(`${await Deno.makeTempDir()}/v1.pb.gz`, await toPprof(run));
 * ```
 */
export async function toPprof(run: Run): Promise<Uint8Array> {
  if (!(run instanceof Run)) throw new HotlensError("toPprof takes one run, from `await loadRun(recording)`");
  return await (await import("../convert/pprof.ts")).encodePprof(costsOf(run));
}

import type * as pprof from "npm:pprof-format@2.4.0";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFrame } from "../dwarf/source_frame.ts";
import { PF_X, PT_LOAD } from "../elf/elf_file.ts";
import { HotlensError } from "../io/error.ts";
import { Run } from "../run/run.ts";
import { demangle } from "../symbols/demangle.ts";

/**
 * A run in pprof's format, gzipped, for `pprof` and the viewers that read it. Each instruction that has cost is a
 * location, with its inlined calls and source lines where the binary has debug information; there are no call stacks.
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
  if (!(run instanceof Run)) throw new HotlensError("toPprof takes one run, from `await loadRun(binary, profile)`");
  const [format, { gzip }] = await Promise.all([import("npm:pprof-format@2.4.0"), import("../io/compression.ts")]);
  const builder = new PprofBuilder(run, new format.StringTable());
  for (const fn of run.costs.hot) {
    fn.forEachExecuted((index, cost, samples) => builder.addInstruction(fn.function, index, cost, samples));
  }
  for (const { name, cost, samples } of run.costs.unplaced) builder.addUnplaced(name, cost, samples);
  return gzip(new format.Profile(builder.finish()).encode());
}

/** Everything in the binary belongs to this mapping, whose addresses are the link-time ones. */
const BINARY_MAPPING = 1;

class PprofBuilder {
  readonly #run: Run;
  readonly #strings: pprof.StringTable;
  /** The names of a sample's values. Where samples are weighed, their number comes first. */
  readonly #measures: string[];
  /** For each of the values, what rounding has left over so far. */
  readonly #remainders = [0, 0];
  readonly #functions = new Map<string, pprof.FunctionInput & { id: number }>();
  readonly #locations: pprof.LocationInput[] = [];
  readonly #samples: pprof.SampleInput[] = [];
  #hasLines = false;

  constructor(run: Run, strings: pprof.StringTable) {
    this.#run = run;
    this.#strings = strings;
    this.#measures = run.mode === "samples" && run.unit !== "samples" ? ["samples", run.unit] : [run.unit];
  }

  addInstruction(fn: BinaryFunction, index: number, cost: number, samples: number): void {
    const { binary } = this.#run;
    const address = fn.code.address(index);
    const frames = binary.debugInfo.frames(address);
    const line = frames.slice(0, -1).map((frame) => ({ functionId: this.#inlined(frame), line: frame.line }));
    line.push({
      functionId: this.#functionId(fn.name, fn.symbol, frames.at(-1)?.file),
      line: frames.at(-1)?.line ?? 0,
    });
    this.#hasLines ||= frames.length > 0;
    this.#add({ mappingId: BINARY_MAPPING, address: binary.elf.base + BigInt(address), line }, cost, samples);
  }

  addUnplaced(name: string, cost: number, samples: number): void {
    this.#add({ line: [{ functionId: this.#functionId(name, name) }] }, cost, samples);
  }

  finish(): pprof.ProfileInput {
    const { binary: { elf, file, buildId } } = this.#run;
    const hasLines = this.#hasLines;
    const code = elf.segments.filter(({ type, flags }) => type === PT_LOAD && flags & PF_X);
    const first = code.at(0);
    const last = code.at(-1);
    const sampleType = this.#measures.map((measure) =>
      measure === "nanoseconds"
        ? { type: this.#string("cpu"), unit: this.#string(measure) }
        : { type: this.#string(measure), unit: this.#string("count") }
    );
    const mapping = {
      id: BINARY_MAPPING,
      memoryStart: elf.base + BigInt(first?.address ?? 0),
      memoryLimit: elf.base + BigInt(last ? last.address + last.memorySize : 0),
      fileOffset: first?.offset ?? 0,
      filename: this.#string(file),
      buildId: this.#string(buildId ?? ""),
      hasFunctions: true,
      hasFilenames: hasLines,
      hasLineNumbers: hasLines,
      hasInlineFrames: hasLines,
    };
    return {
      sampleType,
      sample: this.#samples,
      mapping: [mapping],
      location: this.#locations,
      function: [...this.#functions.values()],
      stringTable: this.#strings,
    };
  }

  #add(location: pprof.LocationInput, cost: number, samples: number): void {
    const id = this.#locations.length + 1;
    const value = (this.#measures.length > 1 ? [samples, cost] : [cost]).map((exact, i) => {
      const rounded = Math.max(0, Math.round(exact + this.#remainders[i]));
      this.#remainders[i] += exact - rounded;
      return BigInt(rounded);
    });
    this.#locations.push({ id, ...location });
    this.#samples.push({ locationId: [id], value });
  }

  #inlined({ function: source, file }: SourceFrame): number {
    if (source?.symbol) return this.#functionId(undefined, source.symbol, file);
    const name = source ? source.scope + source.name : "[inlined]";
    return this.#functionId(name, name, file);
  }

  /** pprof keeps the file with the function, so a function with lines in two files is listed twice. */
  #functionId(name: string | undefined, symbol: string, file = ""): number {
    return this.#functions.getOrInsertComputed(`${symbol}\0${file}`, () => ({
      id: this.#functions.size + 1,
      name: this.#string(name ?? demangle(symbol)),
      systemName: this.#string(symbol),
      filename: this.#string(file),
    })).id;
  }

  /** Strings in a protocol buffer must be valid UTF-8. */
  #string(text: string): number {
    return this.#strings.dedup(text.toWellFormed());
  }
}

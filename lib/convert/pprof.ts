import * as pprof from "npm:pprof-format@2.4.0";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFrame } from "../dwarf/source_frame.ts";
import { gzip } from "../io/compression.ts";
import { codeSegments } from "../module/addresses.ts";
import { hasCode, type Module, type NamedFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import { demangle } from "../symbols/demangle.ts";

/** Gzipped. Each module is a mapping, whose addresses are the link-time ones. */
export function encodePprof(costs: Costs): Uint8Array {
  const builder = new PprofBuilder(costs);
  for (const fn of costs.functions) {
    if (!hasCode(fn)) builder.addNamed(fn);
    else costs.of(fn).forEachExecuted((index, cost, samples) => builder.addInstruction(fn, index, cost, samples));
  }
  return gzip(new pprof.Profile(builder.finish()).encode());
}

class PprofBuilder {
  readonly #costs: Costs;
  readonly #strings = new pprof.StringTable();
  /** The names of a sample's values. Where samples are weighed, their number comes first. */
  readonly #measures: string[];
  /** For each of the values, what rounding has left over so far. */
  readonly #remainders = [0, 0];
  readonly #functions = new Map<string, pprof.FunctionInput & { id: number }>();
  readonly #locations: pprof.LocationInput[] = [];
  readonly #samples: pprof.SampleInput[] = [];
  readonly #withLines = new Set<Module>();

  constructor(costs: Costs) {
    this.#costs = costs;
    this.#measures = costs.isSamples && costs.unit !== "samples" ? ["samples", costs.unit] : [costs.unit];
  }

  addInstruction(fn: BinaryFunction, index: number, cost: number, samples: number): void {
    const { binary } = fn;
    const own = this.#costs.moduleOf(fn);
    const address = fn.code.address(index);
    const frames = this.#costs.source.framesAt(fn, address);
    const line = frames.slice(0, -1).map((frame) => ({ functionId: this.#inlined(frame), line: frame.line }));
    line.push({
      functionId: this.#functionId(fn.name, fn.symbol, frames.at(-1)?.file),
      line: frames.at(-1)?.line ?? 0,
    });
    if (frames.length > 0) this.#withLines.add(own.module);
    const mappingId = this.#costs.modules.indexOf(own) + 1;
    this.#add({ mappingId, address: binary.image.elf.base + BigInt(address), line }, cost, samples);
  }

  addNamed(fn: NamedFunction): void {
    const costs = this.#costs;
    const mappingId = costs.modules.indexOf(costs.moduleOf(fn)) + 1;
    this.#add(
      { mappingId, line: [{ functionId: this.#functionId(fn.name, fn.symbol ?? fn.name) }] },
      costs.cost(fn),
      costs.samples(fn),
    );
  }

  finish(): pprof.ProfileInput {
    const sampleType = this.#measures.map((measure) =>
      measure === "nanoseconds"
        ? { type: this.#string("cpu"), unit: this.#string(measure) }
        : { type: this.#string(measure), unit: this.#string("count") }
    );
    return {
      sampleType,
      sample: this.#samples,
      mapping: this.#costs.modules.map(({ module }, index) => this.#mapping(module, index + 1)),
      location: this.#locations,
      function: [...this.#functions.values()],
      stringTable: this.#strings,
    };
  }

  #mapping(module: Module, id: number): pprof.MappingInput {
    const { binary, path, buildId } = module;
    const hasLines = this.#withLines.has(module);
    const base = binary?.elf.base ?? 0n;
    const code = binary ? codeSegments(binary.elf) : [];
    const last = code.at(-1);
    return {
      id,
      memoryStart: base + BigInt(code.at(0)?.address ?? 0),
      memoryLimit: base + BigInt(last ? last.address + last.memorySize : 0),
      fileOffset: code.at(0)?.offset ?? 0,
      filename: this.#string(path),
      buildId: this.#string(buildId ?? ""),
      hasFunctions: true,
      hasFilenames: hasLines,
      hasLineNumbers: hasLines,
      hasInlineFrames: hasLines,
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

import * as pprof from "../io/pprof_format.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFrame } from "../dwarf/source_frame.ts";
import { gzip } from "../io/compression.ts";
import { codeSegments } from "../module/addresses.ts";
import { hasCode, type Module, type ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import { forEachStack, NO_INSTRUCTION, type StackFrame } from "../run/stacks.ts";
import { demangle } from "../symbols/demangle.ts";
import { Rounder } from "./rounder.ts";

/** Gzipped. Each module is a mapping, whose addresses are the link-time ones. */
export function encodePprof(costs: Costs): Uint8Array {
  const builder = new PprofBuilder(costs);
  forEachStack(costs, (stack, cost, samples) => builder.add(stack, cost, samples));
  for (const fn of costs.hasStacks ? [] : costs.functions) {
    const { module } = costs.moduleOf(fn);
    const add = (instruction: number, cost: number, samples: number) =>
      builder.add([{ module, fn, instruction }], cost, samples);
    if (hasCode(fn)) costs.of(fn).forEachExecuted(add);
    else add(NO_INSTRUCTION, costs.cost(fn), costs.samples(fn));
  }
  return gzip(new pprof.Profile(builder.finish()).encode());
}

class PprofBuilder {
  readonly #costs: Costs;
  readonly #strings = new pprof.StringTable();
  /** The names of a sample's values. Where samples are weighed, their number comes first. */
  readonly #measures: string[];
  /** For each of the values. */
  readonly #rounders = [new Rounder(), new Rounder()];
  readonly #locationIds = new Map<ModuleFunction, Map<number, number>>();
  readonly #functions = new Map<string, pprof.FunctionInput & { id: number }>();
  readonly #locations: pprof.LocationInput[] = [];
  readonly #samples: pprof.SampleInput[] = [];
  readonly #withLines = new Set<Module>();

  constructor(costs: Costs) {
    this.#costs = costs;
    this.#measures = costs.isSamples && costs.unit !== "samples" ? ["samples", costs.unit] : [costs.unit];
  }

  /** `stack` has the leaf first. */
  add(stack: readonly StackFrame[], cost: number, samples: number): void {
    const value = (this.#measures.length > 1 ? [samples, cost] : [cost])
      .map((exact, i) => BigInt(this.#rounders[i].round(exact)));
    this.#samples.push({ locationId: stack.map((frame) => this.#locationId(frame)), value });
  }

  finish(): pprof.ProfileInput {
    const sampleType = this.#measures.map((measure) =>
      measure === "nanoseconds"
        ? { type: this.#string("cpu"), unit: this.#string(measure) }
        : { type: this.#string(measure), unit: this.#string(measure === "bytes" ? measure : "count") }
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

  #locationId({ module, fn, instruction }: StackFrame): number {
    return this.#locationIds.getOrInsertComputed(fn, () => new Map()).getOrInsertComputed(instruction, () => {
      const mappingId = this.#costs.modules.indexOf(this.#costs.moduleOf(fn)) + 1;
      const place = hasCode(fn) && instruction !== NO_INSTRUCTION
        ? this.#placeOf(module, fn, instruction)
        : { line: [{ functionId: this.#functionId(fn.name, fn.symbol ?? fn.name) }] };
      return this.#locations.push({ id: this.#locations.length + 1, mappingId, ...place });
    });
  }

  #placeOf(module: Module, fn: BinaryFunction, index: number): pprof.LocationInput {
    const address = fn.code.address(index);
    const frames = this.#costs.source.framesAt(fn, address);
    const line = frames.slice(0, -1).map((frame) => ({ functionId: this.#inlined(frame), line: frame.line }));
    line.push({
      functionId: this.#functionId(fn.name, fn.symbol, frames.at(-1)?.file),
      line: frames.at(-1)?.line ?? 0,
    });
    if (frames.length > 0) this.#withLines.add(module);
    return { address: fn.binary.image.elf.base + BigInt(address), line };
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

import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFrame } from "../dwarf/debug_info.ts";
import { demangle } from "../symbols/demangle.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import type { Costs } from "./costs.ts";
import { type SourceMap, sourceMapOf, type WrittenFunction } from "./source_map.ts";

/** The cost of some instructions that have the same frames. One line's cost may come in many such parts. */
export interface SourcePart {
  /** The function of the binary that holds the instructions. */
  readonly host: BinaryFunction;
  /** Innermost first; empty without debug information. */
  readonly frames: readonly SourceFrame[];
  /** The function of the innermost frame, or else the host's own. */
  readonly function: WrittenFunction;
  readonly file: string;
  /** 0 when unknown, and then `file` means nothing. */
  readonly line: number;
  cost: number;
  samples: number;
}

const memos = new WeakMap<Costs, SourceCosts>();

export function sourceCostsOf(costs: Costs): SourceCosts {
  return memos.getOrInsertComputed(costs, () => new SourceCosts(costs));
}

/** A run's costs by source position. With the run's unplaced costs, the parts add up to its total. */
export class SourceCosts {
  readonly map: SourceMap;
  /** Host by host, costliest host first. */
  readonly parts: SourcePart[] = [];
  readonly #outOfLine = new Map<WrittenFunction, BinaryFunction>();

  /** With `hosts`, only those functions are read. */
  constructor(costs: Costs, hosts = costs.hot) {
    const map = this.map = sourceMapOf(costs);
    const { debugInfo } = costs.binary;
    for (const run of hosts) {
      const host = run.function;
      const { code } = host;
      let part: SourcePart | undefined;
      run.forEachExecuted((index, cost, samples) => {
        if (cost === 0) return;
        const frames = debugInfo.frames(code.address(index));
        if (frames !== part?.frames) {
          const { file = "", line = 0, function: source } = frames.at(0) ?? {};
          const written = source ? map.written(source) : map.ownFunction(host);
          this.parts.push(part = { host, frames, function: written, file, line: file ? line : 0, cost: 0, samples: 0 });
        }
        part.cost += cost;
        part.samples += samples;
      });
      const own = map.ownFunction(host);
      if (!own.symbol && host.name.includes(own.bareName)) this.#outOfLine.getOrInsert(own, host);
    }
  }

  /** C's functions and GCC's local ones have a symbol only in the symbol table, if they have a copy of their own. */
  describe(written: WrittenFunction): { name: string; symbol: string | null } {
    const host = this.#outOfLine.get(written);
    if (!host) return { name: written.name, symbol: written.symbol ?? null };
    return { name: demangle(withoutCloneSuffix(host.symbol)), symbol: host.symbol };
  }
}

/** Sums the parts that make one row. */
export class PartSum {
  cost = 0;
  samples = 0;
  /** The cost of the parts that were inlined into another function. */
  inlined = 0;
  /** The row goes by this one's names. */
  costliest: SourcePart | undefined;

  add(part: SourcePart): void {
    this.cost += part.cost;
    this.samples += part.samples;
    if (part.frames.length > 1) this.inlined += part.cost;
    if (part.cost > (this.costliest?.cost ?? 0)) this.costliest = part;
  }
}

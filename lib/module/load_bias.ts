import type { ElfFile, Segment } from "../elf/elf_file.ts";
import { bestSymbolTable } from "../elf/symbol_table.ts";
import { lastAtMost } from "../io/search.ts";
import { PAGE_SIZE } from "../observation/places.ts";

/** The places where one binary was loaded. */
export interface Biases {
  votes: number;
  /** What to take from a recorded address to get the binary's. */
  biasAt(recorded: number): number;
}

/** Works out where a binary was loaded from the symbols that script text names, for text without mmap lines. */
export class BiasFinder {
  /** Loading keeps an address's place in its page, so only the functions that share it can be meant. */
  readonly #byPageOffset = new Map<number, { address: number; name: string }[]>();
  readonly #code: { start: number; end: number };

  constructor(elf: ElfFile, code: readonly Segment[]) {
    this.#code = {
      start: Math.min(...code.map(({ address }) => address)),
      end: Math.max(...code.map(({ address, memorySize }) => address + memorySize)),
    };
    const symbols = bestSymbolTable(elf);
    for (let index = 0; symbols && index < symbols.length; index++) {
      if (!symbols.isFunction(index)) continue;
      const address = symbols.address(index);
      const functions = this.#byPageOffset.get(address % PAGE_SIZE) ?? [];
      functions.push({ address, name: symbols.name(index) });
      this.#byPageOffset.set(address % PAGE_SIZE, functions);
    }
  }

  /**
   * Each symbol votes for the distances at which the binary has a function of its name. Gives the winners, and how many
   * of the symbols agree with them. There are several after an exec, or if the text does not tell processes apart.
   */
  find(symbols: ReadonlyMap<number, string>): Biases | undefined {
    const starts = Float64Array.from(symbols.keys()).sort();
    const { start, end } = this.#code;
    const countBelow = (address: number) => lastAtMost(starts.length, (index) => starts[index], address - 1) + 1;
    const biases: number[] = [];
    let agreeing = 0;
    for (const [bias, votes] of [...this.#votes(symbols)].sort((a, b) => b[1] - a[1])) {
      // Most files have an `_init`, and at the start of a page, so a runner-up needs its neighbours' votes too.
      if (biases.length > 0 && votes * 2 <= countBelow(end + bias) - countBelow(start + bias)) continue;
      if (biases.some((other) => Math.abs(other - bias) < end - start)) continue;
      biases.push(bias);
      agreeing += votes;
    }
    if (biases.length === 0) return undefined;
    biases.sort((a, b) => a - b);
    const biasAt = (recorded: number) =>
      biases[Math.max(lastAtMost(biases.length, (i) => biases[i], recorded - start), 0)];
    return { votes: agreeing, biasAt };
  }

  #votes(symbols: ReadonlyMap<number, string>): Map<number, number> {
    const votes = new Map<number, number>();
    for (const [start, printed] of symbols) {
      const isMeant = nameTest(printed);
      const functions = this.#byPageOffset.get(start % PAGE_SIZE) ?? [];
      for (const bias of new Set(functions.filter(({ name }) => isMeant(name)).map(({ address }) => start - address))) {
        votes.set(bias, (votes.get(bias) ?? 0) + 1);
      }
    }
    return votes;
  }
}

/**
 * perf demangles names, in a way that depends on how it was built. Both C++ and Rust manglings spell the last
 * identifier of a name out after its length, which is enough to tell among the few candidates.
 */
function nameTest(printed: string): (symbol: string) => boolean {
  let depth = 0;
  let outer = "";
  for (const character of printed.replace(/\boperator\b.*/s, "")) {
    if ("<([{".includes(character)) depth++;
    else if (">)]}".includes(character)) depth--;
    else if (depth === 0) outer += character;
  }
  const identifier = outer.replace(/( const)+$|\..*/s, "").match(/\w+/g)?.at(-1);
  const mangled = identifier === undefined ? "" : identifier.length + identifier;
  return (symbol) => symbol === printed || (/^_[ZR]/.test(symbol) && symbol.includes(mangled));
}

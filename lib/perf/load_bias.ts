import type { ElfFile } from "../elf/elf_file.ts";
import { bestSymbolTable } from "../elf/symbol_table.ts";
import { PAGE_SIZE } from "./locations.ts";

/** Works out where a binary was loaded from the symbols that script text names, for text without mmap lines. */
export class BiasFinder {
  /** Loading keeps an address's place in its page, so only the functions that share it can be meant. */
  readonly #byPageOffset = new Map<number, { address: number; name: string }[]>();

  constructor(elf: ElfFile) {
    const symbols = bestSymbolTable(elf);
    for (let index = 0; symbols && index < symbols.length; index++) {
      if (!symbols.isFunction(index)) continue;
      const address = symbols.address(index), functions = this.#byPageOffset.get(address % PAGE_SIZE) ?? [];
      functions.push({ address, name: symbols.name(index) });
      this.#byPageOffset.set(address % PAGE_SIZE, functions);
    }
  }

  /**
   * Each symbol votes for the distances at which the binary has a function of its name. Gives the winner, which is what
   * to take from a recorded address, and how many of the symbols agree with it.
   */
  find(symbols: ReadonlyMap<number, string>): { bias: number; votes: number } | undefined {
    const votes = new Map<number, number>();
    for (const [start, printed] of symbols) {
      const isMeant = nameTest(printed), functions = this.#byPageOffset.get(start % PAGE_SIZE) ?? [];
      for (const bias of new Set(functions.filter(({ name }) => isMeant(name)).map(({ address }) => start - address))) {
        votes.set(bias, (votes.get(bias) ?? 0) + 1);
      }
    }
    const [best] = [...votes].sort((a, b) => b[1] - a[1]);
    return best && { bias: best[0], votes: best[1] };
  }
}

/**
 * perf demangles names, in a way that depends on how it was built. Both C++ and Rust manglings spell the last
 * identifier of a name out after its length, which is enough to tell among the few candidates.
 */
function nameTest(printed: string): (symbol: string) => boolean {
  let depth = 0, outer = "";
  for (const character of printed.replace(/\boperator\b.*/s, "")) {
    if ("<([{".includes(character)) depth++;
    else if (">)]}".includes(character)) depth--;
    else if (depth === 0) outer += character;
  }
  const identifier = outer.replace(/( const)+$|\..*/s, "").match(/\w+/g)?.at(-1);
  const mangled = identifier === undefined ? "" : identifier.length + identifier;
  return (symbol) => symbol === printed || (/^_[ZR]/.test(symbol) && symbol.includes(mangled));
}

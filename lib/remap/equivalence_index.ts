import type { Canonicalizer } from "../symbols/canonicalizer.ts";
import { Kind, type Node, NONE } from "../symbols/itanium/nodes.ts";
import { splitProfileName } from "./profile_name.ts";
import type { SymbolBytes } from "./symbol_bytes.ts";

/** How many new symbols in a row are passed over in looking for the next old one. */
const LOOKAHEAD_SYMBOLS = 16;

/** Finds the first symbol of a list that is equivalent to a given one. */
export class EquivalenceIndex {
  /** From the place of each symbol that is equivalent to an earlier one of another name, to the place of that. */
  readonly ambiguous: Map<number, number> = new Map();
  /** The C++ symbols that do not parse, and so are equivalent to nothing. */
  readonly malformed: Set<string> = new Set();
  readonly #symbols: SymbolBytes;
  readonly #canonicalizer: Canonicalizer;
  readonly #keys: Int32Array;
  /** By key, one more than the first place that has it. */
  readonly #firstPlaces: Int32Array;
  /** By key, the symbols within names such as `file;symbol`. */
  readonly #inner = new Map<Node, string>();
  /** The place after the last symbol that was found. */
  #next = 0;

  constructor(symbols: SymbolBytes, canonicalizer: Canonicalizer) {
    this.#symbols = symbols;
    this.#canonicalizer = canonicalizer;
    this.#keys = new Int32Array(symbols.length).map((_, place) => canonicalizer.key(symbols.bytes(place)));
    this.#firstPlaces = new Int32Array(canonicalizer.nodes.size);
    this.#keys.forEach((key, place) => this.#add(key, place));
  }

  /**
   * The place of the equivalent of a symbol of another list. Two versions of a program have most symbols in common and
   * in the same order, so the symbol is first looked for after the last, which saves parsing it.
   */
  equivalentOf(list: SymbolBytes, index: number): number | undefined {
    const end = Math.min(this.#next + LOOKAHEAD_SYMBOLS, this.#symbols.length);
    for (let place = this.#next; place < end; place++) {
      if (!this.#symbols.equals(place, list, index)) continue;
      this.#next = place + 1;
      return this.#placeOf(this.#keys[place]);
    }
    const place = this.#placeOf(this.#canonicalizer.key(list.bytes(index)));
    if (place !== undefined) this.#next = place + 1;
    return place;
  }

  /** The equivalent among the symbols within names. */
  innerEquivalent(symbol: string): string | undefined {
    return this.#inner.size === 0 ? undefined : this.#inner.get(this.#canonicalizer.key(symbol));
  }

  /** A symbol of the list, or failing that one within a name. */
  equivalentName(symbol: string): string | undefined {
    const key = this.#canonicalizer.key(symbol);
    const place = this.#placeOf(key);
    return place === undefined ? this.#inner.get(key) : this.#symbols.name(place);
  }

  #placeOf(key: Node): number | undefined {
    return key < this.#firstPlaces.length && this.#firstPlaces[key] > 0 ? this.#firstPlaces[key] - 1 : undefined;
  }

  #add(key: Node, place: number): void {
    const symbols = this.#symbols;
    const first = this.#placeOf(key);
    if (key === NONE) this.malformed.add(symbols.name(place));
    else if (first === undefined) this.#firstPlaces[key] = place + 1;
    else if (!symbols.equals(first, symbols, place)) this.ambiguous.set(place, first);
    if (this.#canonicalizer.nodes.kind(key) !== Kind.Function) this.#addInner(symbols.name(place));
  }

  #addInner(name: string): void {
    const symbol = splitProfileName(name)?.symbol;
    const key = symbol === undefined ? NONE : this.#canonicalizer.key(symbol);
    if (key !== NONE) this.#inner.getOrInsert(key, symbol!);
  }
}

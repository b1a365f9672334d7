import type { Binary } from "../binary/binary.ts";
import type { Fragment } from "../binary/fragments.ts";
import { STB_LOCAL } from "../elf/symbol_table.ts";
import type { AddressTranslation } from "./address_translation.ts";

/** Names places in a binary as perf2bolt does: by the fragment, with `.cold` ones under their own name. */
export class BoltNames {
  readonly binary: Binary;
  readonly #translation: AddressTranslation | undefined;
  readonly #names = new Map<Fragment, string>();
  /** The indexes of the local symbols, by name. */
  #localSymbols: Map<string, number[]> | undefined;

  /** With a translation, places are named as the binary had them that BOLT made this one from. */
  constructor(binary: Binary, translation?: AddressTranslation) {
    this.binary = binary;
    this.#translation = translation;
  }

  /** The name and the offset; `null` and 0 for an address in no function. */
  of(address: number, end: "source" | "target" = "target"): [name: string | null, offset: number] {
    const { symbols, elf } = this.binary;
    const fragment = symbols.fragmentAt(address);
    // BOLT has one name for the part of .plt that is no stub, and for all of it in a static program.
    if (!fragment || (fragment.origin === "plt" && !elf.section(".dynamic"))) {
      const section = elf.sectionAt(address);
      if (section?.name === ".plt") return ["__BOLT_PSEUDO_.plt", address - section.address];
    }
    if (!fragment) return [null, 0];
    const table = this.#translation?.get(fragment.address);
    const named = table && symbols.fragmentAt(table.parent) || fragment;
    const offset = address - fragment.address;
    return [this.#names.getOrInsertComputed(named, () => this.#name(named)), table ? table[end](offset) : offset];
  }

  /** The same for data. */
  variableAt(address: number): [name: string, offset: number] | undefined {
    const { image } = this.binary;
    const variable = image.objectAt(address);
    const table = image.symbols;
    if (!variable || !table) return undefined;
    this.#localSymbols ??= Map.groupBy(
      Array.from({ length: table.length }, (_, index) => index).filter((index) => table.binding(index) === STB_LOCAL),
      (index) => table.name(index),
    );
    const starts = (this.#localSymbols.get(variable.symbol) ?? []).map((index) => table.address(index));
    const ordinal = starts.sort((a, b) => a - b).indexOf(address - variable.offset) + 1;
    return [ordinal > 0 ? `${variable.symbol}/${ordinal}` : variable.symbol, variable.offset];
  }

  /** Of several names, BOLT takes the first in the symbol table, where the locals come first. */
  #name(fragment: Fragment): string {
    const { symbols } = this.binary;
    const local = fragment.symbols.find((symbol) =>
      symbol.address === fragment.address && symbol.binding === STB_LOCAL && !symbol.isLabel
    );
    // Namesakes are numbered by address, which BOLT has changed.
    const name = symbols.boltName(local ?? fragment.symbols[0], this.#translation !== undefined);
    if (fragment.origin !== "plt") return name;
    // That goes for the stub of a shared object's own function too.
    const target = symbols.resolve(name.slice(0, -"@PLT".length))?.fragment;
    return target && target.origin !== "plt" ? `${this.#name(target)}@PLT` : name;
  }
}

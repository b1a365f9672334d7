import type { Abbreviation } from "./abbreviations.ts";
import { DW_AT_sibling } from "./constants.ts";
import type { Entry, Unit } from "./unit.ts";

/** Steps through a unit's entries in the order of the file. A large unit has millions, so it makes no object of them. */
export class EntryWalk {
  /** Where the entry that was read last starts. */
  offset = 0;
  readonly #unit: Unit;
  readonly #bytes: Uint8Array;
  readonly #end: number;
  #position: number;

  /** Starts at the first child of an entry, if it has any. */
  constructor({ unit, end }: Entry) {
    this.#unit = unit;
    this.#bytes = unit.cursor.bytes;
    this.#end = unit.end;
    this.#position = end;
  }

  get hasMore(): boolean {
    return this.#position < this.#end;
  }

  /** Steps over one entry. Gives nothing for the zero that ends a list of children. */
  next(): Abbreviation | undefined {
    const bytes = this.#bytes;
    let at = this.offset = this.#position;
    let code = bytes[at++];
    if (code >= 0x80) code = bytes[at] < 0x80 ? code - 0x80 + (bytes[at++] << 7) : -1;
    this.#position = at;
    if (code === 0) return undefined;
    const abbreviation = code < 0 ? undefined : this.#unit.abbreviations.get(code);
    const end = abbreviation ? abbreviation.quickEnd(bytes, at) : -1;
    if (end < 0) return this.#nextWithChecks();
    this.#position = end;
    return abbreviation;
  }

  /** The entry that was read last. */
  entry(): Entry {
    return this.#unit.entryAt(this.offset);
  }

  /** Moves on to the next sibling of the entry that was read last. GCC says where that is; Clang's must be walked to. */
  skipChildren(abbreviation: Abbreviation): void {
    if (!abbreviation.hasChildren) return;
    const unit = this.#unit;
    const sibling = abbreviation.hasSibling ? unit.offset + this.entry().number(DW_AT_sibling)! : 0;
    if (sibling > this.#position) this.#position = unit.cursor.seek(sibling).position;
    else this.#skipList();
  }

  #skipList(): void {
    for (let depth = 1; depth > 0 && this.hasMore;) {
      const abbreviation = this.next();
      depth += !abbreviation ? -1 : abbreviation.hasChildren ? 1 : 0;
    }
  }

  /** For rare forms, and for damage, which this reports. */
  #nextWithChecks(): Abbreviation | undefined {
    const reader = this.#unit.cursor.seek(this.offset);
    const abbreviation = this.#unit.readAbbreviation(reader);
    abbreviation?.skip(reader);
    this.#position = reader.position;
    return abbreviation;
  }
}

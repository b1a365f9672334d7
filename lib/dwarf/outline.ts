import { lastIndexAtMost } from "../io/search.ts";
import type { AddressRange } from "./address_map.ts";
import * as dw from "./constants.ts";
import { skipChildren } from "./inline_tree.ts";
import { codeRanges } from "./ranges.ts";
import { Entry, type Unit } from "./unit.ts";

/** Code of the function whose entry is at an offset. */
export interface FunctionRange extends AddressRange {
  entryOffset: number;
}

/** What one pass over a unit's entries finds: its functions with code, and the scopes that entries lie in. */
export class Outline {
  /** In the order of their entries. */
  readonly functions: FunctionRange[] = [];
  readonly #unit: Unit;
  /** Of each scope: where its entry starts, where its children end, and the index of the scope around it. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #parents: number[] = [];

  constructor(unit: Unit) {
    this.#unit = unit;
    const reader = unit.file.sections.reader("info", unit.root.end);
    /** For each entry whose children are being read, the innermost scope outside it. */
    const outer: number[] = [];
    let scope = -1;
    while (reader.position < unit.end) {
      const offset = reader.position;
      const abbreviation = unit.readAbbreviation(reader);
      if (!abbreviation) {
        const next = outer.pop() ?? -1;
        if (next !== scope) this.#ends[scope] = offset;
        scope = next;
        continue;
      }
      if (abbreviation.tag === dw.DW_TAG_subprogram && abbreviation.hasCode) {
        for (const { start, end } of codeRanges(new Entry(unit, offset, abbreviation, reader))) {
          this.functions.push({ start, end, entryOffset: offset });
        }
      } else if (abbreviation.tag === dw.DW_TAG_inlined_subroutine && abbreviation.hasChildren) {
        // Inlined calls are most of an optimised function's entries, and define nothing.
        skipChildren(new Entry(unit, offset, abbreviation, reader), reader);
        continue;
      } else {
        abbreviation.skip(reader);
      }
      if (!abbreviation.hasChildren) continue;
      outer.push(scope);
      if (isScope(abbreviation.tag)) {
        this.#starts.push(offset);
        this.#ends.push(unit.end);
        scope = this.#parents.push(scope) - 1;
      }
    }
  }

  /** The namespace, type or function that an entry is declared in. */
  scopeOf(entry: Entry): Entry | undefined {
    let scope = lastIndexAtMost(this.#starts, entry.offset - 1);
    while (scope >= 0 && this.#ends[scope] <= entry.offset) scope = this.#parents[scope];
    return scope < 0 ? undefined : this.#unit.entryAt(this.#starts[scope]);
  }
}

function isScope(tag: number): boolean {
  return tag === dw.DW_TAG_subprogram || tag === dw.DW_TAG_structure_type || tag === dw.DW_TAG_class_type ||
    tag === dw.DW_TAG_namespace || tag === dw.DW_TAG_union_type || tag === dw.DW_TAG_enumeration_type ||
    tag === dw.DW_TAG_module;
}

import { lastIndexAtMost } from "../io/search.ts";
import type { AddressRange } from "./address_map.ts";
import * as dw from "./constants.ts";
import { EntryWalk } from "./entry_walk.ts";
import { codeRanges } from "./ranges.ts";
import type { Entry, Unit } from "./unit.ts";

/** Code of the function whose entry is at an offset. */
export interface FunctionRange extends AddressRange {
  entryOffset: number;
}

/** What one pass over a unit's entries finds: its functions with code, and the scopes that entries lie in. */
export class Outline {
  /** In the order of their entries. */
  readonly functions: FunctionRange[] = [];
  readonly #unit: Unit;
  /**
   * Of each scope that holds a function or a type: where its entry starts, where its children end, and the index of the
   * scope around it.
   */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #parents: number[] = [];

  constructor(unit: Unit) {
    this.#unit = unit;
    for (const entryOffset of this.#walk(new EntryWalk(unit.root))) {
      for (const { start, end } of codeRanges(unit.entryAt(entryOffset))) {
        this.functions.push({ start, end, entryOffset });
      }
    }
  }

  /** The namespace, type or function that an entry is declared in. The entry must be one of those itself. */
  scopeOf(entry: Entry): Entry | undefined {
    let scope = lastIndexAtMost(this.#starts, entry.offset - 1);
    while (scope >= 0 && this.#ends[scope] <= entry.offset) scope = this.#parents[scope];
    return scope < 0 ? undefined : this.#unit.entryAt(this.#starts[scope]);
  }

  /** Notes the scopes, and gives the offsets of the functions that have code. */
  #walk(walk: EntryWalk): number[] {
    const functions = [];
    /** For each entry whose children are being read, the innermost scope outside it. */
    const outer: number[] = [];
    let depth = 0;
    let scope = -1;
    let scopes = 0;
    let lastDeclared = 0;
    while (walk.hasMore) {
      const abbreviation = walk.next();
      if (!abbreviation) {
        const next = depth > 0 ? outer[--depth] : -1;
        if (next === scope) continue;
        // Most scopes are declarations of functions, which hold only parameters.
        if (this.#starts[scope] === lastDeclared) scopes--;
        else this.#ends[scope] = walk.offset;
        scope = next;
        continue;
      }
      const { tag } = abbreviation;
      if (tag === dw.DW_TAG_subprogram && abbreviation.hasCode) functions.push(walk.offset);
      if (isScope(tag)) lastDeclared = walk.offset;
      // Inlined calls are most of an optimised function's entries, and define nothing.
      if (tag === dw.DW_TAG_inlined_subroutine) walk.skipChildren(abbreviation);
      else if (abbreviation.hasChildren) {
        outer[depth++] = scope;
        if (!isScope(tag)) continue;
        this.#starts[scopes] = walk.offset;
        this.#ends[scopes] = this.#unit.end;
        this.#parents[scopes] = scope;
        scope = scopes++;
      }
    }
    this.#starts.length = this.#ends.length = this.#parents.length = scopes;
    return functions;
  }
}

function isScope(tag: number): boolean {
  return tag === dw.DW_TAG_subprogram || tag === dw.DW_TAG_structure_type || tag === dw.DW_TAG_class_type ||
    tag === dw.DW_TAG_namespace || tag === dw.DW_TAG_union_type || tag === dw.DW_TAG_enumeration_type ||
    tag === dw.DW_TAG_module;
}

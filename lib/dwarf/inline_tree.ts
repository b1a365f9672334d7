import { MAX_NESTING } from "../io/limits.ts";
import { AddressMap, type AddressRange } from "./address_map.ts";
import { DW_TAG_inlined_subroutine, DW_TAG_subprogram } from "./constants.ts";
import { EntryWalk } from "./entry_walk.ts";
import { codeRanges } from "./ranges.ts";
import type { Entry } from "./unit.ts";

type CallRange = AddressRange & { entryOffset: number };

/**
 * A function's own code, or a call that was inlined into it. An optimised C++ function can hold many thousands of
 * calls, of which a profile touches few, so each node reads its own calls when an address first leads into it.
 */
export class InlineNode {
  readonly entry: Entry;
  readonly caller: InlineNode | undefined;
  readonly #depth: number;
  #calls: AddressMap<CallRange> | undefined;
  /** The calls that an address has led into, by the offsets of their entries. */
  #entered: Map<number, InlineNode> | undefined;

  constructor(entry: Entry, caller?: InlineNode) {
    this.entry = entry;
    this.caller = caller;
    this.#depth = caller ? caller.#depth + 1 : 0;
  }

  /** The deepest call that holds an address of this one. Damage throws once, and then the node has no calls. */
  innermost(address: number): InlineNode {
    try {
      this.#calls ??= this.#readCalls();
    } catch (error) {
      this.#calls = NO_CALLS;
      throw error;
    }
    const offset = this.#calls.get(address)?.entryOffset;
    if (offset === undefined) return this;
    const enter = () => new InlineNode(this.entry.unit.entryAt(offset), this);
    return (this.#entered ??= new Map<number, InlineNode>()).getOrInsertComputed(offset, enter).innermost(address);
  }

  #readCalls(): AddressMap<CallRange> {
    const ranges: CallRange[] = [];
    visitCalls(this.entry, "direct", (entry) => {
      if (this.#depth >= MAX_NESTING) {
        throw entry.unit.cursor.error(`calls are inlined more than ${MAX_NESTING} deep`, entry.offset);
      }
      for (const { start, end } of codeRanges(entry)) ranges.push({ start, end, entryOffset: entry.offset });
    });
    // Where two calls claim an address, the later one has it, as in llvm-symbolizer.
    return ranges.length > 0 ? new AddressMap(ranges.reverse()) : NO_CALLS;
  }
}

const NO_CALLS = new AddressMap<CallRange>([]);

/** Visits the inlined calls under an entry, through its lexical blocks but not into the functions defined in it. */
export function visitCalls(parent: Entry, which: "direct" | "all", visit: (call: Entry) => void): void {
  if (!parent.abbreviation.hasChildren) return;
  const walk = new EntryWalk(parent);
  for (let depth = 1; depth > 0 && walk.hasMore;) {
    const abbreviation = walk.next();
    if (!abbreviation) {
      depth--;
      continue;
    }
    const isCall = abbreviation.tag === DW_TAG_inlined_subroutine;
    if (isCall) visit(walk.entry());
    if (isCall ? which === "direct" : abbreviation.tag === DW_TAG_subprogram) walk.skipChildren(abbreviation);
    else if (abbreviation.hasChildren) depth++;
  }
}

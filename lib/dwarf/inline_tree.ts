import type { ByteReader } from "../io/byte_reader.ts";
import { MAX_NESTING } from "../io/limits.ts";
import { AddressMap, type AddressRange } from "./address_map.ts";
import { DW_AT_sibling, DW_TAG_inlined_subroutine, DW_TAG_subprogram } from "./constants.ts";
import { codeRanges } from "./ranges.ts";
import { Entry, type Unit } from "./unit.ts";

type CallRange = AddressRange & { call: InlineNode };

/**
 * A function's own code, or a call that was inlined into it. An optimised C++ function can hold many thousands of
 * calls, of which a profile touches few, so each node reads its own calls when an address first leads into it.
 */
export class InlineNode {
  readonly entry: Entry;
  readonly caller: InlineNode | undefined;
  readonly #depth: number;
  #calls: AddressMap<CallRange> | undefined;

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
    return this.#calls.get(address)?.call.innermost(address) ?? this;
  }

  #readCalls(): AddressMap<CallRange> {
    const ranges: CallRange[] = [];
    visitCalls(this.entry, "direct", (entry) => {
      if (this.#depth >= MAX_NESTING) {
        throw entry.unit.cursor.error(`calls are inlined more than ${MAX_NESTING} deep`, entry.offset);
      }
      const call = new InlineNode(entry, this);
      for (const { start, end } of codeRanges(entry)) ranges.push({ start, end, call });
    });
    // Where two calls claim an address, the later one has it, as in llvm-symbolizer.
    return ranges.length > 0 ? new AddressMap(ranges.reverse()) : NO_CALLS;
  }
}

const NO_CALLS = new AddressMap<CallRange>([]);

/** Visits the inlined calls under an entry, through its lexical blocks but not into the functions defined in it. */
export function visitCalls(parent: Entry, which: "direct" | "all", visit: (call: Entry) => void): void {
  if (!parent.abbreviation.hasChildren) return;
  const { unit } = parent;
  const reader = unit.file.sections.reader("info", parent.end);
  for (let depth = 1; depth > 0 && reader.position < unit.end;) {
    const offset = reader.position;
    const abbreviation = unit.readAbbreviation(reader);
    if (!abbreviation) {
      depth--;
    } else if (abbreviation.tag === DW_TAG_inlined_subroutine || abbreviation.tag === DW_TAG_subprogram) {
      const entry = new Entry(unit, offset, abbreviation, reader);
      const isCall = abbreviation.tag !== DW_TAG_subprogram;
      if (isCall) visit(entry);
      if (isCall && which === "all") depth += Number(abbreviation.hasChildren);
      else skipChildren(entry, reader);
    } else {
      abbreviation.skip(reader);
      if (abbreviation.hasChildren) depth++;
    }
  }
}

/** Moves a reader from the end of an entry to its next sibling. GCC says where that is; Clang's must be walked to. */
export function skipChildren(entry: Entry, reader: ByteReader): void {
  if (!entry.abbreviation.hasChildren) return;
  const sibling = entry.unit.offset + (entry.number(DW_AT_sibling) ?? 0);
  if (sibling > reader.position) reader.seek(sibling);
  else skipList(entry.unit, reader);
}

function skipList(unit: Unit, reader: ByteReader): void {
  for (let depth = 1; depth > 0 && reader.position < unit.end;) {
    const abbreviation = unit.readAbbreviation(reader);
    abbreviation?.skip(reader);
    depth += !abbreviation ? -1 : abbreviation.hasChildren ? 1 : 0;
  }
}

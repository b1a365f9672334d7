import { MAX_NESTING } from "../io/limits.ts";
import { AddressMap, type AddressRange } from "./address_map.ts";
import { DW_TAG_inlined_subroutine, DW_TAG_subprogram } from "./constants.ts";
import { codeRanges } from "./ranges.ts";
import { Entry } from "./unit.ts";

/** A function's own code, or a call that was inlined into it. */
export interface InlineNode {
  entry: Entry;
  caller: InlineNode | undefined;
  depth: number;
}

type NodeRange = AddressRange & { node: InlineNode };

/** The calls that were inlined into one function, by address. */
export class InlineTree {
  /** The function itself, then the calls that have code. */
  readonly nodes: InlineNode[];
  readonly #byAddress: AddressMap<NodeRange>;

  constructor(subprogram: Entry) {
    const { unit } = subprogram, reader = unit.file.sections.reader("info", subprogram.end), ranges: NodeRange[] = [];
    this.nodes = [{ entry: subprogram, caller: undefined, depth: 0 }];
    /** For each entry whose children are being read, the call that they lie in; none inside a nested function. */
    const open: (InlineNode | undefined)[] = subprogram.abbreviation.hasChildren ? [this.nodes[0]] : [];
    while (open.length > 0 && reader.position < unit.end) {
      const offset = reader.position, abbreviation = unit.readAbbreviation(reader);
      if (!abbreviation) {
        open.pop();
        continue;
      }
      let node = abbreviation.tag === DW_TAG_subprogram ? undefined : open[open.length - 1];
      if (node && abbreviation.tag === DW_TAG_inlined_subroutine) {
        node = { entry: new Entry(unit, offset, abbreviation, reader), caller: node, depth: node.depth + 1 };
        if (node.depth > MAX_NESTING) throw reader.error(`calls are inlined more than ${MAX_NESTING} deep`, offset);
        for (const { start, end } of codeRanges(node.entry)) ranges.push({ start, end, node });
        if (ranges.at(-1)?.node === node) this.nodes.push(node);
      } else {
        abbreviation.skip(reader);
      }
      if (abbreviation.hasChildren) open.push(node);
    }
    // A call's entry follows its caller's, so the last range to hold an address is the innermost.
    this.#byAddress = new AddressMap(ranges.reverse());
  }

  innermost(address: number): InlineNode {
    return this.#byAddress.get(address)?.node ?? this.nodes[0];
  }
}

import { AddressMap } from "./address_map.ts";
import { DW_AT_call_column, DW_AT_call_file, DW_AT_call_line, DW_AT_GNU_discriminator } from "./constants.ts";
import type { Damage } from "./damage.ts";
import type { Declarations } from "./declarations.ts";
import { InlineNode, visitCalls } from "./inline_tree.ts";
import { LineTable } from "./line_table.ts";
import type { FunctionRange } from "./outline.ts";
import type { SourceFrame, SourceFunction } from "./source_frame.ts";
import type { Unit } from "./unit.ts";

export const NO_FRAMES: readonly SourceFrame[] = [];

/** What all the code of one inlined call has in common. */
interface CallStack {
  function: SourceFunction | undefined;
  callers: readonly SourceFrame[];
}

const NO_POSITION = { file: "", line: 0, column: 0, discriminator: 0 };
const NO_STACK: CallStack = { function: undefined, callers: NO_FRAMES };

/** The source positions of one unit's code. Its lines and its entries can each be used when the other is damaged. */
export class UnitFrames {
  readonly #unit: Unit;
  readonly #declarations: Declarations;
  readonly #damage: Damage;
  readonly #functions: AddressMap<FunctionRange>;
  readonly #roots = new Map<number, InlineNode | undefined>();
  readonly #stacks = new Map<InlineNode, CallStack>();
  #lineTable: LineTable | null | undefined;
  #filesByPath: Map<string, number[]> | undefined;
  /** Neighbouring instructions mostly share their frames. */
  #last = { row: -1, stack: NO_STACK, frames: NO_FRAMES };

  constructor(unit: Unit, declarations: Declarations, damage: Damage) {
    this.#unit = unit;
    this.#declarations = declarations;
    this.#damage = damage;
    // A nested function follows the one around it, and takes precedence.
    this.#functions = new AddressMap(declarations.outline(unit)?.functions.toReversed() ?? []);
  }

  frames(address: number): readonly SourceFrame[] {
    const lines = this.#lines;
    const row = lines?.row(address) ?? -1;
    const root = this.#rootAt(address);
    const stack = root ? this.#stackOf(this.#damage.survive(() => root.innermost(address)) ?? root) : NO_STACK;
    if (row === this.#last.row && stack === this.#last.stack) return this.#last.frames;
    if (row < 0 && stack === NO_STACK) return NO_FRAMES;
    const innermost: SourceFrame = !lines || row < 0 ? { ...NO_POSITION, function: stack.function } : {
      file: this.#declarations.path(this.#unit, lines.file(row)),
      line: lines.line(row),
      column: lines.column(row),
      discriminator: lines.discriminator(row),
      function: stack.function,
    };
    this.#last = { row, stack, frames: [innermost, ...stack.callers] };
    return this.#last.frames;
  }

  functionAt(address: number): SourceFunction | undefined {
    const root = this.#rootAt(address);
    return root && this.#declarations.function(root.entry);
  }

  functionsAt(address: number): SourceFunction[] {
    const root = this.#rootAt(address)?.entry;
    if (!root) return [];
    const functions = new Set([this.#declarations.function(root)]);
    this.#damage.survive(() => visitCalls(root, "all", (call) => functions.add(this.#declarations.function(call))));
    return [...functions].filter((source) => source !== undefined);
  }

  visitPositions(path: string, visit: (line: number, column: number) => void): void {
    const lines = this.#lines;
    if (!lines) return;
    // A table may list one path under several indexes.
    this.#filesByPath ??= Map.groupBy(lines.files(), (index) => this.#declarations.path(this.#unit, index));
    for (const index of this.#filesByPath.get(path) ?? []) lines.visitPositions(index, visit);
  }

  get #lines(): LineTable | null {
    if (this.#lineTable !== undefined) return this.#lineTable;
    const header = this.#declarations.lineHeader(this.#unit);
    const { sections } = this.#unit.skeleton.file;
    return this.#lineTable = (header && this.#damage.survive(() => new LineTable(header, sections))) ?? null;
  }

  #rootAt(address: number): InlineNode | undefined {
    const offset = this.#functions.get(address)?.entryOffset;
    if (offset === undefined) return undefined;
    if (!this.#roots.has(offset)) {
      this.#roots.set(offset, this.#damage.survive(() => new InlineNode(this.#unit.entryAt(offset))));
    }
    return this.#roots.get(offset);
  }

  #stackOf(node: InlineNode): CallStack {
    let stack = this.#stacks.get(node);
    if (stack) return stack;
    const { entry } = node;
    const outer = node.caller && this.#stackOf(node.caller);
    const callers = !outer ? NO_FRAMES : [{
      file: this.#declarations.path(this.#unit, entry.number(DW_AT_call_file)),
      line: entry.number(DW_AT_call_line) ?? 0,
      column: entry.number(DW_AT_call_column) ?? 0,
      discriminator: entry.number(DW_AT_GNU_discriminator) ?? 0,
      function: outer.function,
    }, ...outer.callers];
    this.#stacks.set(node, stack = { function: this.#declarations.function(entry), callers });
    return stack;
  }
}

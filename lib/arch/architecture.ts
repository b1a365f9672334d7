import type { CodeRange, Instructions } from "./instructions.ts";

/** The file that code is read from. */
export interface CodeImage {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  /** Whether it can be loaded at one address only. */
  readonly isFixed: boolean;
  /** In a fixed-address binary, the address that a number in an instruction stands for; else -1. */
  absoluteAddress(value: number): number;
  /** The address of `_GLOBAL_OFFSET_TABLE_`. */
  readonly globalOffsetTable: number | undefined;
  /** Whether the symbol table says that an address in a code section holds data. */
  isMarkedAsData(address: number): boolean;
}

/** How a jump table is read: target = base + entry * scale. */
export interface TableLayout {
  entrySize: 1 | 2 | 4 | 8;
  signed: boolean;
  scale: number;
  /** An address, or the table's own. Entries of eight bytes with base 0 are pointers. */
  base: number | "table";
}

/** What the code before an indirect jump tells of its table. */
export interface JumpTableUse {
  /** Those that the code allows. The first that gives any case is right. */
  layouts: readonly TableLayout[];
  /** Unknown when it was loaded from the stack, say. */
  address: number | undefined;
  /** From the bounds check. */
  entries: number | undefined;
}

export const POINTER_TABLE: TableLayout = { entrySize: 8, signed: false, scale: 1, base: 0 };

/** An instruction set. */
export interface Architecture {
  readonly name: "x86-64" | "aarch64";
  /** The layouts that a table may have when the code does not tell. */
  readonly tableLayouts: readonly TableLayout[];
  /** The cheap pass: sizes, flow, hashes and one operand. */
  scan(image: CodeImage, ranges: readonly CodeRange[]): Instructions;
  /** Whether the code at a file offset ends in a return, as far as its last bytes show. */
  endsInReturn(image: CodeImage, offset: number, size: number): boolean;
  /** Nothing for an indirect jump that does not look like a switch. */
  jumpTable(image: CodeImage, code: Instructions, jump: number): JumpTableUse | undefined;
  /** The text of one instruction. `target` takes the place of a direct jump's or call's address. */
  format(bytes: Uint8Array, address: bigint, target: string | undefined): string;
}

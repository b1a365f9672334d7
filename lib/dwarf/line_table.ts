import type { ByteReader } from "../io/byte_reader.ts";
import { lastIndexAtMost } from "../io/search.ts";
import { AddressMap, type AddressRange } from "./address_map.ts";
import { readSleb, readUleb } from "./forms.ts";
import type { LineHeader } from "./line_header.ts";
import type { DebugSections } from "./sections.ts";

const DW_LNS_copy = 1;
const DW_LNS_advance_pc = 2;
const DW_LNS_advance_line = 3;
const DW_LNS_set_file = 4;
const DW_LNS_set_column = 5;
const DW_LNS_const_add_pc = 8;
const DW_LNS_fixed_advance_pc = 9;
const DW_LNE_end_sequence = 1;
const DW_LNE_set_address = 2;
const DW_LNE_set_discriminator = 4;
/** The file, line, column and discriminator of a row. */
const FIELDS = 4;

/** Rows `first..last`, which describe one stretch of code in order of address. */
interface Sequence extends AddressRange {
  first: number;
  last: number;
}

/** The rows that a line program produces, as columns. Of several rows at one address, only the last is kept. */
export class LineTable {
  readonly #sequences: Sequence[] = [];
  #addresses: Float64Array;
  #positions: Uint32Array;
  #length = 0;
  /** That of the next row alone. */
  #discriminator = 0;
  readonly #byAddress: AddressMap<Sequence>;
  /** For each file, the rows at which a run of its rows starts. */
  #runsByFile: Map<number, number[]> | undefined;

  constructor(header: LineHeader, sections: DebugSections) {
    // GCC and Clang spend six bytes or more on an address, so this is mostly enough.
    this.#addresses = new Float64Array(16 + Math.floor(Math.max(0, header.programEnd - header.programStart) / 6));
    this.#positions = new Uint32Array(FIELDS * this.#addresses.length);
    const reader = sections.reader("line", header.programStart);
    while (reader.position < header.programEnd) this.#readSequence(header, sections, reader);
    this.#byAddress = new AddressMap(this.#sequences);
  }

  /** The row that describes an address, or -1. */
  row(address: number): number {
    const sequence = this.#byAddress.get(address);
    return sequence ? lastIndexAtMost(this.#addresses, address, sequence.first + 1, sequence.last) : -1;
  }

  /** An index for `LineHeader.file`. */
  file(row: number): number {
    return this.#positions[FIELDS * row];
  }

  line(row: number): number {
    return this.#positions[FIELDS * row + 1];
  }

  column(row: number): number {
    return this.#positions[FIELDS * row + 2];
  }

  discriminator(row: number): number {
    return this.#positions[FIELDS * row + 3];
  }

  /** The indexes of the files that have rows. */
  files(): Iterable<number> {
    return this.#runs.keys();
  }

  /** Visits the rows of one file that have a line. */
  visitPositions(file: number, visit: (line: number, column: number) => void): void {
    for (const start of this.#runs.get(file) ?? []) {
      for (let row = start; row < this.#length && this.file(row) === file; row++) {
        if (this.line(row) > 0) visit(this.line(row), this.column(row));
      }
    }
  }

  get #runs(): Map<number, number[]> {
    if (this.#runsByFile) return this.#runsByFile;
    const runs = new Map<number, number[]>();
    for (let row = 0, file = -1; row < this.#length; row++) {
      if (this.file(row) === file) continue;
      file = this.file(row);
      const starts = runs.get(file);
      if (starts) starts.push(row);
      else runs.set(file, [row]);
    }
    return this.#runsByFile = runs;
  }

  /** The state machine of DWARF 5, section 6.2, without the registers that only debuggers use. */
  #readSequence(header: LineHeader, sections: DebugSections, reader: ByteReader): void {
    const { opcodeBase, lineBase, lineRange, instructionSize, programEnd } = header;
    const { bytes } = reader;
    const first = this.#length;
    let address = sections.zero;
    let file = 1;
    let line = 1;
    let column = 0;
    while (reader.position < programEnd) {
      const opcode = bytes[reader.position++];
      if (opcode >= opcodeBase) {
        address += ((opcode - opcodeBase) / lineRange | 0) * instructionSize;
        line += lineBase + (opcode - opcodeBase) % lineRange;
        this.#addRow(first, address, file, line, column);
      } else if (opcode === DW_LNS_set_column) column = readUleb(reader);
      else if (opcode === DW_LNS_copy) this.#addRow(first, address, file, line, column);
      else if (opcode === DW_LNS_advance_line) line += readSleb(reader);
      else if (opcode === DW_LNS_advance_pc) address += readUleb(reader) * instructionSize;
      else if (opcode === DW_LNS_set_file) file = readUleb(reader);
      else if (opcode === DW_LNS_const_add_pc) address += ((255 - opcodeBase) / lineRange | 0) * instructionSize;
      else if (opcode === DW_LNS_fixed_advance_pc) address += reader.u16();
      else if (opcode !== 0) { for (let left = header.operandCounts[opcode - 1]; left > 0; left--) reader.uleb(); }
      else {
        const size = readUleb(reader);
        const next = reader.position + size;
        const extended = size > 0 ? reader.u8() : 0;
        if (extended === DW_LNE_set_address) address = sections.readAddress(reader, size - 1);
        if (extended === DW_LNE_set_discriminator) this.#discriminator = readUleb(reader);
        reader.seek(next);
        if (extended === DW_LNE_end_sequence) return this.#endSequence(first, address, sections);
      }
    }
  }

  #endSequence(first: number, end: number, sections: DebugSections): void {
    const start = this.#length > first ? this.#addresses[first] : end;
    if (start < end && sections.isCode(start)) this.#sequences.push({ start, end, first, last: this.#length });
    else this.#length = first;
    this.#discriminator = 0;
  }

  #addRow(sequenceStart: number, address: number, file: number, line: number, column: number): void {
    const replaces = this.#length > sequenceStart && this.#addresses[this.#length - 1] === address;
    const row = replaces ? this.#length - 1 : this.#length++;
    if (row === this.#addresses.length) this.#grow();
    this.#addresses[row] = address;
    this.#positions[FIELDS * row] = file;
    this.#positions[FIELDS * row + 1] = line;
    this.#positions[FIELDS * row + 2] = column;
    this.#positions[FIELDS * row + 3] = this.#discriminator;
    this.#discriminator = 0;
  }

  #grow(): void {
    const addresses = new Float64Array(2 * this.#addresses.length);
    const positions = new Uint32Array(FIELDS * addresses.length);
    addresses.set(this.#addresses);
    positions.set(this.#positions);
    this.#addresses = addresses;
    this.#positions = positions;
  }
}

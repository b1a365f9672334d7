/** The unwind tables, as far as they tell where functions lie and where exceptions land (Linux Standard Base, 10.6). */
import { ByteReader } from "../io/byte_reader.ts";
import { HotlensError } from "../io/error.ts";
import { lastIndexAtMost } from "../io/search.ts";
import type { ElfFile } from "./elf_file.ts";

const DW_EH_PE_omit = 0xff;
const DW_EH_PE_pcrel = 0x10;

/** A frame description entry: one function or fragment. */
export interface UnwindEntry {
  address: number;
  size: number;
  /** The address of its exception table, or 0. */
  exceptionTable: number;
  /** Where it starts in the section. */
  offset: number;
}

/** The frame description entries by address, in columns: a large program has one for each of its functions. */
export class UnwindEntries {
  readonly hasExceptionTables: boolean;
  readonly #addresses: readonly number[];
  readonly #order: readonly number[];
  readonly #fields: readonly number[];

  /** `fields` has the address, the size, the exception table and the offset of each. */
  constructor(fields: readonly number[]) {
    const order: number[] = [];
    for (let at = 0; at < fields.length; at += 4) order.push(at);
    this.hasExceptionTables = order.some((at) => fields[at + 2] !== 0);
    this.#fields = fields;
    this.#order = order.sort((a, b) => fields[a] - fields[b]);
    this.#addresses = order.map((at) => fields[at]);
  }

  get length(): number {
    return this.#order.length;
  }

  /** The entry that covers an address. */
  around(address: number): UnwindEntry | undefined {
    const index = lastIndexAtMost(this.#addresses, address);
    const entry = index < 0 ? undefined : this.#at(index);
    return entry && address < entry.address + entry.size ? entry : undefined;
  }

  /** The entry that starts at an address. */
  get(address: number): UnwindEntry | undefined {
    const index = lastIndexAtMost(this.#addresses, address);
    return index >= 0 && this.#addresses[index] === address ? this.#at(index) : undefined;
  }

  /** Visits the entries that lie wholly in a range, one for each address. */
  forEachBetween(start: number, end: number, visit: (address: number, size: number) => "stop" | void): void {
    const addresses = this.#addresses;
    for (let i = lastIndexAtMost(addresses, start - 1) + 1; i < addresses.length && addresses[i] < end; i++) {
      const size = this.#fields[this.#order[i] + 1];
      if (addresses[i] + size > end || (i + 1 < addresses.length && addresses[i + 1] === addresses[i])) continue;
      if (visit(addresses[i], size) === "stop") return;
    }
  }

  #at(index: number): UnwindEntry {
    const at = this.#order[index];
    const fields = this.#fields;
    return { address: fields[at], size: fields[at + 1], exceptionTable: fields[at + 2], offset: fields[at + 3] };
  }
}

/** Exceptions thrown by calls in `start..end` land at `pad`. */
export interface ThrowingRange {
  start: number;
  end: number;
  pad: number;
}

/** `origin` is the address of the reader's first byte. A stored 0 means "none" in every encoding. */
function readEncoded(reader: ByteReader, encoding: number, origin: number): number {
  const here = origin + reader.position;
  const value = readFormat(reader, encoding & 15);
  return value !== 0 && (encoding & 0x70) === DW_EH_PE_pcrel ? here + value : value;
}

export function readFormat(reader: ByteReader, format: number): number {
  switch (format) {
    case 0x1:
      return Number(reader.uleb());
    case 0x2:
      return reader.u16();
    case 0x3:
      return reader.u32();
    case 0x9:
      return reader.sleb();
    case 0xa:
      return reader.u16() << 16 >> 16;
    case 0xb:
      return reader.i32();
    case 0x0:
    case 0x4:
    case 0xc:
      return reader.u32() + reader.i32() * 2 ** 32;
  }
  throw reader.error(`unknown pointer encoding ${format} in the unwind tables`);
}

/** A common information entry (CIE): what the entries of many functions share. */
export interface CommonEntry {
  /** The encodings of these two. */
  address: number;
  exceptionTable: number;
  codeAlignment: number;
  dataAlignment: number;
  returnColumn: number;
  isAugmented: boolean;
  isSignal: boolean;
}

/** From its version up to its instructions. */
export function readCie(reader: ByteReader): CommonEntry {
  const version = reader.u8();
  const augmentation = reader.string();
  const cie = {
    address: 0,
    exceptionTable: DW_EH_PE_omit,
    codeAlignment: Number(reader.uleb()),
    dataAlignment: reader.sleb(),
    returnColumn: version === 1 ? reader.u8() : Number(reader.uleb()),
    isAugmented: augmentation.startsWith("z"),
    isSignal: augmentation.includes("S"),
  };
  if (!cie.isAugmented) return cie;
  const data = reader.section(reader.uleb(), "the augmentation of a CIE");
  for (const letter of augmentation) {
    if (letter === "R") cie.address = data.u8();
    else if (letter === "L") cie.exceptionTable = data.u8();
    else if (letter === "P") readFormat(data, data.u8() & 15);
  }
  return cie;
}

/** The entries of `.eh_frame` by address. Damage ends the list with a warning, since symbols may do without it. */
export function readFrames(elf: ElfFile, warn: (message: string) => void): UnwindEntries {
  const fields: number[] = [];
  const cies = new Map<number, CommonEntry>();
  const section = elf.section(".eh_frame");
  if (!section) return new UnwindEntries(fields);
  try {
    for (const reader = elf.reader(section); reader.remaining >= 4;) {
      const start = reader.position;
      const length = reader.u32();
      if (length === 0) continue;
      const cieDistance = reader.u32();
      const cie = cies.get(start + 4 - cieDistance);
      if (cieDistance === 0) cies.set(start, readCie(reader));
      else if (cie) {
        const address = readEncoded(reader, cie.address, section.address);
        const size = readFormat(reader, cie.address & 15);
        const hasTable = cie.exceptionTable !== DW_EH_PE_omit && reader.uleb() > 0;
        const exceptionTable = hasTable ? readEncoded(reader, cie.exceptionTable, section.address) : 0;
        if (size > 0) fields.push(address, size, exceptionTable, start);
      }
      reader.seek(start + 4 + length);
    }
  } catch (error) {
    if (!(error instanceof HotlensError)) throw error;
    warn(`${error.message}; the rest of .eh_frame is ignored`);
  }
  return new UnwindEntries(fields);
}

/** The call sites that have a landing pad, from the table in `.gcc_except_table`; those before any damage. */
export function readCallSites(elf: ElfFile, { address, exceptionTable }: UnwindEntry): ThrowingRange[] {
  const offset = exceptionTable === 0 ? -1 : elf.fileOffset(exceptionTable);
  const sites: ThrowingRange[] = [];
  if (offset < 0) return sites;
  const reader = new ByteReader(elf.bytes.subarray(offset));
  try {
    const baseEncoding = reader.u8();
    const padBase = baseEncoding === DW_EH_PE_omit ? address : readEncoded(reader, baseEncoding, exceptionTable);
    if (reader.u8() !== DW_EH_PE_omit) reader.uleb();
    const format = reader.u8() & 15;
    const table = reader.section(reader.uleb(), "the call sites");
    while (table.remaining > 0) {
      const start = address + readFormat(table, format);
      const size = readFormat(table, format);
      const pad = readFormat(table, format);
      table.uleb();
      if (pad !== 0) sites.push({ start, end: start + size, pad: padBase + pad });
    }
  } catch (error) {
    if (!(error instanceof HotlensError)) throw error;
  }
  return sites;
}

/** How DWARF stores one value. */
import type { ByteReader } from "../io/byte_reader.ts";
import * as dw from "./constants.ts";

/** What the sizes of values depend on. Each unit and each line table states its own. */
export interface Encoding {
  version: number;
  /** 4, or 8 in the 64-bit format. */
  offsetSize: number;
  addressSize: number;
}

export const VARIABLE_SIZE = -1;

/** Reads the length that starts a unit or a table, and checks it. Gives where that ends, and the size of its offsets. */
export function readExtent(reader: ByteReader, what: string): { end: number; offsetSize: number } {
  const short = reader.u32();
  const offsetSize = short === 0xffffffff ? 8 : 4;
  const length = reader.checkedCount(offsetSize === 8 ? reader.u64() : short, 1, `bytes of ${what}`);
  return { end: reader.position + length, offsetSize };
}

export function readVersion(reader: ByteReader, what: string): number {
  const version = reader.u16();
  if (version >= 2 && version <= 5) return version;
  throw reader.error(`${what} has DWARF version ${version}; expected 2 to 5`, reader.position - 2);
}

/** An unsigned number of 1, 2, 3, 4 or 8 bytes, rounded beyond 2^53. */
export function readUnsigned(reader: ByteReader, size: number): number {
  if (size === 4) return reader.u32();
  if (size === 1) return reader.u8();
  if (size === 2) return reader.u16();
  if (size === 3) return reader.u16() + reader.u8() * 2 ** 16;
  if (size === 8) return reader.u32() + reader.u32() * 2 ** 32;
  throw reader.error(`a number cannot have ${size} bytes`);
}

/** Unsigned LEB128, rounded beyond 2^53. No offset, index or line is that large. */
export function readUleb(reader: ByteReader): number {
  const first = reader.bytes[reader.position];
  if (first < 0x80) {
    reader.position++;
    return first;
  }
  const second = reader.bytes[reader.position + 1];
  if (!(second < 0x80)) return Number(reader.uleb());
  reader.position += 2;
  return first & 0x7f | second << 7;
}

/** Signed LEB128, with the same short cuts. */
export function readSleb(reader: ByteReader): number {
  const { bytes, position } = reader;
  if (bytes[position] < 0x80) return bytes[reader.position++] << 25 >> 25;
  if (!(bytes[position + 1] < 0x80)) return reader.sleb();
  reader.position += 2;
  return bytes[position] & 0x7f | bytes[position + 1] << 25 >> 18;
}

/** The number of bytes that a form takes, or `VARIABLE_SIZE`, which an unknown form has too. */
export function formSize(form: number, encoding: Encoding): number {
  switch (form) {
    case dw.DW_FORM_flag_present:
    case dw.DW_FORM_implicit_const:
      return 0;
    case dw.DW_FORM_data1:
    case dw.DW_FORM_flag:
    case dw.DW_FORM_ref1:
    case dw.DW_FORM_strx1:
    case dw.DW_FORM_addrx1:
      return 1;
    case dw.DW_FORM_data2:
    case dw.DW_FORM_ref2:
    case dw.DW_FORM_strx2:
    case dw.DW_FORM_addrx2:
      return 2;
    case dw.DW_FORM_strx3:
    case dw.DW_FORM_addrx3:
      return 3;
    case dw.DW_FORM_data4:
    case dw.DW_FORM_ref4:
    case dw.DW_FORM_ref_sup4:
    case dw.DW_FORM_strx4:
    case dw.DW_FORM_addrx4:
      return 4;
    case dw.DW_FORM_data8:
    case dw.DW_FORM_ref8:
    case dw.DW_FORM_ref_sig8:
    case dw.DW_FORM_ref_sup8:
      return 8;
    case dw.DW_FORM_data16:
      return 16;
    case dw.DW_FORM_addr:
      return encoding.addressSize;
    case dw.DW_FORM_ref_addr:
      return encoding.version === 2 ? encoding.addressSize : encoding.offsetSize;
    case dw.DW_FORM_strp:
    case dw.DW_FORM_line_strp:
    case dw.DW_FORM_sec_offset:
    case dw.DW_FORM_strp_sup:
    case dw.DW_FORM_GNU_strp_alt:
    case dw.DW_FORM_GNU_ref_alt:
      return encoding.offsetSize;
    default:
      return VARIABLE_SIZE;
  }
}

/** Whether a value is one LEB128 number. */
export function isLebForm(form: number): boolean {
  return form === dw.DW_FORM_udata || form === dw.DW_FORM_sdata || form === dw.DW_FORM_ref_udata ||
    form === dw.DW_FORM_strx || form === dw.DW_FORM_addrx || form === dw.DW_FORM_loclistx ||
    form === dw.DW_FORM_rnglistx ||
    form === dw.DW_FORM_GNU_addr_index || form === dw.DW_FORM_GNU_str_index;
}

/**
 * Steps over a value and gives its number. What a number cannot hold exactly (a string, a block, an address or a
 * checksum) is left in place, and the result is its position.
 */
export function readForm(reader: ByteReader, form: number, encoding: Encoding): number {
  const start = reader.position;
  switch (form) {
    case dw.DW_FORM_sdata:
      return reader.sleb();
    case dw.DW_FORM_string:
      reader.skipString();
      return start;
    case dw.DW_FORM_exprloc:
    case dw.DW_FORM_block:
      return reader.skip(readUleb(reader));
    case dw.DW_FORM_block1:
      return reader.skip(reader.u8());
    case dw.DW_FORM_block2:
      return reader.skip(reader.u16());
    case dw.DW_FORM_block4:
      return reader.skip(reader.u32());
    case dw.DW_FORM_addr:
    case dw.DW_FORM_data16:
      return reader.skip(formSize(form, encoding));
  }
  if (isLebForm(form)) return readUleb(reader);
  const size = formSize(form, encoding);
  if (size === VARIABLE_SIZE) throw reader.error(`a value has the unknown form 0x${form.toString(16)}`);
  return size === 0 ? 1 : readUnsigned(reader, size);
}

/** The form of the next value, which for `DW_FORM_indirect` is stored before it. */
export function actualForm(reader: ByteReader, form: number): number {
  return form === dw.DW_FORM_indirect ? readUleb(reader) : form;
}

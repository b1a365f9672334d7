/** Which addresses an entry or a unit covers. */
import type { AddressRange } from "./address_map.ts";
import * as dw from "./constants.ts";
import { readExtent, readUleb, readUnsigned } from "./forms.ts";
import type { DebugSections } from "./sections.ts";
import type { Entry, Unit } from "./unit.ts";

const DW_RLE_end_of_list = 0;
const DW_RLE_base_addressx = 1;
const DW_RLE_startx_endx = 2;
const DW_RLE_startx_length = 3;
const DW_RLE_offset_pair = 4;
const DW_RLE_base_address = 5;
const DW_RLE_start_end = 6;
const DW_RLE_start_length = 7;

/** The ranges of a unit, a function or an inlined call, without those that are empty or that the linker discarded. */
export function codeRanges(entry: Entry): AddressRange[] {
  const { sections } = entry.unit.skeleton.file;
  return statedRanges(entry).filter(({ start, end }) => start < end && sections.isCode(start));
}

function statedRanges(entry: Entry): AddressRange[] {
  const list = entry.number(dw.DW_AT_ranges);
  if (list !== undefined) {
    if (entry.unit.version < 5) return readPairs(entry.unit, list);
    return readRangeList(entry.unit, list, entry.form(dw.DW_AT_ranges) === dw.DW_FORM_rnglistx);
  }
  const start = entry.address(dw.DW_AT_low_pc);
  const high = entry.number(dw.DW_AT_high_pc);
  if (start === undefined || high === undefined) return [];
  return [{ start, end: entry.address(dw.DW_AT_high_pc) ?? start + high }];
}

/** A list of `.debug_ranges`, before DWARF 5. */
function readPairs(unit: Unit, offset: number): AddressRange[] {
  const { addressSize, skeleton: { root, file: { sections } } } = unit;
  const reader = sections.cursor("ranges", offset + (unit.split ? root.number(dw.DW_AT_GNU_ranges_base) ?? 0 : 0));
  const ranges = [];
  for (let base = unit.baseAddress;;) {
    const at = reader.position;
    const start = readUnsigned(reader, addressSize);
    const end = readUnsigned(reader, addressSize);
    if (start === 0 && end === 0) return ranges;
    if (start === 2 ** (8 * addressSize) - 1) {
      base = sections.readAddress(reader.seek(at + addressSize), addressSize);
    } else if (base === sections.zero) {
      // These are whole addresses, which in a kernel are too large to be exact as plain numbers.
      const start = sections.readAddress(reader.seek(at), addressSize);
      ranges.push({ start, end: sections.readAddress(reader, addressSize) });
    } else {
      ranges.push({ start: base + start, end: base + end });
    }
  }
}

/** A list of `.debug_rnglists`, by its offset or by its index in the unit's table of offsets. */
function readRangeList(unit: Unit, list: number, indexed: boolean): AddressRange[] {
  const { offsetSize, split, file: { sections } } = unit;
  const reader = sections.cursor("rnglists", 0);
  if (indexed) {
    const headerSize = offsetSize === 4 ? 12 : 20;
    const table = split ? split.rnglists + headerSize : unit.root.number(dw.DW_AT_rnglists_base) ?? headerSize;
    reader.seek(table + readUnsigned(reader.seek(table + list * offsetSize), offsetSize));
  } else {
    reader.seek(list + (split?.rnglists ?? 0));
  }
  const address = () => sections.readAddress(reader, unit.addressSize);
  const indexedAddress = () => unit.indexedAddress(readUleb(reader));
  const withLength = (start: number) => ({ start, end: start + readUleb(reader) });
  const ranges = [];
  for (let base = unit.baseAddress, kind; (kind = reader.u8()) !== DW_RLE_end_of_list;) {
    if (kind === DW_RLE_offset_pair) ranges.push({ start: base + readUleb(reader), end: base + readUleb(reader) });
    else if (kind === DW_RLE_base_address) base = address();
    else if (kind === DW_RLE_base_addressx) base = indexedAddress();
    else if (kind === DW_RLE_start_end) ranges.push({ start: address(), end: address() });
    else if (kind === DW_RLE_startx_endx) ranges.push({ start: indexedAddress(), end: indexedAddress() });
    else if (kind === DW_RLE_start_length) ranges.push(withLength(address()));
    else if (kind === DW_RLE_startx_length) ranges.push(withLength(indexedAddress()));
    else throw reader.error(`a range list has an entry of the unknown kind ${kind}`, reader.position - 1);
  }
  return ranges;
}

/** Code that belongs to the unit at an offset of `.debug_info`. */
export interface UnitRange extends AddressRange {
  unitOffset: number;
}

/** The index in `.debug_aranges`. GCC and rustc write it and Clang does not, so it may cover only some units. */
export function readAranges(sections: DebugSections): UnitRange[] {
  const ranges = [];
  for (const reader = sections.reader("aranges"); reader.remaining > 0;) {
    const setStart = reader.position;
    const { end, offsetSize } = readExtent(reader, "a table of address ranges");
    reader.u16();
    const unitOffset = readUnsigned(reader, offsetSize);
    const addressSize = reader.u8();
    const pairSize = 2 * addressSize;
    if (addressSize !== 4 && addressSize !== 8) throw reader.error(`an address cannot have ${addressSize} bytes`);
    reader.seek(setStart + Math.ceil((reader.position + 1 - setStart) / pairSize) * pairSize);
    while (reader.position + pairSize <= end) {
      const start = sections.readAddress(reader, addressSize);
      const size = readUnsigned(reader, addressSize);
      if (size > 0 && sections.isCode(start)) ranges.push({ start, end: start + size, unitOffset });
    }
    reader.seek(end);
  }
  return ranges;
}

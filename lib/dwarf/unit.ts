/** The units of `.debug_info`, and the entries in them. */
import type { ByteReader } from "../io/byte_reader.ts";
import { lastIndexAtMost } from "../io/search.ts";
import { type Abbreviation, AbbreviationTable, type AttributeSpec } from "./abbreviations.ts";
import * as dw from "./constants.ts";
import { actualForm, type Encoding, readExtent, readForm, readUleb, readUnsigned, readVersion } from "./forms.ts";
import type { DebugSections } from "./sections.ts";

const DW_UT_type = 2;
const DW_UT_skeleton = 4;
const DW_UT_split_compile = 5;
const DW_UT_split_type = 6;

/** What a unit in a .dwo or .dwp file takes from outside itself. */
export interface Split {
  /** Its stand-in in the binary, which holds the addresses and the line table. */
  skeleton: Unit;
  /** Where its shares of a .dwp file's sections start; zeros in a .dwo file. */
  abbrev: number;
  strOffsets: number;
  rnglists: number;
}

/** The units of one file, found by walking from length to length as far as is needed. */
export class DwarfFile {
  readonly sections: DebugSections;
  /** Opens the file into which dwz moved what several files share. */
  readonly supplement: () => DwarfFile | undefined;
  readonly #starts = [0];
  readonly #units = new Map<number, Unit>();

  constructor(sections: DebugSections, supplement: () => DwarfFile | undefined = () => undefined) {
    this.sections = sections;
    this.supplement = supplement;
  }

  /** Where each unit starts. A damaged length throws, after the units before it. */
  *unitOffsets(): Generator<number> {
    for (let index = 0; index + 1 < this.#starts.length || this.#walk(); index++) yield this.#starts[index];
  }

  unitAt(offset: number): Unit {
    let unit = this.#units.get(offset);
    if (!unit) this.#units.set(offset, unit = new Unit(this, offset));
    return unit;
  }

  entryAt(offset: number): Entry {
    while (this.#starts.at(-1)! <= offset && this.#walk());
    return this.unitAt(this.#starts[Math.max(0, lastIndexAtMost(this.#starts, offset))]).entryAt(offset);
  }

  #walk(): boolean {
    const reader = this.sections.cursor("info", this.#starts.at(-1)!);
    if (reader.remaining === 0) return false;
    this.#starts.push(readExtent(reader, "a unit").end);
    return true;
  }
}

export class Unit implements Encoding {
  readonly file: DwarfFile;
  readonly offset: number;
  readonly end: number;
  readonly version: number;
  readonly offsetSize: number;
  readonly addressSize: number;
  readonly split: Split | undefined;
  /** The entry that describes the unit itself. All others are its descendants. */
  readonly root: Entry;
  /** What ties a skeleton to its split unit: a 64-bit hash, rounded. */
  readonly splitId: number | undefined;
  /** On `.debug_info`, for reading one value. Any other read may move it. */
  readonly cursor: ByteReader;
  readonly abbreviations: AbbreviationTable;
  #addressBase: number | undefined;
  #baseAddress: number | undefined;

  constructor(file: DwarfFile, offset: number, split?: Split) {
    this.file = file;
    this.offset = offset;
    this.split = split;
    const reader = this.cursor = file.sections.cursor("info", offset);
    ({ end: this.end, offsetSize: this.offsetSize } = readExtent(reader, "a unit"));
    this.version = readVersion(reader, "a unit");
    let abbreviations;
    if (this.version >= 5) {
      const type = reader.u8();
      this.addressSize = reader.u8();
      abbreviations = readUnsigned(reader, this.offsetSize);
      if (type === DW_UT_skeleton || type === DW_UT_split_compile) this.splitId = readUnsigned(reader, 8);
      if (type === DW_UT_type || type === DW_UT_split_type) reader.skip(8 + this.offsetSize);
    } else {
      abbreviations = readUnsigned(reader, this.offsetSize);
      this.addressSize = reader.u8();
    }
    const table = file.sections.reader("abbrev", abbreviations + (split?.abbrev ?? 0));
    this.abbreviations = new AbbreviationTable(table, this);
    this.root = this.entryAt(reader.position);
    this.splitId ??= this.root.number(dw.DW_AT_GNU_dwo_id);
  }

  /** The unit that has this one's line table, addresses and working folder. */
  get skeleton(): Unit {
    return this.split?.skeleton ?? this;
  }

  /** What the offsets in range lists count from. */
  get baseAddress(): number {
    const { root, file } = this.skeleton;
    return this.#baseAddress ??= root.address(dw.DW_AT_low_pc) ?? file.sections.zero;
  }

  /** Reads the code that starts an entry. Gives nothing for the zero that ends a list of children. */
  readAbbreviation(reader: ByteReader): Abbreviation | undefined {
    const start = reader.position;
    const code = readUleb(reader);
    if (code === 0) return undefined;
    const abbreviation = this.abbreviations.get(code);
    if (!abbreviation) throw reader.error(`an entry has the unknown abbreviation ${code}`, start);
    return abbreviation;
  }

  entryAt(offset: number): Entry {
    const reader = this.cursor;
    const abbreviation = offset > this.offset && offset < this.end && this.readAbbreviation(reader.seek(offset));
    if (!abbreviation) throw reader.error(`no entry starts at offset ${offset} of .debug_info`, this.offset);
    return new Entry(this, offset, abbreviation, reader);
  }

  /** An entry of the unit's table in `.debug_addr`. */
  indexedAddress(index: number): number {
    const { root, file: { sections } } = this.skeleton;
    const base = this.#addressBase ??= root.number(dw.DW_AT_addr_base) ?? root.number(dw.DW_AT_GNU_addr_base) ?? 0;
    return sections.readAddress(sections.cursor("addr", base + index * this.addressSize), this.addressSize);
  }

  /** The address that `readForm` found, or nothing if the form is not that of an address. */
  address(form: number, value: number): number | undefined {
    if (form === dw.DW_FORM_addr) return this.file.sections.readAddress(this.cursor.seek(value), this.addressSize);
    const indexed = form === dw.DW_FORM_addrx || form === dw.DW_FORM_GNU_addr_index ||
      (form >= dw.DW_FORM_addrx1 && form <= dw.DW_FORM_addrx4);
    return indexed ? this.indexedAddress(value) : undefined;
  }

  /** The string that `readForm` found in `section`; nothing if the form is not a string's, or its file is missing. */
  string(form: number, value: number, section: "info" | "line"): string | undefined {
    const { sections } = this.file;
    switch (form) {
      case dw.DW_FORM_string:
        return sections.cursor(section, value).string();
      case dw.DW_FORM_strp:
        return sections.cursor("str", value).string();
      case dw.DW_FORM_line_strp:
        return sections.cursor("line_str", value).string();
      case dw.DW_FORM_strp_sup:
      case dw.DW_FORM_GNU_strp_alt:
        return this.file.supplement()?.sections.cursor("str", value).string();
      case dw.DW_FORM_strx:
      case dw.DW_FORM_strx1:
      case dw.DW_FORM_strx2:
      case dw.DW_FORM_strx3:
      case dw.DW_FORM_strx4:
      case dw.DW_FORM_GNU_str_index: {
        const offsets = sections.cursor("str_offsets", this.#stringOffsetsBase + value * this.offsetSize);
        return sections.cursor("str", readUnsigned(offsets, this.offsetSize)).string();
      }
    }
  }

  get #stringOffsetsBase(): number {
    if (!this.split) return this.root.number(dw.DW_AT_str_offsets_base) ?? 0;
    // A split unit's table follows its header, which the GNU extension to DWARF 4 did not have.
    return this.split.strOffsets + (this.version >= 5 ? 2 * this.offsetSize : 0);
  }
}

/** One debugging information entry. Each getter reads its attribute from the bytes, and gives nothing if it is absent. */
export class Entry {
  readonly unit: Unit;
  readonly offset: number;
  /** Where its first child or its next sibling starts. */
  readonly end: number;
  readonly abbreviation: Abbreviation;
  readonly #valuesStart: number;

  /** Steps over the values, which `reader` must be at. */
  constructor(unit: Unit, offset: number, abbreviation: Abbreviation, reader: ByteReader) {
    this.unit = unit;
    this.offset = offset;
    this.abbreviation = abbreviation;
    this.#valuesStart = reader.position;
    abbreviation.skip(reader);
    this.end = reader.position;
  }

  form(attribute: number): number | undefined {
    const field = this.abbreviation.field(attribute);
    return field?.form === dw.DW_FORM_indirect ? readUleb(this.#cursorAt(field)) : field?.form;
  }

  number(attribute: number): number | undefined {
    const field = this.abbreviation.field(attribute);
    if (!field || field.form === dw.DW_FORM_implicit_const) return field?.constant;
    const reader = this.#cursorAt(field);
    return readForm(reader, actualForm(reader, field.form), this.unit);
  }

  /** An unsigned constant with all of its 64 bits. */
  exactNumber(attribute: number): bigint | undefined {
    const field = this.abbreviation.field(attribute);
    if (field?.form === dw.DW_FORM_udata) return BigInt(this.#cursorAt(field).uleb());
    if (field?.form === dw.DW_FORM_data8) return this.#cursorAt(field).bigU64();
    return field && BigInt(this.number(attribute)!);
  }

  address(attribute: number): number | undefined {
    const form = this.form(attribute);
    return form === undefined ? undefined : this.unit.address(form, this.number(attribute)!);
  }

  string(attribute: number): string | undefined {
    const form = this.form(attribute);
    return form === undefined ? undefined : this.unit.string(form, this.number(attribute)!, "info");
  }

  reference(attribute: number): Entry | undefined {
    const { unit } = this;
    const value = this.number(attribute)!;
    switch (this.form(attribute)) {
      case dw.DW_FORM_ref1:
      case dw.DW_FORM_ref2:
      case dw.DW_FORM_ref4:
      case dw.DW_FORM_ref8:
      case dw.DW_FORM_ref_udata:
        return unit.entryAt(unit.offset + value);
      case dw.DW_FORM_ref_addr:
        return unit.split ? unit.entryAt(value) : unit.file.entryAt(value);
      case dw.DW_FORM_ref_sup4:
      case dw.DW_FORM_ref_sup8:
      case dw.DW_FORM_GNU_ref_alt:
        return unit.file.supplement()?.entryAt(value);
    }
  }

  #cursorAt(field: AttributeSpec): ByteReader {
    const reader = this.unit.cursor.seek(this.#valuesStart);
    this.abbreviation.skipTo(reader, field);
    return reader;
  }
}

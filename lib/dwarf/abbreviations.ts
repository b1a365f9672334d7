import type { ByteReader } from "../io/byte_reader.ts";
import {
  DW_AT_low_pc,
  DW_AT_ranges,
  DW_AT_sibling,
  DW_FORM_exprloc,
  DW_FORM_implicit_const,
  DW_FORM_string,
} from "./constants.ts";
import { actualForm, type Encoding, formSize, isLebForm, readForm, readUleb, VARIABLE_SIZE } from "./forms.ts";

/** One attribute of an abbreviation. */
export interface AttributeSpec {
  attribute: number;
  form: number;
  /** The value of `DW_FORM_implicit_const`, which is stored here and not in the entries. */
  constant: number;
  /** Its value comes after this many values of variable size, and then `gap` more bytes. */
  variablesBefore: number;
  gap: number;
  isLeb: boolean;
}

/** The layout that many entries share: their tag, and which attributes follow in which forms. */
export class Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  readonly hasCode: boolean;
  readonly hasSibling: boolean;
  readonly #encoding: Encoding;
  readonly #fields: AttributeSpec[] = [];
  readonly #variables: AttributeSpec[] = [];
  /** The number of bytes after the last value of variable size. */
  readonly #tail: number;

  constructor(reader: ByteReader, encoding: Encoding) {
    this.#encoding = encoding;
    this.tag = readUleb(reader);
    this.hasChildren = reader.u8() !== 0;
    let gap = 0;
    for (;;) {
      const attribute = readUleb(reader);
      const form = readUleb(reader);
      const size = formSize(form, encoding);
      if (attribute === 0 && form === 0) break;
      const constant = form === DW_FORM_implicit_const ? reader.sleb() : 0;
      const field = { attribute, form, constant, variablesBefore: this.#variables.length, gap, isLeb: isLebForm(form) };
      this.#fields.push(field);
      if (size === VARIABLE_SIZE) this.#variables.push(field);
      gap = size === VARIABLE_SIZE ? 0 : gap + size;
    }
    this.#tail = gap;
    this.hasCode = (this.field(DW_AT_low_pc) ?? this.field(DW_AT_ranges)) !== undefined;
    this.hasSibling = this.field(DW_AT_sibling) !== undefined;
  }

  field(attribute: number): AttributeSpec | undefined {
    const fields = this.#fields;
    for (let i = 0; i < fields.length; i++) if (fields[i].attribute === attribute) return fields[i];
    return undefined;
  }

  /**
   * Where the values end that start at `at`, or -1 if it takes `skip` to tell. Most entries describe types and
   * variables, and this is all they cost.
   */
  quickEnd(bytes: Uint8Array, at: number): number {
    const variables = this.#variables;
    for (let i = 0; i < variables.length; i++) {
      const { gap, form, isLeb } = variables[i];
      at += gap;
      if (isLeb) { while (bytes[at++] >= 0x80); }
      else if (form === DW_FORM_exprloc && bytes[at] < 0x80) at += 1 + bytes[at];
      else if (form === DW_FORM_string) { while (bytes[at++] > 0); }
      else return -1;
    }
    return at + this.#tail <= bytes.length ? at + this.#tail : -1;
  }

  /** Steps over an entry's values. */
  skip(reader: ByteReader): void {
    this.#advance(reader, this.#variables.length, this.#tail);
  }

  /** Steps from an entry's first value to that of one field. */
  skipTo(reader: ByteReader, field: AttributeSpec): void {
    this.#advance(reader, field.variablesBefore, field.gap);
  }

  #advance(reader: ByteReader, variableCount: number, gap: number): void {
    for (let i = 0; i < variableCount; i++) {
      const { gap, form, isLeb } = this.#variables[i];
      const { bytes } = reader;
      reader.position += gap;
      // Running past the end gives `undefined`, which stops the loop, and the next read reports it.
      if (isLeb) { while (bytes[reader.position++] >= 0x80); }
      else readForm(reader, actualForm(reader, form), this.#encoding);
    }
    reader.skip(gap);
  }
}

/** One table of `.debug_abbrev`, read only as far as the codes that are asked for. */
export class AbbreviationTable {
  readonly #reader: ByteReader;
  readonly #encoding: Encoding;
  readonly #byCode: (Abbreviation | undefined)[] = [];
  /** Where the first abbreviation that has not been read starts. */
  #unread: number;
  #ended = false;

  constructor(reader: ByteReader, encoding: Encoding) {
    this.#reader = reader;
    this.#encoding = encoding;
    this.#unread = reader.position;
  }

  get(code: number): Abbreviation | undefined {
    return code < this.#byCode.length && this.#byCode[code] || this.#readUpTo(code);
  }

  #readUpTo(code: number): Abbreviation | undefined {
    while (this.#byCode[code] === undefined && !this.#ended) {
      const next = readUleb(this.#reader.seek(this.#unread));
      if (next === 0) this.#ended = true;
      else this.#byCode[next] = new Abbreviation(this.#reader, this.#encoding);
      this.#unread = this.#reader.position;
    }
    return this.#byCode[code];
  }
}

import type { ByteReader } from "../io/byte_reader.ts";
import { DW_AT_low_pc, DW_AT_ranges, DW_FORM_implicit_const } from "./constants.ts";
import { actualForm, type Encoding, formSize, readForm, readUleb, VARIABLE_SIZE } from "./forms.ts";

/** The layout that many entries share: their tag, and which attributes follow in which forms. */
export class Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  readonly attributes: number[] = [];
  readonly forms: number[] = [];
  /** The values of `DW_FORM_implicit_const`, which are stored here and not in the entries. */
  readonly constants: number[] = [];
  readonly hasCode: boolean;
  readonly #encoding: Encoding;
  /** The forms of variable size, each with the number of bytes before it, and the number after the last. */
  readonly #variable: { gap: number; form: number }[] = [];
  readonly #tail: number = 0;

  constructor(reader: ByteReader, encoding: Encoding) {
    this.#encoding = encoding;
    this.tag = readUleb(reader);
    this.hasChildren = reader.u8() !== 0;
    for (;;) {
      const attribute = readUleb(reader), form = readUleb(reader), size = formSize(form, encoding);
      if (attribute === 0 && form === 0) break;
      this.attributes.push(attribute);
      this.forms.push(form);
      this.constants.push(form === DW_FORM_implicit_const ? reader.sleb() : 0);
      if (size === VARIABLE_SIZE) this.#variable.push({ gap: this.#tail, form });
      this.#tail = size === VARIABLE_SIZE ? 0 : this.#tail + size;
    }
    this.hasCode = this.attributes.includes(DW_AT_low_pc) || this.attributes.includes(DW_AT_ranges);
  }

  /** Steps over an entry's attributes. Most entries describe types and variables, and this is all they cost. */
  skip(reader: ByteReader): void {
    const variable = this.#variable;
    for (let i = 0; i < variable.length; i++) {
      reader.skip(variable[i].gap);
      readForm(reader, actualForm(reader, variable[i].form), this.#encoding);
    }
    reader.skip(this.#tail);
  }
}

/** One table of `.debug_abbrev`, read only as far as the codes that are asked for. */
export class AbbreviationTable {
  readonly #reader: ByteReader;
  readonly #encoding: Encoding;
  readonly #byCode: (Abbreviation | undefined)[] = [];
  #ended = false;

  constructor(reader: ByteReader, encoding: Encoding) {
    this.#reader = reader;
    this.#encoding = encoding;
  }

  get(code: number): Abbreviation | undefined {
    while (this.#byCode[code] === undefined && !this.#ended) {
      const next = readUleb(this.#reader);
      if (next === 0) this.#ended = true;
      else this.#byCode[next] = new Abbreviation(this.#reader, this.#encoding);
    }
    return this.#byCode[code];
  }
}

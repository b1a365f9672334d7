import { posix } from "node:path";
import type { ByteReader } from "../io/byte_reader.ts";
import { hexBytes } from "../io/text.ts";
import { DW_AT_comp_dir, DW_FORM_data16, DW_FORM_string } from "./constants.ts";
import { type Encoding, readExtent, readForm, readUleb, readUnsigned, readVersion } from "./forms.ts";
import type { SourceFile } from "./source_frame.ts";
import type { Unit } from "./unit.ts";

const DW_LNCT_path = 1;
const DW_LNCT_directory_index = 2;
const DW_LNCT_MD5 = 5;

interface PathEntry {
  /** The form of its name, and what `readForm` gave for that. A form of 0 is no name. */
  form: number;
  name: number;
  folder: number;
  /** Where its checksum is in the section. */
  md5At?: number;
}

/** The start of a line table: the parameters of its program, and the files that it and the unit's entries refer to. */
export class LineHeader implements Encoding {
  readonly version: number;
  readonly offsetSize: number;
  readonly addressSize: number;
  readonly programStart: number;
  readonly programEnd: number;
  readonly instructionSize: number;
  readonly lineBase: number;
  readonly lineRange: number;
  readonly opcodeBase: number;
  /** The number of operands of each standard opcode, from opcode 1. */
  readonly operandCounts: Uint8Array;
  readonly #unit: Unit;
  readonly #buildFolder: string;
  readonly #folders: (PathEntry | undefined)[];
  readonly #entries: (PathEntry | undefined)[];
  readonly #files: (SourceFile | undefined)[] = [];

  constructor(unit: Unit, offset: number) {
    this.#unit = unit;
    const reader = unit.file.sections.reader("line", offset);
    ({ end: this.programEnd, offsetSize: this.offsetSize } = readExtent(reader, "a line table"));
    this.version = readVersion(reader, "a line table");
    this.addressSize = this.version >= 5 ? reader.take(2)[0] : unit.addressSize;
    this.programStart = readUnsigned(reader, this.offsetSize) + reader.position;
    this.instructionSize = reader.u8();
    // The operations in a VLIW instruction (from DWARF 4), and whether rows start as statements.
    reader.skip(this.version >= 4 ? 2 : 1);
    this.lineBase = reader.u8() << 24 >> 24;
    this.lineRange = reader.u8();
    if (this.lineRange === 0) throw reader.error("a line table has a line range of 0", reader.position - 1);
    this.opcodeBase = reader.u8();
    this.operandCounts = reader.take(this.opcodeBase - 1);
    if (this.version >= 5) {
      this.#folders = this.#readDescribedEntries(reader);
      this.#entries = this.#readDescribedEntries(reader);
      this.#buildFolder = unit.root.string(DW_AT_comp_dir) ?? this.#nameOf(this.#folders[0]);
    } else {
      // Before DWARF 5, folder 0 is the compiler's own and goes unlisted, and files count from 1.
      this.#buildFolder = unit.root.string(DW_AT_comp_dir) ?? "";
      this.#folders = [undefined];
      this.#entries = [undefined];
      for (let name = reader.position; reader.skipString() > name; name = reader.position) {
        this.#folders.push({ form: DW_FORM_string, name, folder: 0 });
      }
      for (let name = reader.position; reader.skipString() > name; name = reader.position) {
        this.#entries.push({ form: DW_FORM_string, name, folder: readUleb(reader) });
        // Its time and its size.
        reader.uleb();
        reader.uleb();
      }
    }
  }

  /** A unit lists every header that it includes, and few of them have code, so names are read and joined on demand. */
  file(index: number): SourceFile | undefined {
    const entry = this.#entries[index];
    return entry &&
      (this.#files[index] ??= {
        path: this.#path(entry),
        md5: this.#checksumOf(entry),
        buildFolder: this.#buildFolder,
      });
  }

  /** Those that the unit's files lie in. */
  get folders(): string[] {
    return this.#folders.map((_, folder) => this.#path({ form: 0, name: 0, folder }));
  }

  #nameOf(entry: PathEntry | undefined): string {
    return (entry && this.#unit.string(entry.form, entry.name, "line")) ?? "";
  }

  #checksumOf({ md5At }: PathEntry): string | undefined {
    const digest = md5At === undefined ? undefined : this.#unit.file.sections.cursor("line", md5At).take(16);
    // Assemblers fill in zeros for a file without a checksum when others have one.
    return digest?.some((byte) => byte !== 0) ? hexBytes(digest) : undefined;
  }

  #path(entry: PathEntry): string {
    const { folder } = entry;
    const parts = [folder === 0 ? "" : this.#buildFolder, this.#nameOf(this.#folders[folder]), this.#nameOf(entry)];
    // With split DWARF 5, GCC's folder 0 can be empty.
    if (folder === 0) parts[1] ||= this.#buildFolder;
    return posix.join(...parts.slice(Math.max(0, parts.findLastIndex((part) => part.startsWith("/")))));
  }

  /** A list of DWARF 5, which starts by saying what its entries hold. */
  #readDescribedEntries(reader: ByteReader): PathEntry[] {
    const fields = Array.from({ length: reader.u8() }, () => ({ content: readUleb(reader), form: readUleb(reader) }));
    return Array.from({ length: reader.checkedCount(reader.uleb(), 1, "paths") }, () => {
      const entry: PathEntry = { form: 0, name: 0, folder: 0 };
      for (const { content, form } of fields) {
        const value = readForm(reader, form, this);
        if (content === DW_LNCT_path) {
          entry.form = form;
          entry.name = value;
        } else if (content === DW_LNCT_directory_index) entry.folder = value;
        else if (content === DW_LNCT_MD5 && form === DW_FORM_data16) entry.md5At = value;
      }
      return entry;
    });
  }
}

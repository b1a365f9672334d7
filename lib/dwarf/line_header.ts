import { posix } from "node:path";
import type { ByteReader } from "../io/byte_reader.ts";
import { hexBytes } from "../io/text.ts";
import { DW_AT_comp_dir, DW_FORM_data16 } from "./constants.ts";
import { type Encoding, readExtent, readForm, readUleb, readUnsigned, readVersion } from "./forms.ts";
import type { SourceFile } from "./source_frame.ts";
import type { Unit } from "./unit.ts";

const DW_LNCT_path = 1;
const DW_LNCT_directory_index = 2;
const DW_LNCT_MD5 = 5;

interface PathEntry {
  name: string;
  folder: number;
  md5?: string;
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
  readonly #buildFolder: string;
  readonly #folders: PathEntry[];
  readonly #entries: (PathEntry | undefined)[];
  readonly #files: (SourceFile | undefined)[] = [];

  constructor(unit: Unit, offset: number) {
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
      this.#folders = this.#readDescribedEntries(reader, unit);
      this.#entries = this.#readDescribedEntries(reader, unit);
      this.#buildFolder = unit.root.string(DW_AT_comp_dir) ?? this.#folders[0]?.name ?? "";
    } else {
      // Before DWARF 5, folder 0 is the compiler's own and goes unlisted, and files count from 1.
      this.#buildFolder = unit.root.string(DW_AT_comp_dir) ?? "";
      this.#folders = [{ name: this.#buildFolder, folder: 0 }];
      this.#entries = [undefined];
      for (let name; (name = reader.string());) this.#folders.push({ name, folder: 0 });
      for (let name; (name = reader.string()); reader.uleb(), reader.uleb()) {
        this.#entries.push({ name, folder: readUleb(reader) });
      }
    }
  }

  /** A unit lists every header that it includes, and few of them have code, so paths are joined on demand. */
  file(index: number): SourceFile | undefined {
    const entry = this.#entries[index];
    return entry &&
      (this.#files[index] ??= { path: this.#path(entry), md5: entry.md5, buildFolder: this.#buildFolder });
  }

  #path({ name, folder }: PathEntry): string {
    const parts = [folder === 0 ? "" : this.#buildFolder, this.#folders[folder]?.name ?? "", name];
    // With split DWARF 5, GCC's folder 0 can be empty.
    if (folder === 0) parts[1] ||= this.#buildFolder;
    return posix.join(...parts.slice(Math.max(0, parts.findLastIndex((part) => part.startsWith("/")))));
  }

  /** A list of DWARF 5, which starts by saying what its entries hold. */
  #readDescribedEntries(reader: ByteReader, unit: Unit): PathEntry[] {
    const fields = Array.from({ length: reader.u8() }, () => ({ content: readUleb(reader), form: readUleb(reader) }));
    return Array.from({ length: reader.checkedCount(reader.uleb(), 1, "paths") }, () => {
      const entry: PathEntry = { name: "", folder: 0 };
      for (const { content, form } of fields) {
        const value = readForm(reader, form, this);
        if (content === DW_LNCT_path) entry.name = unit.string(form, value, "line") ?? "";
        else if (content === DW_LNCT_directory_index) entry.folder = value;
        else if (content === DW_LNCT_MD5 && form === DW_FORM_data16) {
          const digest = reader.bytes.subarray(value, value + 16);
          // Assemblers fill in zeros for a file without a checksum when others have one.
          if (digest.some((byte) => byte !== 0)) entry.md5 = hexBytes(digest);
        }
      }
      return entry;
    });
  }
}

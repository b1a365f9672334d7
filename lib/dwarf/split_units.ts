/** With -gsplit-dwarf, the binary keeps the line tables, and functions and inlined calls go to .dwo or .dwp files. */
import { basename, join } from "node:path";
import { ElfFile } from "../elf/elf_file.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { DW_AT_comp_dir, DW_AT_dwo_name, DW_AT_GNU_dwo_name } from "./constants.ts";
import { foldersOf } from "./debug_file.ts";
import { readUnsigned } from "./forms.ts";
import { DebugSections } from "./sections.ts";
import { DwarfFile, type Split, Unit } from "./unit.ts";

const DW_SECT_INFO = 1;
const DW_SECT_ABBREV = 3;
const DW_SECT_STR_OFFSETS = 6;
const DW_SECT_RNGLISTS = 8;

type Shares = Omit<Split, "skeleton"> & { info: number };

/** Finds the other halves of a binary's skeleton units: in BINARY.dwp, where they were compiled, or beside it. */
export class SplitUnits {
  readonly #binary: ElfFile;
  readonly #missing = new Set<string>();
  #package: { file: DwarfFile; index: Map<number, Shares> } | null | undefined;

  constructor(binary: ElfFile) {
    this.#binary = binary;
  }

  get warnings(): string[] {
    const [first, ...others] = this.#missing;
    if (first === undefined) return [];
    const files = others.length > 0 ? `${first} and ${others.length} more are` : `${first} is`;
    const loss = "lines are known, but inlined code counts towards the function that it was inlined into";
    return [`${this.#binary.name}: the split debug information in ${files} missing or from another build: ${loss}`];
  }

  /** The unit that has the entries: the split one where there is one to be found, or else the one given. */
  resolve(skeleton: Unit): Unit {
    const { root } = skeleton;
    const name = root.string(DW_AT_dwo_name) ?? root.string(DW_AT_GNU_dwo_name);
    if (name === undefined) return skeleton;
    const unit = this.#fromPackage(skeleton) ?? this.#fromObject(skeleton, name);
    if (!unit) this.#missing.add(name);
    return unit ?? skeleton;
  }

  #fromPackage(skeleton: Unit): Unit | undefined {
    if (this.#package === undefined) {
      try {
        const file = open(`${this.#binary.name}.dwp`);
        this.#package = file ? { file, index: readPackageIndex(file.sections) } : null;
      } catch (error) {
        this.#package = null;
        throw error;
      }
    }
    const shares = this.#package?.index.get(skeleton.splitId!);
    return shares && new Unit(this.#package!.file, shares.info, { ...shares, skeleton });
  }

  #fromObject(skeleton: Unit, name: string): Unit | undefined {
    const paths = [
      name.startsWith("/") ? name : join(skeleton.root.string(DW_AT_comp_dir) ?? "", name),
      ...foldersOf(this.#binary).flatMap((folder) => [join(folder, name), join(folder, basename(name))]),
    ];
    for (const path of new Set(paths)) {
      const file = open(path);
      for (const offset of file?.unitOffsets() ?? []) {
        const unit = new Unit(file!, offset, { skeleton, abbrev: 0, strOffsets: 0, rnglists: 0 });
        if (unit.splitId === skeleton.splitId) return unit;
      }
    }
    return undefined;
  }
}

function open(path: string): DwarfFile | undefined {
  const bytes = readOptionalFile(path);
  return bytes && new DwarfFile(new DebugSections(new ElfFile(bytes, path)));
}

/** `.debug_cu_index` (DWARF 5, section 7.3.5.3): a hash table from ids to rows, then the rows' offsets by section. */
function readPackageIndex(sections: DebugSections): Map<number, Shares> {
  const reader = sections.reader("cu_index", 4);
  const columnCount = reader.u32();
  const slots = reader.checkedCount(reader.seek(12).u32(), 12, "slots");
  const ids = Array.from({ length: slots }, () => readUnsigned(reader, 8));
  const rows = ids.map(() => reader.u32());
  const table = reader.position;
  const columns = Array.from({ length: reader.checkedCount(columnCount, 4, "columns") }, () => reader.u32());
  const wanted = [DW_SECT_INFO, DW_SECT_ABBREV, DW_SECT_STR_OFFSETS, DW_SECT_RNGLISTS].map((id) => columns.indexOf(id));
  const index = new Map<number, Shares>();
  rows.forEach((row, slot) => {
    if (row === 0) return;
    const [info, abbrev, strOffsets, rnglists] = wanted.map((column) =>
      column < 0 ? 0 : reader.seek(table + 4 * (row * columnCount + column)).u32()
    );
    index.set(ids[slot], { info, abbrev, strOffsets, rnglists });
  });
  return index;
}

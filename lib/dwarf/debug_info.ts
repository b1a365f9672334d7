/** The door to lib/dwarf: from an address to its file, line and inline stack. */
import type { ElfFile } from "../elf/elf_file.ts";
import { AddressMap } from "./address_map.ts";
import { DW_AT_producer } from "./constants.ts";
import { Damage } from "./damage.ts";
import { type DebugSearch, findDebugFile, findSupplement, namedDebugFile } from "./debug_file.ts";
import { Declarations } from "./declarations.ts";
import { codeRanges, readAranges, type UnitRange } from "./ranges.ts";
import { DebugSections } from "./sections.ts";
import type { SourceFile, SourceFrame, SourceFunction } from "./source_frame.ts";
import { SplitUnits } from "./split_units.ts";
import { DwarfFile } from "./unit.ts";
import { NO_FRAMES, UnitFrames } from "./unit_frames.ts";

export type { SourceFile, SourceFrame, SourceFunction } from "./source_frame.ts";

export interface DebugInfoOptions {
  /** The separate debug file of a stripped binary, where its build-id or `.gnu_debuglink` does not lead to it. */
  debugFile?: string | ElfFile;
  /** Where to look for debug files; by default /usr/lib/debug. */
  debugFolders?: readonly string[];
  /** Further files that may be the debug file. One is taken only if it has the build-id. */
  debugCopies?: readonly string[];
}

/**
 * Reads nothing yet, except a `debugFile`: one that is unreadable or from another build is a `HotlensError`. No other
 * fault throws. What is missing or damaged has no frames, and is told in `warnings`.
 */
export function openDebugInfo(elf: ElfFile, options: DebugInfoOptions = {}): DebugInfo {
  const named = options.debugFile === undefined ? undefined : namedDebugFile(elf, options.debugFile);
  return new DebugInfo(elf, named, options);
}

/** A binary's DWARF, read unit by unit as addresses are asked for. */
export class DebugInfo {
  readonly #binary: ElfFile;
  readonly #named: ElfFile | undefined;
  readonly #damage = new Damage();
  readonly #search: DebugSearch;
  readonly #declarations = new Declarations(this.#damage);
  readonly #splitUnits: SplitUnits;
  readonly #units = new Map<number, UnitFrames | undefined>();
  #dwarf: DwarfFile | null | undefined;
  #listed: AddressMap<UnitRange> | undefined;
  #unlisted: AddressMap<UnitRange> | undefined;
  readonly #listedUnits = new Set<number>();

  constructor(binary: ElfFile, named: ElfFile | undefined, options: DebugInfoOptions) {
    this.#binary = binary;
    this.#named = named;
    this.#search = {
      folders: options.debugFolders ?? ["/usr/lib/debug"],
      copies: options.debugCopies ?? [],
      damage: this.#damage,
    };
    this.#splitUnits = new SplitUnits(binary);
  }

  /** The file that has the debug information: the binary, its separate debug file, or none. */
  get file(): ElfFile | undefined {
    return this.#open()?.sections.elf;
  }

  /** About what has been read so far, so ask after the lookups. Having no debug information at all is not a fault. */
  get warnings(): string[] {
    return [...this.#damage.warnings, ...this.#splitUnits.warnings];
  }

  /**
   * Where the code at an address was written, then where that was inlined, and so on outwards; empty when unknown.
   * Consecutive lookups that give the same frames mostly give the very same array.
   */
  frames(address: number): readonly SourceFrame[] {
    return this.#unitAt(address)?.frames(address) ?? NO_FRAMES;
  }

  /** Whether the code at an address was compiled with debug information. Unlike `frames`, this reads no unit. */
  covers(address: number): boolean {
    return this.#rangeAt(address) !== undefined;
  }

  /** The function whose code holds an address. Unlike `frames`, this reads no line table. */
  functionAt(address: number): SourceFunction | undefined {
    return this.#unitAt(address)?.functionAt(address);
  }

  /** The function whose code holds an address, then each one that was inlined anywhere in it. */
  functionsAt(address: number): SourceFunction[] {
    return this.#unitAt(address)?.functionsAt(address) ?? [];
  }

  /** Visits the positions in a file that have code, in no order and with repeats, in the units that lookups reached. */
  visitPositions(path: string, visit: (line: number, column: number) => void): void {
    for (const unit of this.#units.values()) unit?.visitPositions(path, visit);
  }

  /** The compiler that made the code at an address, with the options that it recorded, and the folders that it read. */
  compilationAt(address: number): { producer: string; folders: string[] } | undefined {
    const offset = this.#rangeAt(address)?.unitOffset;
    return offset === undefined ? undefined : this.#damage.survive(() => {
      const unit = this.#dwarf!.unitAt(offset);
      return {
        producer: unit.root.string(DW_AT_producer) ?? "",
        folders: this.#declarations.lineHeader(unit)?.folders ?? [],
      };
    });
  }

  /** What is recorded about a file that a frame has named. */
  sourceFile(path: string): SourceFile | undefined {
    return this.#declarations.files.get(path);
  }

  #open(): DwarfFile | null {
    if (this.#dwarf !== undefined) return this.#dwarf;
    const elf = this.#named ??
      (new DebugSections(this.#binary).has("info")
        ? this.#binary
        : this.#damage.survive(() => findDebugFile(this.#binary, this.#search)));
    if (!elf) return this.#dwarf = null;
    const sections = new DebugSections(elf);
    let supplement: DwarfFile | null | undefined;
    return this.#dwarf = new DwarfFile(sections, () => {
      if (supplement === undefined) {
        const found = this.#damage.survive(() => findSupplement(sections, this.#search));
        supplement = found ? new DwarfFile(new DebugSections(found)) : null;
      }
      return supplement ?? undefined;
    });
  }

  #rangeAt(address: number): UnitRange | undefined {
    const dwarf = this.#open();
    if (!dwarf) return undefined;
    return (this.#listed ??= this.#readListed(dwarf)).get(address) ??
      (this.#unlisted ??= this.#readUnlisted(dwarf)).get(address);
  }

  #unitAt(address: number): UnitFrames | undefined {
    const offset = this.#rangeAt(address)?.unitOffset;
    if (offset === undefined) return undefined;
    if (!this.#units.has(offset)) this.#units.set(offset, this.#readUnit(this.#dwarf!, offset));
    return this.#units.get(offset);
  }

  #readUnit(dwarf: DwarfFile, offset: number): UnitFrames | undefined {
    const skeleton = this.#damage.survive(() => dwarf.unitAt(offset));
    if (!skeleton) return undefined;
    const unit = this.#damage.survive(() => this.#splitUnits.resolve(skeleton)) ?? skeleton;
    return new UnitFrames(unit, this.#declarations, this.#damage);
  }

  #readListed({ sections }: DwarfFile): AddressMap<UnitRange> {
    const ranges = sections.has("aranges") && this.#damage.survive(() => readAranges(sections)) || [];
    for (const { unitOffset } of ranges) this.#listedUnits.add(unitOffset);
    return new AddressMap(ranges);
  }

  /** The units that `.debug_aranges` leaves out, each by its first entry. */
  #readUnlisted(dwarf: DwarfFile): AddressMap<UnitRange> {
    const ranges: UnitRange[] = [];
    const add = (unitOffset: number) => {
      for (const { start, end } of codeRanges(dwarf.unitAt(unitOffset).root)) ranges.push({ start, end, unitOffset });
    };
    this.#damage.survive(() => {
      for (const offset of dwarf.unitOffsets()) {
        if (!this.#listedUnits.has(offset)) this.#damage.survive(() => add(offset));
      }
    });
    return new AddressMap(ranges);
  }
}

/** Finds debug information that is kept outside the binary, in the places where GDB looks for it. */
import { dirname, join, resolve } from "node:path";
import { ElfFile, SHF_EXECINSTR, SHT_NOBITS } from "../elf/elf_file.ts";
import { HotlensError, systemError } from "../io/error.ts";
import { nodeModule } from "../io/node_module.ts";
import { noteInput } from "../io/input_files.ts";
import { ifPermitted, readOptionalFile } from "../io/optional_file.ts";
import { hexBytes } from "../io/text.ts";
import type { Damage } from "./damage.ts";
import { DebugSections } from "./sections.ts";

export interface DebugSearch {
  /** Roots such as /usr/lib/debug. */
  folders: readonly string[];
  /** Further files that may be the debug file, as in perf's cache. */
  copies: readonly string[];
  damage: Damage;
}

/** Checks a debug file that the user named. One that cannot be read or is of another build is an error. */
export function namedDebugFile(binary: ElfFile, source: string | ElfFile): ElfFile {
  const file = typeof source === "string" ? new ElfFile(readNamedFile(source), source) : source;
  if (!new DebugSections(file).has("info")) throw new HotlensError("it has no debug information", { file: file.name });
  const difference = binary.buildId && file.buildId ? otherBuildId(file, binary.buildId) : otherCode(file, binary);
  if (!difference) return file;
  throw new HotlensError(`it is not the debug file of ${binary.name}: ${difference}`, { file: file.name });
}

function readNamedFile(path: string): Uint8Array {
  try {
    noteInput(path, Deno.statSync(path));
    return Deno.readFileSync(path);
  } catch (error) {
    throw systemError(error, "read", path);
  }
}

/** The debug file of a stripped binary: by its build-id, or else by its `.gnu_debuglink`. */
export function findDebugFile(binary: ElfFile, search: DebugSearch): ElfFile | undefined {
  const { buildId } = binary;
  const byId = buildId &&
    firstMatch([...buildIdPaths(buildId, search), ...search.copies], (file) => otherBuildId(file, buildId), search);
  if (byId) return byId;
  const link = readDebugLink(binary);
  if (!link) return undefined;
  const paths = foldersOf(binary).flatMap((folder) =>
    [folder, join(folder, ".debug"), ...search.folders.map((root) => join(root, folder))]
      .map((place) => join(place, link.name))
  ).filter((path) => !pathsOf(binary).includes(path));
  const linked = firstMatch(paths, (file) => otherChecksum(file, link.crc), search);
  if (!linked) search.damage.warn(`${binary.name}: its debug file, ${link.name}, was not found`);
  return linked;
}

/** The file into which dwz moved the entries and strings that several debug files share. */
export function findSupplement(sections: DebugSections, search: DebugSearch): ElfFile | undefined {
  const { elf } = sections;
  const link = readSupplementLink(sections);
  if (!link) throw new HotlensError("an entry refers to a supplementary file, but none is named", { file: elf.name });
  const paths = [
    ...(link.name.startsWith("/") ? [link.name] : foldersOf(elf).map((folder) => join(folder, link.name))),
    ...buildIdPaths(link.id, search),
    ...search.folders.map((root) => join(root, link.name.slice(Math.max(0, link.name.indexOf("/.dwz/"))))),
  ];
  const found = firstMatch(paths, (file) => {
    const id = readSupplementLink(new DebugSections(file))?.id ?? file.buildId;
    return id === link.id ? undefined : `its id is ${id ?? "missing"}, not ${link.id}`;
  }, search);
  if (!found) search.damage.warn(`${elf.name}: its dwz file, ${link.name}, was not found: some functions have no name`);
  return found;
}

/** The folder that a file is in, and that of its target if it is a symbolic link. */
export function foldersOf(file: ElfFile): string[] {
  return [...new Set(pathsOf(file).map(dirname))];
}

function pathsOf({ name }: ElfFile): string[] {
  return ifPermitted(name, () => [Deno.realPathSync(name), resolve(name)]) ?? [];
}

function buildIdPaths(id: string, { folders }: DebugSearch): string[] {
  return folders.map((root) => join(root, ".build-id", id.slice(0, 2), `${id.slice(2)}.debug`));
}

/** `difference` says why a file is not the one wanted. Each that is refused gets a warning. */
function firstMatch(paths: string[], difference: (file: ElfFile) => string | undefined, { damage }: DebugSearch) {
  for (const path of new Set(paths)) {
    const bytes = readOptionalFile(path);
    const file = bytes && damage.survive(() => new ElfFile(bytes, path));
    if (!file) continue;
    const reason = difference(file);
    if (!reason) return file;
    damage.warn(`${path}: ignored, because it is from another build: ${reason}`);
  }
  return undefined;
}

function otherBuildId({ buildId }: ElfFile, expected: string): string | undefined {
  return buildId === expected ? undefined : `its build-id is ${buildId ?? "missing"}, not ${expected}`;
}

function otherChecksum({ bytes }: ElfFile, expected: number): string | undefined {
  const crc = nodeModule("node:zlib").crc32(bytes);
  return crc === expected ? undefined : `its CRC is 0x${crc.toString(16)}, not 0x${expected.toString(16)}`;
}

/** Without build-ids: the code where the file has it, or else the link's checksum, or else where the code lies. */
function otherCode(file: ElfFile, binary: ElfFile): string | undefined {
  let comparedBytes = false;
  for (const section of binary.sections.filter(({ flags }) => flags & SHF_EXECINSTR)) {
    const twin = file.section(section.name);
    const reason = `its section ${section.name} differs`;
    if (twin?.address !== section.address || twin.size !== section.size) return reason;
    if (twin.type === SHT_NOBITS) continue;
    const code = binary.storedBytes(section);
    if (file.storedBytes(twin).some((byte, i) => byte !== code[i])) return reason;
    comparedBytes = true;
  }
  const link = comparedBytes ? undefined : readDebugLink(binary);
  return link && otherChecksum(file, link.crc);
}

function readDebugLink(binary: ElfFile): { name: string; crc: number } | undefined {
  const section = binary.section(".gnu_debuglink");
  if (!section) return undefined;
  const reader = binary.reader(section);
  const name = reader.string();
  return { name, crc: reader.seek(Math.ceil(reader.position / 4) * 4).u32() };
}

/** From GNU's `.gnu_debugaltlink` or DWARF 5's `.debug_sup`. The supplement itself has the latter too, with its id. */
function readSupplementLink(sections: DebugSections): { name: string; id: string } | undefined {
  const section = sections.elf.section(".gnu_debugaltlink");
  if (section) {
    const reader = sections.elf.reader(section);
    return { name: reader.string(), id: hexBytes(reader.take(reader.remaining)) };
  }
  if (!sections.has("sup")) return undefined;
  const reader = sections.reader("sup", 3);
  return { name: reader.string(), id: hexBytes(reader.take(reader.uleb())) };
}

/** Finds the file that ran as a module. */
import { basename, isAbsolute, join } from "node:path";
import type { Binary } from "../binary/binary.ts";
import { ElfFile, SHT_NOBITS } from "../elf/elf_file.ts";
import { HotlensError } from "../io/error.ts";
import { ifPermitted, readOptionalFile } from "../io/optional_file.ts";
import type { Host } from "../observation/observation.ts";
import type { ObservedModule } from "../observation/places.ts";
import { fitsMappings, isSameBuild, wasReplaced } from "./identity.ts";
import {
  besideRecording,
  byBuildId,
  cacheEntries,
  debugFolders,
  isRunningRelease,
  type SearchPlaces,
  statIfPermitted,
  underSymfs,
} from "./search.ts";

export const VDSO = "[vdso]";

export interface FoundFile {
  /** It goes by its recorded path if it came from a cache, since its sources and debug files lie near that. */
  elf: ElfFile;
  /** The same for every copy of the file. */
  key: string;
  /** Whether its build-id proves it to be the one. */
  isCertain: boolean;
}

export interface MissingFile {
  /** Why each file that was there is not the one. */
  refusals: string[];
}

interface FileCandidate {
  path: string;
  /** `recorded` is the very path that ran. */
  origin: "given" | "recorded" | "near" | "cache";
}

/** `known` gives the binary that was read before under a key, which spares reading the file again. */
export function findFile(
  module: ObservedModule,
  host: Host,
  search: SearchPlaces,
  known: (key: string) => Binary | undefined,
): FoundFile | MissingFile {
  const refusals: string[] = [];
  const { buildId } = module;
  const recordedAt = statIfPermitted(search.recording)?.mtime ?? undefined;
  for (const { path, origin } of candidatesOf(module, search)) {
    const stat = statIfPermitted(path);
    if (!stat?.isFile) continue;
    const keyOf = (id: string | undefined) => `${id ?? `${path} ${stat.mtime?.getTime()}`} ${stat.size}`;
    const elf = known(keyOf(buildId))?.elf ?? openElf(path, origin === "cache" ? module.path : path);
    const isReplaced = !buildId && origin === "recorded" && wasReplaced(module, stat, recordedAt);
    const refusal = typeof elf === "string"
      ? elf
      : isReplaced
      ? "has changed since the recording"
      : otherBuild(module, elf);
    if (typeof elf !== "string" && !refusal) return { elf, key: keyOf(elf.buildId), isCertain: buildId !== undefined };
    if (origin === "cache") refusals.push(`its copy by build-id ${refusal}`);
    else if (origin !== "near" && !search.symfs.includes(path)) refusals.push(`${path} ${refusal}`);
  }
  const vdso = module.path === VDSO ? ownVdso() : undefined;
  if (vdso && (buildId ? isSameBuild(buildId, vdso.buildId) : isRunningRelease(host))) {
    return { elf: vdso, key: `${vdso.buildId} ${vdso.bytes.length}`, isCertain: buildId !== undefined };
  }
  return { refusals: [...new Set(refusals)] };
}

/** With a build-id to check them by, any number of places can be tried. */
function candidatesOf({ path, buildId }: ObservedModule, search: SearchPlaces): FileCandidate[] {
  const from = (origin: FileCandidate["origin"], paths: string[]) => paths.map((path) => ({ path, origin }));
  const given = search.symfs.filter((file) => buildId !== undefined || basename(file) === basename(path));
  const named = [
    ...from("given", [...given, ...underSymfs(search, path)]),
    ...from("recorded", isAbsolute(path) ? [path] : []),
  ];
  if (buildId === undefined) return named;
  const cached = cacheEntries(search, buildId).flatMap((entry) => [join(entry, path === VDSO ? "vdso" : "elf"), entry]);
  const packaged = [...debugFolders(search), "/usr/lib"].flatMap((root) => byBuildId(root, buildId));
  return [
    ...named,
    ...from("near", [besideRecording(search, path)]),
    ...from("cache", [...cached, ...packaged, ...packaged.map((file) => `${file}.debug`)]),
  ];
}

/** The file, or why it cannot be used. */
function openElf(path: string, name: string): ElfFile | string {
  const bytes = readOptionalFile(path);
  try {
    return bytes ? new ElfFile(bytes, name) : "cannot be read";
  } catch (error) {
    if (error instanceof HotlensError) return `cannot be used (${error.reason})`;
    throw error;
  }
}

function otherBuild(module: ObservedModule, elf: ElfFile): string | undefined {
  const isSame = module.buildId === undefined ? fitsMappings(module, elf) : isSameBuild(module.buildId, elf.buildId);
  if (!isSame) return "is another build";
  return elf.section(".text")?.type === SHT_NOBITS ? "has only debug information" : undefined;
}

/** The kernel maps the same vdso into every process, and so into ours. */
export function ownVdso(): ElfFile | undefined {
  return ifPermitted("/proc/self/mem", () => {
    const [start, end] = /^(\w+)-(\w+) .*\[vdso\]$/m.exec(Deno.readTextFileSync("/proc/self/maps"))!.slice(1)
      .map((digits) => parseInt(digits, 16));
    const bytes = new Uint8Array(end - start);
    using memory = Deno.openSync("/proc/self/mem");
    memory.seekSync(start, Deno.SeekMode.Start);
    memory.readSync(bytes);
    return new ElfFile(bytes, VDSO);
  });
}

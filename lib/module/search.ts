/** The places where the files of a recording are looked for. */
import { basename, dirname, join } from "node:path";
import { environment } from "../io/environment.ts";
import { ifPermitted, readOptionalFile } from "../io/optional_file.ts";
import { decodeText } from "../io/text.ts";
import type { Host } from "../observation/observation.ts";

export interface SearchPlaces {
  /** Files and folders that the user gave. */
  readonly symfs: readonly string[];
  /** The path of the recording. */
  readonly recording: string;
}

/** The folder beside its recordings in which `hotlens run --keep` puts the files that ran, each under its path. */
export const KEPT_FILES = "hotlens-files";

/** Where a recorded path may be under the given files and folders, and among the kept files. */
export function underSymfs({ symfs, recording }: SearchPlaces, path: string): string[] {
  const given = symfs.flatMap((root) => [join(root, path), join(root, basename(path))]);
  return [...given, join(dirname(recording), KEPT_FILES, path)];
}

export function besideRecording({ recording }: SearchPlaces, path: string): string {
  return join(dirname(recording), basename(path));
}

/**
 * The entries for a build-id in perf's cache: the user's own, and any that `perf archive` carried along. An entry is a
 * folder with `elf`, `debug`, `vdso` or `kallsyms`.
 */
export function cacheEntries(search: SearchPlaces, buildId: string): string[] {
  const home = environment("HOME");
  const own = environment("PERF_BUILDID_DIR") ?? (home && join(home, ".debug"));
  const carried = [...search.symfs, dirname(search.recording)].flatMap((root) => [root, join(root, ".debug")]);
  return [...carried, ...own ? [own] : []].flatMap((root) => byBuildId(root, buildId));
}

/** The roots of separate debug files. */
export function debugFolders({ symfs, recording }: SearchPlaces): string[] {
  const kept = join(dirname(recording), KEPT_FILES, "usr/lib/debug");
  return [...symfs.flatMap((root) => [join(root, "usr/lib/debug"), root]), kept, "/usr/lib/debug"];
}

/** Old versions of perf pad a short id with zeros in the recording, and not in the cache. */
export function byBuildId(root: string, buildId: string): string[] {
  const ids = new Set([buildId, buildId.replace(/(0{8})+$/, "")]);
  return Array.from(ids, (id) => join(root, ".build-id", id.slice(0, 2), id.slice(2)));
}

/** Whether the kernel that runs now has the release that a recording states. */
export function isRunningRelease({ kernelRelease }: Host): boolean {
  const release = readOptionalFile("/proc/sys/kernel/osrelease");
  return release !== undefined && decodeText(release).trim() === kernelRelease;
}

export function statIfPermitted(path: string): Deno.FileInfo | undefined {
  return ifPermitted(path, () => Deno.statSync(path));
}

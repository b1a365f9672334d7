/** A folder of recordings that can be opened on another machine, after the builds are gone. */
import { existsSync, rmSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { Damage } from "../dwarf/damage.ts";
import { findDebugFile } from "../dwarf/debug_file.ts";
import { ElfFile, isElf } from "../elf/elf_file.ts";
import { HotlensError, systemError } from "../io/error.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { ownVdso, VDSO } from "../module/files.ts";
import { jitMapPath } from "../module/jit.ts";
import { byBuildId, KEPT_FILES } from "../module/search.ts";
import type { Observation } from "../observation/observation.ts";
import { isFile } from "../observation/places.ts";
import { NOTES_FILE } from "../recording/run_notes.ts";
import { type SideName, SIDES } from "../stats/sides.ts";

/** Copies of the stack hold the program's memory. */
export const PRIVATE = { mode: 0o700, recursive: true };

/** Makes the folder. What an earlier run kept there may be replaced, and nothing else. */
export function prepareKept(folder: string): void {
  try {
    Deno.mkdirSync(folder, PRIVATE);
  } catch (error) {
    throw systemError(error, "create", folder);
  }
  for (const file of SIDES.map((side) => join(folder, side))) {
    if (!existsSync(file) || existsSync(join(file, NOTES_FILE))) continue;
    throw new HotlensError("it exists, and hotlens run did not make it; keep the recordings in another folder", {
      file,
    });
  }
}

/** Puts the sides that were recorded under `staging` in the place of any earlier ones. */
export function moveKept(staging: string, folder: string, sides: readonly SideName[]): void {
  for (const side of SIDES) rmSync(join(folder, side), { recursive: true, force: true });
  for (const side of sides) Deno.renameSync(join(staging, side), join(folder, side));
}

/** Copies the files that ran, their debug files and the names of the kernel's and of JIT code to beside the recordings. */
export function copyFilesThatRan(observations: readonly Observation[], folder: string): void {
  const root = join(folder, KEPT_FILES);
  const put = (path: string, bytes: Uint8Array) => {
    Deno.mkdirSync(dirname(join(root, path)), PRIVATE);
    Deno.writeFileSync(join(root, path), bytes, { mode: 0o600 });
  };
  for (const path of new Set(observations.flatMap(pathsOf))) {
    const bytes = path === VDSO ? ownVdso()?.bytes : readOptionalFile(path);
    if (!bytes || (!isElf(bytes) && !/kallsyms$|\.map$/.test(path))) continue;
    put(path, bytes);
    const elf = isElf(bytes) ? new ElfFile(bytes, path) : undefined;
    const debug = elf && findDebugFile(elf, { folders: ["/usr/lib/debug"], copies: [], damage: new Damage() });
    if (!debug) continue;
    const place = elf.buildId ? `${byBuildId("usr/lib/debug", elf.buildId)[0]}.debug` : undefined;
    put(place ?? join(dirname(path), basename(debug.name)), debug.bytes);
  }
}

function pathsOf({ places, host, metric }: Observation): string[] {
  return places.modules.flatMap((module) => {
    if (module === places.kernel) return host.kernelAnchor && metric.excludes !== "kernel" ? "/proc/kallsyms" : [];
    if (module.addressing === "anonymous") return jitMapPath(module.pid!);
    return isFile(module) && (isAbsolute(module.path) || module.path === VDSO) ? module.path : [];
  });
}

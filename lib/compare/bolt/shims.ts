import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { HotlensError, systemError } from "../../io/error.ts";
import { writeOutput } from "../../io/output.ts";
import { hasPrefix } from "../../io/text.ts";

const SHIM_NAMES = ["llvm-bolt", "perf2bolt", "llvm-boltdiff", "llvm-bolt-heatmap"];
/** Tells a shim from a real program, so it must never change. */
const SHIM_START = "#!/bin/sh\n# Written by hotlens bolt-wrapper install.\n";

export interface Installation {
  /** The paths that now lead to the wrapper. */
  shims: string[];
  warnings: string[];
}

/**
 * Writes the four shims, each of which runs `launcher` with its own path and its arguments. Earlier shims are replaced
 * and nothing else is. A real `llvm-bolt` stops the installation, since the others are usually links to it.
 */
export async function installShims(folder: string, launcher: readonly string[]): Promise<Installation> {
  await Deno.mkdir(folder, { recursive: true }).catch((error) => Promise.reject(systemError(error, "create", folder)));
  const script = `${SHIM_START}exec ${launcher.map(shellWord).join(" ")} "$0" "$@"\n`;
  const installation: Installation = { shims: [], warnings: [] };
  for (const name of SHIM_NAMES) {
    const path = join(folder, name);
    const existing = await Deno.lstat(path).catch(() => undefined);
    if (existing && !isShim(path)) {
      const reason = `it exists and is not a shim, so it was left alone; rename it to ${name}.real and install again`;
      if (name === SHIM_NAMES[0]) throw new HotlensError(reason, { file: path });
      installation.warnings.push(`${path}: ${reason}`);
      continue;
    }
    await writeOutput(path, script);
    await Deno.chmod(path, 0o755);
    installation.shims.push(path);
  }
  return installation;
}

/** Whether a path is a shim or a link to one. */
export function isShim(path: string): boolean {
  try {
    if (!Deno.statSync(path).isFile) return false;
    using file = Deno.openSync(path);
    const start = new Uint8Array(SHIM_START.length);
    file.readSync(start);
    return hasPrefix(start, SHIM_START);
  } catch {
    return false;
  }
}

/** A program's path as given, then with its links followed. */
export function spellingsOf(program: string): string[] {
  try {
    return [...new Set([resolve(program), Deno.realPathSync(program)])];
  } catch {
    return [resolve(program)];
  }
}

/** The real `llvm-bolt-heatmap` of the build that `bolt` belongs to, if it has one. */
export function heatmapBeside(bolt: string): string | undefined {
  const spellings = spellingsOf(bolt);
  // Debian's /usr/bin holds several versions: the partner of llvm-bolt-19 is llvm-bolt-heatmap-19.
  const suffixed = spellings.flatMap((path) => {
    const suffix = /^llvm-bolt(.+)$/.exec(basename(path))?.[1];
    return suffix ? [join(dirname(path), `llvm-bolt-heatmap${suffix}`)] : [];
  });
  const plain = spellings.flatMap((path) => ["", ".real"].map((end) => join(dirname(path), `llvm-bolt-heatmap${end}`)));
  return [...suffixed, ...plain].find((path) => existsSync(path) && !isShim(path));
}

/** Quotes a word for a POSIX shell, where it needs that. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

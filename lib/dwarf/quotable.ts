/** Which source files a report may quote. Debug information can name any file, and reports get posted. */
import { dirname, join, relative } from "node:path";
import { environment } from "../io/environment.ts";
import { ifPermitted } from "../io/optional_file.ts";

/** Folders that hold much besides one project. */
const SHARED_FOLDER =
  /^\/(etc|opt|mnt|media|srv|run|dev|proc|sys|root|tmp|usr(\/local)?|var(\/tmp)?|(home|Users)(\/[^/]+)?)?$/;
/** Where compilers and package managers keep their headers and libraries. */
const SYSTEM_SOURCE = /^\/(usr|nix\/store)\/|\/(include\/c\+\+|lib\/(clang|gcc)|\.cargo|\.rustup|pkg\/mod|sysroot)\//;

/** The checkout that holds the working folder, or else that folder; nothing if that is no project of its own. */
export function projectFolder(): string | undefined {
  const working = realPath(".");
  const home = realPath(environment("HOME") ?? "/") ?? "/";
  const isShared = (folder: string) => SHARED_FOLDER.test(folder) || `${home}/`.startsWith(`${folder}/`);
  if (working === undefined || isShared(working)) return undefined;
  for (let folder = working; !isShared(folder); folder = dirname(folder)) {
    const marks = [".git", ".hg", ".jj"].map((name) => join(folder, name));
    if (marks.some((mark) => ifPermitted(mark, () => Deno.lstatSync(mark)))) return folder;
  }
  return working;
}

/** Whether a file lies under a folder once links are followed, and is not hidden there, as `.git/config` is. */
export function isQuotable(file: string, folder: string | undefined): boolean {
  const root = folder && realPath(folder);
  const path = realPath(file);
  return !!root && !!path && !relative(root, path).split("/").some((name) => name.startsWith("."));
}

export function isSystemSource(file: string): boolean {
  return SYSTEM_SOURCE.test(realPath(file) ?? file);
}

function realPath(path: string): string | undefined {
  return ifPermitted(path, () => Deno.realPathSync(path));
}

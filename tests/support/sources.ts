import { posix } from "node:path";
import { inRepository } from "./process.ts";

/** Every file under a folder, as paths from the repository's root. */
export function filesUnder(folder: string): string[] {
  return Array.from(Deno.readDirSync(inRepository(folder)))
    .flatMap(({ name, isDirectory }) => isDirectory ? filesUnder(`${folder}/${name}`) : [`${folder}/${name}`])
    .sort();
}

export interface SourceFile {
  path: string;
  /** Without block comments and whole-line comments, whose examples import and print as they please. */
  code: string;
  /** What it imports or re-exports, statically or not, types included. Our own files are paths from the root. */
  imports: string[];
}

export function sourceFile(path: string): SourceFile {
  const code = Deno.readTextFileSync(inRepository(path)).replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "");
  const specifiers = code.matchAll(/(?:^(?:import|export|\})[^"`;\n]*\bfrom |^import |\bimport\(\s*)"([^"]+)"/gm);
  const imports = Array.from(specifiers, ([, to]) => to.startsWith(".") ? posix.join(posix.dirname(path), to) : to);
  return { path, code, imports };
}

/** The product's source. */
export const SOURCES = ["mod.ts", ...filesUnder("lib"), ...filesUnder("kernel")]
  .filter((path) => /\.[jt]s$/.test(path)).map(sourceFile);

import { join } from "node:path";
import { systemError } from "./error.ts";
import { type Source, sourceName } from "./input.ts";
import { ifPermitted } from "./optional_file.ts";

/** The files in a folder, but for hidden ones, in the order of their names. Nothing if the source is no folder. */
export function filesOf(source: Source): string[] | undefined {
  const folder = sourceName(source);
  if (source instanceof Uint8Array || !ifPermitted(folder, () => Deno.statSync(folder).isDirectory)) return undefined;
  try {
    const names = Array.from(Deno.readDirSync(folder), ({ name }) => name).filter((name) => !name.startsWith("."));
    // Numbers sort by their value, so that run.10 follows run.9.
    const padded = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
    return names.sort((a, b) => padded(a) < padded(b) ? -1 : 1).map((name) => join(folder, name))
      .filter((path) => Deno.statSync(path).isFile);
  } catch (error) {
    throw systemError(error, "read", folder);
  }
}

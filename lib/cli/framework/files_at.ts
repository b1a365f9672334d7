import { systemError } from "../../io/error.ts";
import { compareNames } from "../../io/text.ts";

/** The path itself, or all files under it by name if it is a folder. */
export function filesAt(path: string): string[] {
  try {
    if (path === "-" || !Deno.statSync(path).isDirectory) return [path];
    return Array.from(Deno.readDirSync(path)).sort((a, b) => compareNames(a.name, b.name)).flatMap((entry) => {
      const inner = `${path.replace(/\/$/, "")}/${entry.name}`;
      // Links to folders are not followed, as they may form a circle.
      return entry.isDirectory ? filesAt(inner) : Deno.statSync(inner).isFile ? [inner] : [];
    });
  } catch (error) {
    throw systemError(error, "read", path);
  }
}

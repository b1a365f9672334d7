import { HotlensError, quoted } from "../io/error.ts";
import type { Source } from "../io/input.ts";
import { readFields } from "./fields.ts";

/**
 * Reads a table of renames, as `cxxmap` writes it and `profdata merge -r` takes it: lines of `OLD NEW`, and comments
 * that start with `#`. The first entry for a name counts.
 *
 * @example
 * ```ts
 * import { loadRenames } from "@hotlens/hotlens";
 *
 * const renames = await loadRenames(new TextEncoder().encode("parse parse_header\n"));
 * console.log(renames.get("parse")); // parse_header
 * ```
 */
export async function loadRenames(source: Source): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  for (const { fields, place } of await readFields(source, "a table of renames")) {
    if (fields.length !== 2) {
      const isRule = fields.length === 3 && /^(name|type|encoding)$/.test(fields[0]);
      const hint = isRule ? "; that is a rule, and `hotlens cxxmap` makes the table from rules" : "";
      throw new HotlensError(`expected 'old_symbol new_symbol', found ${quoted(fields.join(" "))}${hint}`, place);
    }
    renames.getOrInsert(fields[0], fields[1]);
  }
  return renames;
}

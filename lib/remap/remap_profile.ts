import { HotlensError, quoted } from "../io/error.ts";
import { checkProfile } from "../profile/contract/base_profile.ts";
import type { Profile } from "../profile/profile.ts";
import { nameMd5 } from "../symbols/md5.ts";
import { withSymbol } from "./profile_name.ts";

/**
 * Gives symbols new names: a table from old to new, or a function that returns `undefined` to leave one alone. A
 * function is given the bare symbol of a name such as `file;symbol` or `symbol/1`; a table may hold either.
 */
export type Remapper = ReadonlyMap<string, string> | ((symbol: string) => string | undefined);

/**
 * A copy of a profile of any kind with its symbols renamed: functions, inlinees, call targets, contexts, vtables and
 * the symbol list. Functions that then have one name are merged. Several remappers are applied in turn, each to what
 * the one before it gave. A name known only by its MD5 hash is renamed if a table holds it.
 *
 * @example
 * ```ts
 * import { loadProfile, remapProfile } from "@hotlens/hotlens";
 *
 * const profile = await loadProfile("examples/renames/old.proftext");
 * const renamed = remapProfile(profile, [new Map([["main", "run"]]), (symbol) => symbol.replace("3geo", "6shapes")]);
 * console.log(renamed.symbolNames());
 * ```
 */
export function remapProfile<Kind extends Profile>(profile: Kind, remappers: Remapper | readonly Remapper[]): Kind {
  checkProfile(profile);
  const steps = [remappers].flat().map(checked);
  const rename = (name: string) => steps.reduce((name, step) => applied(step, name) ?? name, name);
  const hashes = new Set("hashedNames" in profile ? profile.hashedNames() : []);
  const hashed = new Map<bigint, string>();
  for (const step of hashes.size > 0 ? steps : []) {
    for (const name of typeof step === "function" ? [] : step.keys()) {
      const hash = nameMd5(name);
      if (hashes.has(hash)) hashed.set(hash, rename(name));
    }
  }
  const renamed = profile.renamed(rename, hashed) as Kind;
  const unseen = hashes.size - hashed.size;
  if (unseen === 0 || !steps.some((step) => typeof step === "function")) return renamed;
  const warning =
    `${unseen} of the names are known only by their MD5 hashes, which a function cannot rename; give a table`;
  return Object.assign(renamed, { warnings: [...renamed.warnings, warning] });
}

function checked(remapper: Remapper): Remapper {
  if (typeof remapper === "function" || typeof remapper?.get === "function") return remapper;
  throw new HotlensError("a remapper is a Map of names or a function; for rules, pass mapSymbols(...).renames");
}

function applied(remapper: Remapper, name: string): string | undefined {
  if (typeof remapper === "function") return withSymbol(name, (symbol) => checkedName(symbol, remapper(symbol)));
  const lookUp = (key: string) => checkedName(key, remapper.get(key));
  return lookUp(name) ?? withSymbol(name, lookUp);
}

function checkedName(old: string, name: unknown): string | undefined {
  if (name === undefined || name === null) return undefined;
  if (typeof name === "string" && (name !== "" || old === "")) return name;
  throw new HotlensError(`a remapper gives a name or undefined, but gave ${quoted(String(name))} for ${quoted(old)}`);
}

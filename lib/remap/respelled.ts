/**
 * Functions whose names change though nobody renamed them: a local one whose file was renamed, one that became static
 * or stopped being so, and any Rust function once its crate has other metadata.
 */
import type { Canonicalizer } from "../symbols/canonicalizer.ts";
import { NONE } from "../symbols/itanium/nodes.ts";
import { type Namesake, pairNamesakes } from "./pair_namesakes.ts";
import { type ProfileName, splitProfileName } from "./profile_name.ts";
import { instrumentedFunctions, localFunctions, type ProgramVersion } from "./program.ts";
import { rustIdentity } from "./rust_identity.ts";

/** A program, with those of its names that the other has no equivalent of. */
export interface Leftovers {
  program: ProgramVersion;
  names: readonly string[];
}

interface Leftover extends Namesake, ProfileName {
  name: string;
  /** Whether the name is just what the compiler or BOLT looks for: it has its file, or would if it were local. */
  isWhole: boolean;
}

/** BOLT's `/file/N`. */
const BOLT_FILE = /^\/(.+)\/\d+/s;

/** From old names to new ones. `after` is not asked for where no old name is of those kinds. */
export function respelledNames(
  before: Leftovers,
  after: () => Leftovers,
  canonicalizer: Canonicalizer,
): Map<string, string> {
  const olds = leftovers(before, [], canonicalizer);
  if (olds.length === 0) return new Map();
  const news = after();
  const locals = olds.some(({ prefix }) => prefix !== "") ? localFunctions(news.program) : [];
  const pairs = pairNamesakes(olds, leftovers(news, locals, canonicalizer));
  const baseNames = new Set(locals.map(({ file }) => file));
  return new Map(pairs.entries().map(([old, fn]) => [old.name, spelled(old, fn, baseNames)]));
}

function leftovers(
  { program, names }: Leftovers,
  locals: readonly { symbol: string; file: string }[],
  canonicalizer: Canonicalizer,
): Leftover[] {
  const instrumented = instrumentedFunctions(program);
  const localsOf = Map.groupBy(locals, ({ symbol }) => symbol);
  return names.flatMap((name) => {
    const { prefix, symbol, suffix } = splitProfileName(name) ?? { prefix: "", symbol: name, suffix: "" };
    const file = prefix.slice(0, -1) || (BOLT_FILE.exec(suffix)?.[1] ?? "");
    const isWhole = instrumented !== undefined || file !== "";
    const rust = rustIdentity(symbol);
    if (!isWhole && rust === undefined && !localsOf.has(name)) return [];
    const identity = rust ?? canonicalizer.key(symbol);
    if (identity === NONE) return [];
    const leftover = { ...instrumented?.get(name), name, prefix, symbol, suffix, file, isWhole, identity };
    return localsOf.get(name)?.map((local) => ({ ...leftover, file: local.file })) ?? [leftover];
  });
}

/** The new function's name, in the manner of the old profile. `baseNames` are the files of a new binary. */
function spelled(old: Leftover, fn: Leftover, baseNames: ReadonlySet<string>): string {
  if (old.isWhole && fn.isWhole && (old.suffix === "") === (fn.suffix === "")) return fn.name;
  const folder = old.prefix.slice(0, old.prefix.lastIndexOf("/") + 1);
  const hasMoved = old.prefix !== "" && baseNames.has(fn.file);
  return (hasMoved ? folder + fn.file + old.prefix.at(-1) : old.prefix) + fn.symbol + old.suffix;
}

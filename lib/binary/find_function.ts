import { HotlensError, quoted } from "../io/error.ts";
import { nearestWords } from "../io/nearest.ts";
import { demangle } from "../symbols/demangle.ts";
import { tagIn, tagOf } from "../symbols/name_tag.ts";
import { briefName, isPartialName, partialNameTest, withoutNoLine } from "../symbols/printed_name.ts";
import type { BinaryFunction, Surroundings } from "./binary_function.ts";

/**
 * A symbol, a demangled name with or without its parameters and outer scopes, a name as any view prints it or only its
 * tag, a link-time address, a table's row, a finding or a culprit.
 */
export type FunctionQuery =
  | string
  | number
  | bigint
  | BinaryFunction
  | { readonly name: string; readonly symbol?: string | null; readonly beforeSymbol?: string | null };

export interface Searchable extends Surroundings {
  readonly all: readonly BinaryFunction[];
}

const MAX_LISTED = 8;
const LONGEST_LISTED = 200;

const byTag = new WeakMap<Searchable, Map<string, BinaryFunction[]>>();

export function plainName(symbol: string): string {
  return demangle(symbol, { parameters: false, templateArguments: false });
}

/** The functions that a query names most exactly. */
export function searchFunctions(binary: Searchable, query: FunctionQuery): BinaryFunction[] {
  if (typeof query === "object") return query ? searchByObject(binary, query) : [];
  if (typeof query !== "string" || /^0x[\da-f]+$/i.test(query)) {
    const address = typeof query === "number" && !Number.isInteger(query) ? -1n : BigInt(query ?? -1);
    const fn = binary.functionAt(Number(address - binary.image.elf.base));
    return fn ? [fn] : [];
  }
  query = withoutNoLine(query);
  const { symbols } = binary;
  const exact = symbols.named(symbols.names.find(query));
  const named = exact.length > 0 ? exact : [symbols.resolve(query)].filter((symbol) => symbol !== undefined);
  if (named.length > 0) return [...new Set(named.map(({ fragment }) => binary.all[fragment.owner]))];
  const tag = tagIn(query);
  if (tag) {
    return byTag.getOrInsertComputed(binary, ({ all }) => Map.groupBy(all, (fn) => tagOf(fn.symbol))).get(tag) ?? [];
  }
  if (isPartialName(query)) return binary.all.filter(partialNameTest(query));
  // Demangling every symbol takes seconds in a large binary, and a mangled name holds its identifiers as they are.
  const words: string[] =
    query.replace(/\(anonymous namespace\)/g, "").replace(/(operator|decltype|['<([{]).*/s, "").match(/\w+/g) ?? [];
  const word = words.includes("std") ? "" : words.at(-1) ?? "";
  const squeeze = (text: string) => text.replaceAll(" ", "");
  const wanted = squeeze(query);
  const spellings = binary.all.flatMap((fn) =>
    fn.aliases.filter((alias) => alias.includes(word)).map((alias) => ({
      fn,
      names: [
        alias === fn.symbol ? fn.name : demangle(alias),
        demangle(alias, { parameters: false }),
        plainName(alias),
        briefName(alias),
      ]
        .map(squeeze),
    }))
  );
  const tests = [
    (names: string[]) => names[0] === wanted,
    (names: string[]) => names.includes(wanted),
    (names: string[]) => names.some((name) => name.endsWith(`::${wanted}`)),
    (names: string[]) =>
      names.some((name) => name.replace(/\[(abi:|clone).*?\]|\(\..*\)$/g, "").split("::").at(-1) === wanted),
  ];
  for (const test of tests) {
    const found = new Set(spellings.filter(({ names }) => test(names)).map(({ fn }) => fn));
    if (found.size > 0) return [...found];
  }
  return [];
}

/** A function stands for itself. A row, or a function's counts, stands for its symbol, and its address breaks a tie. */
function searchByObject(binary: Searchable, query: Extract<FunctionQuery, object>): BinaryFunction[] {
  if ("binary" in query) return query.binary === binary ? [query] : [];
  if ("function" in query) return searchFunctions(binary, query.function as BinaryFunction);
  const symbol = query.symbol ?? query.beforeSymbol;
  // A line of source and a culprit have only a name, and what has no name has a symbol of `null`.
  const text = "symbol" in query ? symbol : query.name;
  const named = text ? searchFunctions(binary, text) : [];
  const [located] = "address" in query && typeof query.address === "string"
    ? searchFunctions(binary, query.address)
    : [];
  return named.includes(located) ? [located] : named;
}

/** The error for a query with no result, or with several. */
export function lookupError(
  binaries: readonly Searchable[],
  query: FunctionQuery,
  found: readonly BinaryFunction[],
): HotlensError {
  const shown = typeof query === "string"
    ? quoted(query)
    : typeof query === "object"
    ? query?.name
    : `0x${query?.toString(16)}`;
  const file = [...new Set(binaries.map(({ file }) => file))].join(" and ");
  if (found.length > 1) {
    const lines = found.slice(0, MAX_LISTED).map((fn) =>
      `\n  ${fn.address}  ${listedName(fn)}${fn.file ? ` (${fn.file})` : ""}`
    );
    const more = found.length > MAX_LISTED ? `\n  and ${found.length - MAX_LISTED} more` : "";
    return new HotlensError(
      `${shown} names ${found.length} functions; give an address or a full name:${lines.join("")}${more}`,
      { file },
    );
  }
  if (typeof query === "object") return new HotlensError(`${shown} is no function of this build`, { file });
  if (typeof query !== "string") return new HotlensError(`no function at ${shown}`, { file });
  const names = binaries.flatMap(({ all }) => all.map(({ symbol }) => plainName(symbol)));
  const byLastPart = Map.groupBy(names, (name) => name.split("::").at(-1)!);
  const wanted = query.replace(/\(.*/s, "");
  const parts = nearestWords(wanted.split("::").at(-1)!, byLastPart.keys(), MAX_LISTED);
  const nearest = new Set([
    ...nearestWords(wanted, names, MAX_LISTED),
    ...parts.flatMap((part) => byLastPart.get(part)!),
  ]);
  const hint = nearest.size > 0 ? `; the nearest are:\n  ${[...nearest].slice(0, MAX_LISTED).join("\n  ")}` : "";
  return new HotlensError(`no function ${shown}${hint}`, { file });
}

function listedName({ name, symbol }: BinaryFunction): string {
  return name.length > LONGEST_LISTED ? `${name.slice(0, LONGEST_LISTED)}… ${tagOf(symbol)}` : name;
}

/** For completion in a notebook: the names that start with a prefix, or have a scope that does, in the given order. */
export function completeNames(functions: Iterable<{ readonly symbol: string }>, prefix: string): string[] {
  const MAX_COMPLETIONS = 100;
  const names = new Set<string>();
  const word = /\w*$/.exec(prefix)![0];
  for (const { symbol } of functions) {
    if (!symbol.includes(word)) continue;
    const name = prefix.startsWith("_Z") ? symbol : plainName(symbol);
    if (name.startsWith(prefix) || name.includes(`::${prefix}`)) names.add(name);
    if (names.size === MAX_COMPLETIONS) break;
  }
  return [...names];
}

/** The method through which a value offers completions for a string argument to the kernel. */
export const COMPLETE: unique symbol = Symbol.for("hotlens.complete");

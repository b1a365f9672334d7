import { HotlensError, quoted } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { ANYTHING, checkOptions, COUNT, FLAG, oneOf } from "../../io/options.ts";
import { nameMd5 } from "../../symbols/md5.ts";
import { type Column, Table } from "../../table/table.ts";
import { BaseProfile } from "../contract/base_profile.ts";
import { checkQuery, nearestHint, spellingsOf } from "../contract/named_function.ts";
import { checkFactor, jsonSafe } from "../contract/plain_count.ts";
import { type ProfileSummary, thresholds } from "../contract/summary.ts";
import { type ColdContextOptions, flattened, withoutColdContexts } from "./layouts.ts";
import { nested } from "./nesting.ts";
import { NONE } from "./node_store.ts";
import { functionData, type SampleFunction, type SampleProfileData, treeFromData } from "./sample_data.ts";
import type { SampleTraits, SampleTree } from "./sample_tree.ts";
import { computeTotals, type SampleTotals } from "./statistics.ts";
import { canonicalName, sortedSymbols, type SuffixPolicy, symbolListOf } from "./symbol_list.ts";
import { type CopyOptions, TreeCopier } from "./tree_copier.ts";

/**
 * What the compiler makes of a function. It is `sampled` if the profile names it anywhere, if only as an inlinee or a
 * call target. Otherwise it is `cold` if it is in the symbol list, `new` if it is not, and `unknown` without a list.
 */
export type SymbolClass = "sampled" | "cold" | "new" | "unknown";

/** The compiler's settings that `classify` depends on. */
export interface ClassifyOptions {
  /** As with `-fprofile-sample-accurate`: all that is not sampled is cold, listed or not. */
  accurate?: boolean;
  /**
   * `all` drops everything from the first dot, and `selected` only `.llvm.N`, `.part.N` and `.__uniq.N`. As in Clang,
   * the default is `selected` for names with `.__uniq.` and `all` for others.
   */
  suffixes?: SuffixPolicy;
}

export interface SampleParts {
  symbols?: NameTable;
  /** The summary in the file, which is what the compiler goes by. */
  storedTotals?: SampleTotals;
  warnings?: readonly string[];
}

const FUNCTION_COLUMNS: readonly Column[] = [
  { key: "name", format: "name" },
  { key: "total", format: "count" },
  { key: "head", format: "count" },
];

/**
 * An LLVM sample profile (AutoFDO or CSSPGO): counts by function and line, with inlinees and call targets. Its methods
 * return new profiles and leave it as it is.
 *
 * @example
 * ```ts
 * import { SampleProfile } from "@hotlens/hotlens";
 *
 * const profile = SampleProfile.from({
 *   functions: [{ name: "main", total: 90, head: 1, lines: [{ line: 2, count: 90 }] }],
 *   symbolList: ["main", "usage"],
 * });
 * console.log(profile.scale(2).function("main").total, profile.classify("usage")); // 180 cold
 * ```
 */
export class SampleProfile extends BaseProfile {
  /** Tells it from the other kinds of profile. */
  readonly kind = "sample";
  /** The kind in words. */
  readonly description: string = "an LLVM sample profile";
  /** What reading or making it had to say. */
  override readonly warnings: readonly string[];
  /** What holds for the profile as a whole, such as whether it is context-sensitive. */
  readonly traits: Readonly<SampleTraits>;
  readonly #tree: SampleTree;
  /** @internal */
  readonly symbols: NameTable;
  #totals: SampleTotals | undefined;
  #hasUniqueSuffixes: boolean | undefined;

  /** @internal */
  constructor(tree: SampleTree, { symbols = new NameTable(), storedTotals, warnings = [] }: SampleParts = {}) {
    super();
    tree.names.releaseSource();
    this.#tree = tree;
    this.traits = Object.freeze(tree.traits);
    this.symbols = symbols;
    this.warnings = warnings;
    this.#totals = storedTotals;
  }

  /** Makes a profile from plain data, such as rows of `functions()` or the result of `toJSON`. */
  static from(data: SampleProfileData): SampleProfile {
    const tree = treeFromData(data);
    return new SampleProfile(tree, { symbols: symbolListOf(data.symbolList ?? []), warnings: lossesOf(tree) });
  }

  /** @internal The content in no set order, which is enough for adding it to another profile. */
  get unsortedTree(): SampleTree {
    this.#tree.finishRelinking();
    return this.#tree;
  }

  /** @internal */
  get tree(): SampleTree {
    this.unsortedTree.sort();
    return this.unsortedTree;
  }

  /** The number of functions, each context counting as one. */
  get functionCount(): number {
    return this.unsortedTree.functions().length;
  }

  /** Every function with all that is in it, the largest total first. */
  functions(): Table<SampleFunction> {
    const rows = this.tree.functions().map((fn) => functionData(this.tree, fn));
    return new Table(rows, { columns: FUNCTION_COLUMNS, rank: "total", unit: "samples" });
  }

  /**
   * One function: by its symbol, by its demangled name with or without parameters or, in a context-sensitive profile,
   * by a context such as `main:3 @ parse`.
   */
  function(name: string): SampleFunction {
    checkQuery(name);
    const { tree } = this;
    const label = (fn: number) => tree.contextText(fn, "label");
    const exact = this.find(name);
    const found = exact.length > 0 ? exact : this.#findLoosely(name);
    if (found.length === 1) return functionData(tree, found[0]);
    const problem = found.length > 0
      ? `fits ${found.length} profiles; try ${found.slice(0, 10).map((fn) => quoted(label(fn))).join(", ")}`
      : `has no profile of its own${nearestHint(name, tree.functions().map((fn) => tree.names.label(tree.name(fn))))}`;
    throw new HotlensError(`${quoted(name)} ${problem}`, { file: this.file });
  }

  /**
   * The node of `tree` with exactly this symbol or context, if any.
   *
   * @internal
   */
  find(name: string): number[] {
    const { tree } = this;
    const own = tree.findFunction(tree.names.findLabel(name));
    if (own !== NONE) return [own];
    return this.traits.contextSensitive ? tree.functions().filter((fn) => tree.contextText(fn, "label") === name) : [];
  }

  #findLoosely(name: string): number[] {
    const { tree } = this;
    const id = tree.names.findLabel(name);
    if (id >= 0) return tree.functions().filter((fn) => tree.name(fn) === id);
    return tree.functions().filter((fn) => spellingsOf(tree.names.label(tree.name(fn))).includes(name));
  }

  /** The distribution of the counts and the thresholds for hot and cold; of a binary file, as it stores them. */
  summary(): ProfileSummary {
    const totals = structuredClone(this.#totals ??= computeTotals(this.tree));
    return { ...totals, ...thresholds(totals.cutoffs) };
  }

  /** The functions that pass the test, which is given rows of `functions()`. */
  filter(test: (row: SampleFunction) => unknown): SampleProfile {
    const { tree } = this;
    return this.select(tree.functions().filter((fn) => test(functionData(tree, fn))));
  }

  /**
   * Like `filter`, without making rows. `name` is the symbol, or a context such as `main:3 @ parse`.
   *
   * @internal
   */
  filterByName(test: (name: string) => boolean): SampleProfile {
    const { tree } = this;
    return this.select(tree.functions().filter((fn) => test(tree.contextText(fn, "label"))));
  }

  /** Multiplies every count, rounding to the nearest whole number. */
  scale(factor: number): SampleProfile {
    checkFactor(factor);
    return this.select(this.tree.functions(), { factor });
  }

  /** Turns inlinees into calls and adds their samples to their own functions; or adds up each function's contexts. */
  flatten(): SampleProfile {
    return this.#derived(flattened(this.tree));
  }

  /** Turns contexts into inlinees of their callers. With `duplicate`, each is also counted in its own function. */
  nest(options: { duplicate?: boolean } = {}): SampleProfile {
    checkOptions("nest", options, { duplicate: FLAG });
    const { duplicate = false } = options;
    return this.traits.contextSensitive ? this.#derived(nested(this.tree, duplicate)) : this;
  }

  /** Makes a context-sensitive profile smaller, by shortening or dropping contexts below the cold threshold. */
  foldColdContexts(options: ColdContextOptions = {}): SampleProfile {
    checkOptions("foldColdContexts", options, { merge: FLAG, trim: FLAG, depth: ANYTHING, threshold: COUNT });
    const { depth = 1 } = options;
    if (!Number.isInteger(depth) || depth < 1) {
      throw new HotlensError(`a context keeps 1 frame or more, found ${depth}`);
    }
    if (!this.traits.contextSensitive) return this;
    return this.#derived(withoutColdContexts(this.tree, options));
  }

  /** The same profile with other traits. Those that decide what its functions are cannot be changed. */
  withTraits(traits: Partial<Pick<SampleTraits, "partial" | "flowSensitive">>): SampleProfile {
    checkOptions<Partial<SampleTraits>>("withTraits", traits, {
      partial: FLAG,
      flowSensitive: FLAG,
      contextSensitive: FLAG,
      probeBased: FLAG,
      preInlined: FLAG,
    });
    for (const trait of ["contextSensitive", "probeBased", "preInlined"] as const) {
      if ({ ...this.traits, ...traits }[trait] === this.traits[trait]) continue;
      throw new HotlensError(`${trait} follows from the functions; only partial and flowSensitive can be set`);
    }
    const { tree } = this;
    const changed = tree.emptyCopy();
    changed.traits.partial = traits.partial ?? tree.traits.partial;
    changed.traits.flowSensitive = traits.flowSensitive ?? tree.traits.flowSensitive;
    new TreeCopier(tree, changed).addFunctions(tree.functions());
    return this.#derived(changed);
  }

  /** The functions that the profiled binary had, in byte order. It is empty if the profile has no list. */
  symbolList(): string[] {
    return Array.from(sortedSymbols(this.symbols), (id) => this.symbols.name(id));
  }

  /** The same samples with this symbol list in place of the present one. */
  withSymbolList(names: Iterable<string>): SampleProfile {
    return new SampleProfile(this.unsortedTree, { symbols: symbolListOf(names), storedTotals: this.#totals });
  }

  /** Whether the compiler takes a function for sampled, cold or new. Like the compiler, it goes by the mangled name. */
  classify(symbol: string, options: ClassifyOptions = {}): SymbolClass {
    checkOptions("classify", options, { accurate: FLAG, suffixes: oneOf("all", "selected", "none") });
    const { accurate, suffixes } = options;
    checkQuery(symbol);
    const { names } = this.tree;
    const policy = suffixes ?? (symbol.includes(".__uniq.") ? "selected" : "all");
    // With hashed names the compiler cannot tell, and keeps the suffix.
    this.#hasUniqueSuffixes ??= names.hashOnlyCount > 0 || names.someName(".__uniq.");
    if (names.findLabel(canonicalName(symbol, policy, this.#hasUniqueSuffixes)) >= 0) return "sampled";
    if (accurate || this.symbols.find(symbol) >= 0) return "cold";
    return this.symbols.size > 0 ? "new" : "unknown";
  }

  /** The whole profile as plain data, which `from` takes back. Counts above 2^53 become decimal strings. */
  toJSON(): unknown {
    return jsonSafe({ ...this.traits, functions: this.functions().toArray(), symbolList: this.symbolList() });
  }

  /** Every name in it, those of the symbol list too, but for those that are known only by their hashes. */
  symbolNames(): string[] {
    const { names } = this.tree;
    const ids = Array.from({ length: names.size }, (_, id) => id);
    const own = ids.filter((id) => !names.isHashOnly(id)).map((id) => names.name(id));
    return [...new Set([...own, ...this.symbolList()])];
  }

  /** @internal */
  hashedNames(): bigint[] {
    const { names } = this.tree;
    const ids = Array.from({ length: names.size }, (_, id) => id);
    return ids.filter((id) => names.isHashOnly(id)).map((id) => names.hash(id));
  }

  /**
   * Renames everything, and adds up what then has one name. `hashed` has the new names of those known only by their
   * hashes, which stay hashes.
   *
   * @internal
   */
  renamed(rename: (name: string) => string, hashed?: ReadonlyMap<bigint, string>): SampleProfile {
    const { tree } = this;
    const { names } = tree;
    const result = tree.emptyCopy();
    const copier = new TreeCopier(tree, result, {
      rename(id) {
        if (!names.isHashOnly(id)) return result.names.internLabel(rename(names.name(id)));
        const name = hashed?.get(names.hash(id));
        return result.names.internHash(name === undefined ? names.hash(id) : nameMd5(name));
      },
    });
    const warnings = copier.addFunctions(tree.functions());
    return new SampleProfile(result, {
      symbols: symbolListOf(this.symbolList().map((name) => rename(name))),
      warnings,
    });
  }

  /**
   * A profile of these nodes of `tree`.
   *
   * @internal
   */
  select(functions: Iterable<number>, options?: CopyOptions): SampleProfile {
    const tree = this.tree.emptyCopy();
    const warnings = new TreeCopier(this.tree, tree, options).addFunctions(functions);
    return new SampleProfile(tree, { symbols: this.symbols, warnings });
  }

  #derived(tree: SampleTree): SampleProfile {
    return new SampleProfile(tree, { symbols: this.symbols, warnings: lossesOf(tree) });
  }
}

/** Warnings for what did not fit while a tree was filled in. */
export function lossesOf({ overflows, conflicts }: SampleTree): string[] {
  const warnings = [];
  if (overflows > 0) warnings.push(`counter overflow: ${overflows} sums stop at 2^64 - 1`);
  if (conflicts > 0) warnings.push(`function hash mismatch: ${conflicts} copies with other checksums are left out`);
  return warnings;
}

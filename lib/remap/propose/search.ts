import { type ProgressOptions, ProgressTask } from "../../io/progress.ts";
import { mangleIdentifier } from "../../symbols/itanium/mangle.ts";
import { type Node, NONE } from "../../symbols/itanium/nodes.ts";
import { isItanium } from "../../symbols/itanium/parser.ts";
import { parseLegacyRust } from "../../symbols/rust/legacy.ts";
import { Table } from "../../table/table.ts";
import { bareSymbol } from "../profile_name.ts";
import { type RemapRule, ruleLine } from "../rules.ts";
import { rustIdentity } from "../rust_identity.ts";
import { findCandidates } from "./candidates.ts";
import { type Choice, chooseRules } from "./choose.ts";
import { SymbolComparison } from "./comparison.ts";
import { haveSameArguments } from "./declared_name.ts";
import { effectsOf, type SymbolPair } from "./effects.ts";
import { chooseJointRules, chooseRefactorRules, type Shapes } from "./joint.ts";
import { inValidOrder } from "./rule_order.ts";

/** A rule that would match symbols which are unmatched without it. */
export interface ProposedRule extends RemapRule {
  /** How many old symbols it recovers. One that needs several rules counts for one, unless they only occur together. */
  symbols: number;
  /** Their share of the profile, from 0 to 1, or `null` if no profile was given. */
  share: number | null;
  /** One of those symbols: the hottest, or else the shortest. */
  exampleBefore: string;
  /** The new symbol that it is matched with. */
  exampleAfter: string;
}

export interface SearchOptions extends ProgressOptions {
  /** Rules that are known already. They are applied first, and are not among the results. */
  rules?: Iterable<RemapRule>;
  /** Old and new symbols whose code is the same. */
  equalCode?: readonly SymbolPair[];
  shapes?: Shapes;
  /** The counts of the old symbols in a profile. */
  weights?: ReadonlyMap<string, number>;
}

/** Each round can find one more of the renames that meet in a symbol. */
const MAX_ROUNDS = 5;
/** Programs that have less than this in common, even with the rules, are not two versions of one. */
const MIN_OVERLAP = 0.25;

/** Finds the rules that explain why symbols of `before` are not in `after`. */
export function searchRules(
  before: Iterable<string>,
  after: Iterable<string>,
  options: SearchOptions,
): Table<ProposedRule> {
  const [olds, news] = comparableSymbols(before, after);
  const search = new Search(olds, news, [...options.rules ?? []]);
  const { equalCode = [], shapes = [], weights } = options;
  using progress = new ProgressTask("Looking for renames", MAX_ROUNDS, options);
  search.adopt(chooseRefactorRules(search.comparison, shapes));
  for (let round = 1; round <= MAX_ROUNDS && search.findRenamedParts(equalCode, shapes); round++) {
    progress.update(round);
  }
  search.adopt(wholeSymbolRules(search.comparison, equalCode));
  const found = search.comparison.overlap() < MIN_OVERLAP ? [] : [...search.recovered];
  const total = weights?.values().reduce((sum, weight) => sum + weight, 0);
  const weight = ([symbol]: SymbolPair) => weights?.get(symbol) ?? 0;
  const proposals = found.map(([rule, pairs]): ProposedRule => {
    const [[exampleBefore, exampleAfter]] = pairs.sort((a, b) => weight(b) - weight(a) || a[0].length - b[0].length);
    const share = total === undefined ? null : pairs.reduce((sum, pair) => sum + weight(pair), 0) / (total || 1);
    return { ...rule, symbols: pairs.length, share, exampleBefore, exampleAfter };
  });
  proposals.sort((a, b) => (b.share ?? 0) - (a.share ?? 0) || b.symbols - a.symbols);
  return proposalTable(inValidOrder(proposals), weights !== undefined);
}

class Search {
  comparison: SymbolComparison;
  /** The rules found so far, with the symbols that each recovers. */
  readonly recovered = new Map<RemapRule, SymbolPair[]>();
  readonly #before: readonly string[];
  readonly #after: readonly string[];
  readonly #banned = new Set<string>();
  #rules: readonly RemapRule[];

  constructor(before: readonly string[], after: readonly string[], known: readonly RemapRule[]) {
    this.#before = before;
    this.#after = after;
    this.#rules = known;
    this.comparison = new SymbolComparison(before, after, known);
  }

  /** One round. Gives false if there was nothing to try. */
  findRenamedParts(equalCode: readonly SymbolPair[], shapes: Shapes): boolean {
    const candidates = findCandidates(this.comparison, unmatchedKeys(this.comparison, equalCode));
    const isBanned = (rule: RemapRule) => this.#banned.has(ruleLine(rule));
    let choices = chooseRules(this.comparison.nodes, candidates, isBanned);
    if (choices.length === 0) choices = chooseJointRules(this.comparison, shapes).filter(({ rule }) => !isBanned(rule));
    this.adopt(choices);
    return choices.length > 0;
  }

  /** Keeps those of the choices that recover symbols and do no harm. */
  adopt(choices: readonly Choice[]): void {
    while (choices.length > 0) {
      const rules = inValidOrder([...this.#rules, ...choices.map(({ rule }) => rule)]);
      const next = new SymbolComparison(this.#before, this.#after, rules);
      const { recovered, harmful } = effectsOf(choices, this.comparison, next);
      const isGood = (choice: Choice) => recovered.has(choice) && !harmful.has(choice) && rules.includes(choice.rule);
      if (choices.every(isGood)) {
        for (const [{ rule }, pairs] of recovered) this.recovered.set(rule, pairs);
        this.#rules = rules;
        this.comparison = next;
        return;
      }
      for (const choice of choices) if (!isGood(choice)) this.#banned.add(ruleLine(choice.rule));
      choices = choices.filter(isGood);
    }
  }
}

function proposalTable(rows: ProposedRule[], hasShares: boolean): Table<ProposedRule> {
  return new Table(rows, {
    columns: [
      { key: "kind" },
      { key: "before", format: "name" },
      { key: "after", format: "name" },
      { key: "symbols", format: "count" },
      ...hasShares ? [{ key: "share", format: "share" } as const] : [],
    ],
    rank: hasShares ? "share" : "symbols",
    note: rows.length === 0 ? "No renames were found." : undefined,
  });
}

/** The hashes in a Rust name change with the compiler and the crate's metadata, which is no rename. */
function comparableSymbols(...programs: Iterable<string>[]): string[][] {
  const sides = programs.map((names) =>
    [...new Set(Array.from(names, bareSymbol))].filter((symbol) => !parseLegacyRust(symbol, true))
  );
  const [olds, news] = sides.map((symbols) => new Set(symbols.map(rustIdentity)));
  const shared = olds.intersection(news);
  shared.delete(undefined);
  return sides.map((symbols) => symbols.filter((symbol) => !shared.has(rustIdentity(symbol))));
}

function unmatchedKeys(comparison: SymbolComparison, pairs: readonly SymbolPair[]): Map<Node, Node> {
  const keys = pairs.map(([before, after]) => [comparison.key(before), comparison.key(after)] as const);
  return new Map(keys.filter((pair) => pair.every((key) => key !== NONE && !comparison.isMatched(key))));
}

/**
 * Where the code is the same and no rename of a part explains the new name, the rule is for that one symbol. Instances
 * of a template for unrelated types often have the same code, so those get none.
 */
function wholeSymbolRules(comparison: SymbolComparison, equalCode: readonly SymbolPair[]): Choice[] {
  const encoding = (symbol: string) => isItanium(symbol) ? symbol.replace(/^_+Z/, "") : mangleIdentifier(symbol);
  return Array.from(unmatchedKeys(comparison, equalCode)).flatMap(([before, after]) => {
    const symbols = [comparison.before.get(before)![0], comparison.after.get(after)![0]];
    if (symbols.some((symbol) => /\s/.test(symbol)) || !haveSameArguments(comparison.nodes, before, after)) return [];
    return [{ rule: { kind: "encoding", before: encoding(symbols[0]), after: encoding(symbols[1]) }, before, after }];
  });
}

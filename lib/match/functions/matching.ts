import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { HotlensError } from "../../io/error.ts";
import { type ProgressOptions, ProgressTask } from "../../io/progress.ts";
import type { ModuleCosts } from "../../run/module_costs.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";

/** Says that these functions of the old build are those of the new one. Several on a side are a family. */
export interface Match {
  /** Of the old build. */
  before: readonly BinaryFunction[];
  /** Of the new build. */
  after: readonly BinaryFunction[];
  /** From 0 to 1; 1 if left out. */
  confidence?: number;
  /** Joins the earlier matches of any of these functions into this one. Without it, the earlier match stands. */
  absorb?: boolean;
}

/** One way to tell which function is which. A diff runs its matchers in order, each on what the earlier ones left. */
export interface Matcher {
  /** Shown as `matchedBy`. */
  name: string;
  /**
   * Gets the functions still unmatched, costliest first and cold ones last. Each match counts as soon as it is yielded.
   */
  match(before: readonly BinaryFunction[], after: readonly BinaryFunction[], matched: Matching): Iterable<Match>;
}

/** One build's side of a matching. */
export interface MatchingSide {
  /** Its binary. */
  readonly binary: Binary;
  /** A function's cost in this side's run; 0 where there is no run. */
  cost(fn: BinaryFunction): number;
  /** The functions of the other side that it is matched to; none if it is unmatched. */
  partners(fn: BinaryFunction): readonly BinaryFunction[];
  /** @internal */
  readonly costs: ModuleCosts | undefined;
  /** @internal */
  group(fn: BinaryFunction): MatchGroup | undefined;
}

/** The matches so far. */
export interface Matching {
  /** The old build. */
  readonly before: MatchingSide;
  /** The new build. */
  readonly after: MatchingSide;
}

export interface MatchGroup {
  readonly before: readonly BinaryFunction[];
  readonly after: readonly BinaryFunction[];
  readonly matchedBy: string;
  readonly confidence: number;
}

/** A binary to be matched, with its run if there is one. */
export interface Build {
  binary: Binary;
  costs?: ModuleCosts;
  /** Functions that are spoken for in another binary. They get no match here. */
  moved?: ReadonlySet<BinaryFunction>;
}

const NONE: readonly BinaryFunction[] = [];

class MatchedSide implements MatchingSide {
  readonly binary: Binary;
  readonly costs: ModuleCosts | undefined;
  readonly groups: (MatchGroup | undefined)[];
  readonly moved: ReadonlySet<BinaryFunction> | undefined;
  readonly #other: SideName;
  #unmatched: readonly BinaryFunction[];

  constructor({ binary, costs, moved }: Build, other: SideName) {
    this.moved = moved;
    this.binary = binary;
    this.costs = costs;
    this.groups = new Array(binary.all.length).fill(undefined);
    this.#other = other;
    this.#unmatched = costs
      ? [...costs.hot.map((fn) => fn.function), ...binary.all.filter((fn) => !costs.cost(fn))]
      : binary.all;
    if (moved) this.#unmatched = this.#unmatched.filter((fn) => !moved.has(fn));
  }

  cost(fn: BinaryFunction): number {
    return this.costs?.cost(fn) ?? 0;
  }

  partners(fn: BinaryFunction): readonly BinaryFunction[] {
    return this.groups[fn.id]?.[this.#other] ?? NONE;
  }

  group(fn: BinaryFunction): MatchGroup | undefined {
    return this.groups[fn.id];
  }

  /** A new list each time, which a matcher may sort or change. */
  unmatched(): BinaryFunction[] {
    return (this.#unmatched = this.#unmatched.filter(({ id }) => !this.groups[id])).slice();
  }
}

/** Runs the matchers in order. */
export function matchFunctions(
  before: Build,
  after: Build,
  matchers: readonly Matcher[],
  options?: ProgressOptions,
): Matching {
  const matching = { before: new MatchedSide(before, "after"), after: new MatchedSide(after, "before") };
  if (!Array.isArray(matchers)) throw new HotlensError("matchers is a list, such as [byName(), byHash()]");
  using progress = new ProgressTask("Matching functions", matchers.length, options);
  for (const [done, matcher] of (matchers as readonly Matcher[]).entries()) {
    progress.update(done);
    if (typeof matcher?.match !== "function") {
      throw new HotlensError(
        "a matcher is an object with a name and a match method; call byName(), do not pass byName",
      );
    }
    const matches = matcher.match(matching.before.unmatched(), matching.after.unmatched(), matching);
    if (!matches?.[Symbol.iterator]) {
      throw new HotlensError(
        `the matcher ${matcher.name} must yield its matches, or return a list; it cannot be async`,
      );
    }
    for (const match of matches) {
      accept(matching, match, matcher.name);
      progress.update(done);
    }
  }
  // What the matchers remember about the object that they were given goes with it.
  return { ...matching };
}

function accept(matching: Record<SideName, MatchedSide>, match: Match, matchedBy: string): void {
  let earlier: Set<MatchGroup> | undefined;
  for (const side of SIDES) {
    if (!Array.isArray(match?.[side])) {
      throw new HotlensError(`the matcher ${matchedBy} must yield a list of functions as ${side}`);
    }
    for (const fn of match[side]) {
      // The first of an empty list, as a simple matcher may yield, matches nothing.
      if (fn === undefined) return;
      if (fn?.binary !== matching[side].binary) {
        const reason = `the matcher ${matchedBy} yielded as ${side} something that is no function of that build`;
        throw new HotlensError(reason);
      }
      if (matching[side].moved?.has(fn)) return;
      const group = matching[side].groups[fn.id];
      if (group) (earlier ??= new Set()).add(group);
    }
  }
  let { before, after, confidence = 1 } = match;
  if (!match.absorb && (earlier || before.length === 0 || after.length === 0)) return;
  for (const group of earlier ?? []) {
    before = [...group.before, ...before];
    after = [...group.after, ...after];
    confidence = Math.min(confidence, group.confidence);
  }
  const group = { before: distinct(before), after: distinct(after), matchedBy, confidence };
  const addsNothing = earlier?.size === 1 && SIDES.every((side) => [...earlier][0][side].length === group[side].length);
  if (addsNothing) return;
  for (const side of SIDES) for (const { id } of group[side]) matching[side].groups[id] = group;
}

function distinct(functions: readonly BinaryFunction[]): readonly BinaryFunction[] {
  return functions.length === 1 ? [functions[0]] : [...new Set(functions)];
}

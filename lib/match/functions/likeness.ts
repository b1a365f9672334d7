/** How alike two functions are: by their code, and by their place among matched callers and callees. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { otherSide, type SideName } from "../../stats/sides.ts";
import { codeTokens, STRING_WEIGHT, TokenWeights } from "./code_tokens.ts";
import type { Matching } from "./matching.ts";
import { countShared, identityToken } from "./tokens.ts";

/** A sorted bag of tokens, and the sum of their weights. */
interface Fingerprint {
  tokens: Int32Array;
  weight: number;
}

/** The matched functions around one, as sorted tokens. */
interface Neighbours {
  callees: number[];
  callers: number[];
}

/** With more executed functions than this, the calls that the run saw are evidence enough of who calls whom. */
const MANY_FUNCTIONS = 5000;

/** One side's functions, with what has been worked out about them. */
class LikenessSide {
  readonly #name: SideName;
  readonly #matched: Matching;
  readonly fingerprints = new Map<BinaryFunction, Fingerprint>();
  readonly #callees = new Map<BinaryFunction, BinaryFunction[]>();
  readonly #callers = new Map<BinaryFunction, BinaryFunction[]>();
  #allCallers: Map<BinaryFunction, BinaryFunction[]> | undefined;

  constructor(name: SideName, matched: Matching) {
    this.#name = name;
    this.#matched = matched;
  }

  /** Those in its code, and those that the run saw it call through pointers. */
  callees(fn: BinaryFunction): readonly BinaryFunction[] {
    return this.#callees.getOrInsertComputed(
      fn,
      () => [...new Set(fn.callees().concat(this.#seenCallees(fn)))].filter((callee) => callee !== fn),
    );
  }

  #seenCallees(fn: BinaryFunction): BinaryFunction[] {
    const side = this.#matched[this.#name];
    const seen: BinaryFunction[] = [];
    for (const tallies of side.costs?.tallies ?? []) {
      tallies.forEachCallee(fn, (callee) => callee !== fn && callee.binary === fn.binary && seen.push(callee));
    }
    return seen;
  }

  /** Those that ran, or may run if there is no run. Finding the rest would take decoding the whole binary. */
  callers(fn: BinaryFunction): readonly BinaryFunction[] {
    const { costs } = this.#matched[this.#name];
    if (costs?.metric.mode === "branches" && costs.hot.length > MANY_FUNCTIONS) {
      return this.#callers.getOrInsertComputed(fn, () => {
        const seen = new Set<BinaryFunction>();
        for (const tallies of costs.tallies) {
          tallies.forEachCaller(fn, (caller) => caller !== fn && caller.binary === fn.binary && seen.add(caller));
        }
        return [...seen];
      });
    }
    if (!this.#allCallers) {
      const all = new Map<BinaryFunction, BinaryFunction[]>();
      const ran = costs?.hot.map((run) => run.function) ?? this.#mayRun();
      for (const caller of ran) for (const callee of this.callees(caller)) all.getOrInsert(callee, []).push(caller);
      this.#allCallers = all;
    }
    return this.#allCallers.get(fn) ?? [];
  }

  /** All of a side without a run; in a large program, not those whose partners never ran. */
  #mayRun(): readonly BinaryFunction[] {
    const own = this.#matched[this.#name];
    const other = this.#matched[otherSide(this.#name)];
    if ((other.costs?.hot.length ?? 0) <= MANY_FUNCTIONS) return own.binary.all;
    return own.binary.all.filter((fn) => !own.group(fn) || own.partners(fn).some((partner) => other.cost(partner) > 0));
  }

  neighbours(fn: BinaryFunction): Neighbours {
    const identities = (functions: readonly BinaryFunction[]) =>
      functions.map((other) => identityToken(other, this.#name, this.#matched)).sort((a, b) => a - b)
        .filter((token, i, all) => token !== 0 && token !== all[i + 1]);
    return { callees: identities(this.callees(fn)), callers: identities(this.callers(fn)) };
  }

  /** How often it was called; 0 if that is not known. */
  calls(fn: BinaryFunction): number {
    const side = this.#matched[this.#name];
    return side.cost(fn) > 0 ? side.costs!.of(fn).calls ?? 0 : 0;
  }
}

/** The evidence for a pair, each part from 0 to 1. */
export interface PairEvidence {
  code: number;
  /** The callees that are known on both sides: how many the two share, and how many either has. */
  sharedCallees: number;
  callees: number;
  sharedCallers: number;
  callers: number;
  /** The ratio of the smaller count of calls to the larger. */
  calls: number;
}

const cache = new WeakMap<Matching, Likeness>();

export class Likeness {
  readonly before: LikenessSide;
  readonly after: LikenessSide;
  readonly #matched: Matching;
  /** Made when first needed: most libraries are the same in both builds, and leave nothing to compare. */
  #weights: TokenWeights | undefined;
  readonly #code = new Map<number, number>();
  readonly #stride: number;

  /** The matchers of one matching share what they work out. */
  static of(matched: Matching): Likeness {
    return cache.getOrInsertComputed(matched, () => new Likeness(matched));
  }

  private constructor(matched: Matching) {
    this.before = new LikenessSide("before", matched);
    this.after = new LikenessSide("after", matched);
    this.#stride = matched.after.binary.all.length;
    this.#matched = matched;
  }

  get weights(): TokenWeights {
    return this.#weights ??= new TokenWeights(this.#matched);
  }

  /** The weighted share of tokens that the two have in common. */
  code(before: BinaryFunction, after: BinaryFunction): number {
    return this.#code.getOrInsertComputed(
      before.id * this.#stride + after.id,
      () => this.#shared(this.fingerprint(before, "before"), this.fingerprint(after, "after")),
    );
  }

  /** The same for two functions of one build. */
  within(side: SideName, a: BinaryFunction, b: BinaryFunction): number {
    return this.#shared(this.fingerprint(a, side), this.fingerprint(b, side));
  }

  #shared(own: Fingerprint, theirs: Fingerprint): number {
    const a = own.tokens;
    const b = theirs.tokens;
    const { weights } = this;
    let shared = 0;
    for (let i = 0, j = 0; i < a.length && j < b.length;) {
      if (a[i] === b[j]) {
        shared += weights.of(a[i]);
        i++;
        j++;
      } else if (a[i] < b[j]) i++;
      else j++;
    }
    return 2 * shared / (own.weight + theirs.weight) || 0;
  }

  /** Gathers evidence by the matches as they stand now. */
  examiner(): (before: BinaryFunction, after: BinaryFunction) => PairEvidence {
    const known = { before: new Map<BinaryFunction, Neighbours>(), after: new Map<BinaryFunction, Neighbours>() };
    const neighbours = (fn: BinaryFunction, side: SideName) =>
      known[side].getOrInsertComputed(fn, () => this[side].neighbours(fn));
    return (before, after) => {
      const own = neighbours(before, "before");
      const theirs = neighbours(after, "after");
      const sharedCallees = countShared(own.callees, theirs.callees);
      const sharedCallers = countShared(own.callers, theirs.callers);
      const a = this.before.calls(before);
      const b = this.after.calls(after);
      return {
        code: this.code(before, after),
        sharedCallees,
        callees: own.callees.length + theirs.callees.length - sharedCallees,
        sharedCallers,
        callers: own.callers.length + theirs.callers.length - sharedCallers,
        calls: Math.min(a, b) / Math.max(a, b) || 0,
      };
    };
  }

  fingerprint(fn: BinaryFunction, side: SideName): Fingerprint {
    return this[side].fingerprints.getOrInsertComputed(fn, () => {
      const { weights } = this;
      const tokens = codeTokens(fn).slice().sort();
      // Unrolling and inlining repeat code, so only a token's first few uses count.
      let length = 0;
      let weight = 0;
      for (let i = 0; i < tokens.length; i++) {
        if (length < STRING_WEIGHT || tokens[length - STRING_WEIGHT] !== tokens[i]) {
          weight += weights.of(tokens[length++] = tokens[i]);
        }
      }
      return { tokens: tokens.subarray(0, length), weight };
    });
  }
}

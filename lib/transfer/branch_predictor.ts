/** Guesses how branches without a partner go, from how those of the old run went. */
import { BlockFeatures } from "../match/blocks/block_features.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { branchCounts, BranchFeatures, MAX_TRAITS, takenEdge } from "./branch_features.ts";
import { IntegerList } from "./scratch.ts";

const WEIGHT_BITS = 20;
const MASK = (1 << WEIGHT_BITS) - 1;
/** These and the rest were tuned on the transfer scores of four pairs of Lua releases, of SQLite and of `llvm`. */
const EPOCHS = 2;
const LEARNING_RATE = 0.1;
/** Before anything is learnt, the compiler's layout is believed: these are the log-odds of a jump that is no loop's. */
const JUMP_BIAS = -0.7;
/** The hottest functions teach all that there is to learn. */
const MAX_EXAMPLES = 12_000;
/** How far a like test in related code overrules what was believed so far, for each of a branch's `identities`. */
const PRECEDENT = { particular: [0.4, 0.6, 0.7], plain: [0.2, 0.45, 0.7] };
/** Most branches go one way nearly always, so the odds are raised to this power. */
const SHARPNESS = 1.5;
const LEAST_PROBABILITY = 0.02;

/** Nested loops multiply, so a loop of which nothing is known is taken to be short. */
const LEAST_EXIT = 0.2;

/** No more relatives than this are searched for precedents. */
const MAX_RELATIVES = 64;

/** Features are large, and are needed again only while one function and its relatives are worked on. */
const KEPT_FEATURES = 64;

/** What the model sees of a branch: where the traits of its jump start in a list, where those of its fall-through do. */
interface Branch {
  jump: number;
  fallThrough: number;
  end: number;
  bias: number;
}

interface Example {
  branch: Branch;
  probability: number;
  weight: number;
}

/** How often the tests with each identity held, and how often they were made. */
class Precedents {
  readonly #places = new Map<number, number>();
  readonly held: number[] = [];
  readonly made: number[] = [];

  add(identity: number, held: number, made: number): void {
    const place = this.#places.getOrInsert(identity, this.made.length);
    this.held[place] = (this.held[place] ?? 0) + held;
    this.made[place] = (this.made[place] ?? 0) + made;
  }

  /** Where it is in the two lists, or -1. */
  find(identity: number): number {
    return this.#places.get(identity) ?? -1;
  }
}

export class BranchPredictor {
  readonly #hot: readonly FunctionCosts[];
  readonly #matching: Matching;
  readonly #features = new Map<FunctionCosts, BranchFeatures>();
  readonly #precedents = new Map<FunctionCosts, Precedents>();
  #weights: Float32Array | undefined;
  #last: { relatives: readonly FunctionCosts[]; precedents: Precedents[] } | undefined;

  constructor(hot: readonly FunctionCosts[], matching: Matching) {
    this.#hot = hot;
    this.#matching = matching;
  }

  featuresOf(old: FunctionCosts): BranchFeatures {
    if (this.#features.size >= KEPT_FEATURES && !this.#features.has(old)) this.#features.clear();
    const compute = () => new BranchFeatures(new BlockFeatures(old, "before", this.#matching));
    return this.#features.getOrInsertComputed(old, compute);
  }

  /** The probability that a block takes its `takenEdge`. `relatives` are the old functions that its code may come from. */
  predict(features: BranchFeatures, block: number, relatives: readonly FunctionCosts[]): number {
    const isInverted = features.inversion(block) === 1;
    const weights = this.#weights ??= this.#train();
    const traits = new IntegerList(2 * MAX_TRAITS);
    let probability = evaluate(weights, traits, branchAt(features, block, traits));
    const trust = PRECEDENT[features.isParticular(block) ? "particular" : "plain"];
    const precedents = this.#precedentsAmong(relatives);
    const identities = features.identities(block);
    for (let level = 0; level < identities.length; level++) {
      let held = 0;
      let made = 0;
      for (const known of precedents) {
        const place = known.find(identities[level]);
        if (place < 0) continue;
        held += known.held[place];
        made += known.made[place];
      }
      if (made > 0) probability += trust[level] * ((isInverted ? made - held : held) / made - probability);
    }
    const sharpened = 1 / (1 + (1 / probability - 1) ** SHARPNESS);
    const exit = features.loopExit(block);
    const least = exit === 0 ? LEAST_EXIT : LEAST_PROBABILITY;
    const most = 1 - (exit === 1 ? LEAST_EXIT : LEAST_PROBABILITY);
    return Math.min(Math.max(sharpened, least), most);
  }

  /** The same list is asked about for each branch of a function. */
  #precedentsAmong(relatives: readonly FunctionCosts[]): Precedents[] {
    if (this.#last?.relatives !== relatives) {
      this.#last = { relatives, precedents: relatives.slice(0, MAX_RELATIVES).map((old) => this.#precedentsIn(old)) };
    }
    return this.#last.precedents;
  }

  #precedentsIn(old: FunctionCosts): Precedents {
    let precedents = this.#precedents.get(old);
    if (precedents) return precedents;
    this.#precedents.set(old, precedents = new Precedents());
    const features = this.featuresOf(old);
    for (const [block, counts] of executedBranches(old)) {
      for (const identity of features.identities(block)) {
        precedents.add(identity, counts[features.inversion(block)], counts[0] + counts[1]);
      }
    }
    return precedents;
  }

  /** Logistic regression on hashed traits, by AdaGrad. The hottest code comes last, and so has the last word. */
  #train(): Float32Array {
    const examples: Example[] = [];
    const traits = new IntegerList(0);
    const weights = new Float32Array(MASK + 1);
    const squares = new Float32Array(MASK + 1).fill(1);
    for (const old of this.#hot) {
      if (examples.length >= MAX_EXAMPLES) break;
      const features = this.featuresOf(old);
      for (const [block, [taken, passed]] of executedBranches(old)) {
        examples.push({
          branch: branchAt(features, block, traits),
          probability: taken / (taken + passed),
          weight: Math.log10(1 + taken + passed),
        });
      }
    }
    const learn = (start: number, end: number, error: number) => {
      for (let n = start; n < end; n++) {
        const slot = traits.items[n] & MASK;
        weights[slot] += error * LEARNING_RATE / Math.sqrt(squares[slot] += error * error);
      }
    };
    examples.reverse();
    for (let epoch = 0; epoch < EPOCHS; epoch++) {
      for (const { branch, probability, weight } of examples) {
        const error = (probability - evaluate(weights, traits, branch)) * weight;
        learn(branch.jump, branch.fallThrough, error);
        learn(branch.fallThrough, branch.end, -error);
      }
    }
    return weights;
  }
}

/** Adds a branch's traits to a list. */
function branchAt(features: BranchFeatures, block: number, traits: IntegerList): Branch {
  const jump = traits.length;
  features.addTraits(block, 0, traits);
  const fallThrough = traits.length;
  features.addTraits(block, 1, traits);
  return { jump, fallThrough, end: traits.length, bias: features.loopExit(block) < 0 ? JUMP_BIAS : 0 };
}

function evaluate(weights: Float32Array, { items }: IntegerList, { jump, fallThrough, end, bias }: Branch): number {
  let logOdds = bias;
  for (let n = jump; n < fallThrough; n++) logOdds += weights[items[n] & MASK];
  for (let n = fallThrough; n < end; n++) logOdds -= weights[items[n] & MASK];
  return 1 / (1 + Math.exp(-logOdds));
}

function* executedBranches(old: FunctionCosts): Generator<[block: number, counts: [taken: number, passed: number]]> {
  for (let block = 0; block < old.graph.blockCount; block++) {
    if (old.counts.blocks[block] === 0 || takenEdge(old.graph, block) < 0) continue;
    const counts = branchCounts(old, block);
    if (counts[0] + counts[1] > 0) yield [block, counts];
  }
}

/** Guesses how branches without a partner go, from how those of the old run went. */
import { BlockFeatures } from "../match/blocks/block_features.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { branchCounts, BranchFeatures, takenEdge } from "./branch_features.ts";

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

/** What the model sees of a branch. */
interface Branch {
  /** The traits of the jump, and of the fall-through. */
  jump: number[];
  fallThrough: number[];
  bias: number;
}

interface Example {
  branch: Branch;
  probability: number;
  weight: number;
}

/** How often the tests with one identity held, and how often they were made. */
type Precedents = Map<number, { held: number; made: number }>;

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
    let probability = evaluate(this.#weights ??= this.#train(), branchAt(features, block));
    const trust = PRECEDENT[features.isParticular(block) ? "particular" : "plain"];
    const precedents = this.#precedentsAmong(relatives);
    features.identities(block).forEach((identity, level) => {
      let held = 0;
      let made = 0;
      for (const known of precedents) {
        const found = known.get(identity);
        if (found) {
          held += found.held;
          made += found.made;
        }
      }
      if (made > 0) probability += trust[level] * ((isInverted ? made - held : held) / made - probability);
    });
    const sharpened = 1 / (1 + (1 / probability - 1) ** SHARPNESS);
    const exit = features.loopExit(block);
    const least = (way: number) => way === exit ? LEAST_EXIT : LEAST_PROBABILITY;
    return Math.min(Math.max(sharpened, least(0)), 1 - least(1));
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
    this.#precedents.set(old, precedents = new Map());
    const features = this.featuresOf(old);
    for (const [block, counts] of executedBranches(old)) {
      for (const identity of features.identities(block)) {
        const sum = precedents.getOrInsert(identity, { held: 0, made: 0 });
        sum.held += counts[features.inversion(block)];
        sum.made += counts[0] + counts[1];
      }
    }
    return precedents;
  }

  /** Logistic regression on hashed traits, by AdaGrad. The hottest code comes last, and so has the last word. */
  #train(): Float32Array {
    const examples: Example[] = [];
    const weights = new Float32Array(MASK + 1);
    const squares = new Float32Array(MASK + 1).fill(1);
    for (const old of this.#hot) {
      if (examples.length >= MAX_EXAMPLES) break;
      const features = this.featuresOf(old);
      for (const [block, [taken, passed]] of executedBranches(old)) {
        examples.push({
          branch: branchAt(features, block),
          probability: taken / (taken + passed),
          weight: Math.log10(1 + taken + passed),
        });
      }
    }
    const learn = (traits: readonly number[], error: number) => {
      for (let n = 0; n < traits.length; n++) {
        const slot = traits[n] & MASK;
        weights[slot] += error * LEARNING_RATE / Math.sqrt(squares[slot] += error * error);
      }
    };
    examples.reverse();
    for (let epoch = 0; epoch < EPOCHS; epoch++) {
      for (const { branch, probability, weight } of examples) {
        const error = (probability - evaluate(weights, branch)) * weight;
        learn(branch.jump, error);
        learn(branch.fallThrough, -error);
      }
    }
    return weights;
  }
}

function branchAt(features: BranchFeatures, block: number): Branch {
  const bias = features.loopExit(block) < 0 ? JUMP_BIAS : 0;
  return { jump: features.traits(block, 0), fallThrough: features.traits(block, 1), bias };
}

function evaluate(weights: Float32Array, { jump, fallThrough, bias }: Branch): number {
  let logOdds = bias;
  for (let n = 0; n < jump.length; n++) logOdds += weights[jump[n] & MASK];
  for (let n = 0; n < fallThrough.length; n++) logOdds -= weights[fallThrough[n] & MASK];
  return 1 / (1 + Math.exp(-logOdds));
}

function* executedBranches(old: FunctionCosts): Generator<[block: number, counts: [taken: number, passed: number]]> {
  for (let block = 0; block < old.graph.blockCount; block++) {
    if (old.counts.blocks[block] === 0 || takenEdge(old.graph, block) < 0) continue;
    const counts = branchCounts(old, block);
    if (counts[0] + counts[1] > 0) yield [block, counts];
  }
}

/** Guesses how branches without a partner go, from how those of the old run went. */
import { BlockFeatures } from "../match/blocks/block_features.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { branchCounts, BranchFeatures, takenEdge } from "./branch_features.ts";

const WEIGHT_BITS = 20;
const MASK = (1 << WEIGHT_BITS) - 1;
/** These and the rest were tuned on the transfer scores of `lua` and `llvm`. */
const EPOCHS = 3;
const LEARNING_RATE = 0.2;
/** The hottest functions teach all that there is to learn. */
const MAX_EXAMPLES = 30_000;
/** How far a like test in related code overrules what was believed so far, for each of a branch's `identities`. */
const PRECEDENT = [0.4, 0.6, 0.7];
/** Most branches go one way nearly always, so the odds are raised to this power. */
const SHARPNESS = 1.5;
const LEAST_PROBABILITY = 0.02;

/** Nested loops multiply, so a loop of which nothing is known is taken to be short. */
const LEAST_EXIT = 0.2;

/** Features are large, and are needed again only while one function and its relatives are worked on. */
const KEPT_FEATURES = 64;

interface Example {
  /** The traits of the jump, and of the fall-through. */
  ways: [number[], number[]];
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
    let probability = evaluate(this.#weights ??= this.#train(), [features.traits(block, 0), features.traits(block, 1)]);
    features.identities(block).forEach((identity, level) => {
      let held = 0;
      let made = 0;
      for (const relative of relatives) {
        const found = this.#precedentsIn(relative).get(identity);
        if (found) {
          held += found.held;
          made += found.made;
        }
      }
      if (made > 0) probability += PRECEDENT[level] * ((isInverted ? made - held : held) / made - probability);
    });
    const sharpened = 1 / (1 + (1 / probability - 1) ** SHARPNESS);
    const exit = features.loopExit(block);
    const least = (way: number) => way === exit ? LEAST_EXIT : LEAST_PROBABILITY;
    return Math.min(Math.max(sharpened, least(0)), 1 - least(1));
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
        const ways: Example["ways"] = [features.traits(block, 0), features.traits(block, 1)];
        examples.push({
          ways,
          probability: taken / (taken + passed),
          weight: Math.log10(1 + taken + passed),
        });
      }
    }
    examples.reverse();
    for (let epoch = 0; epoch < EPOCHS; epoch++) {
      for (const { ways, probability, weight } of examples) {
        const error = (probability - evaluate(weights, ways)) * weight;
        ways.forEach((traits, way) => {
          for (const trait of traits) {
            const slot = trait & MASK;
            weights[slot] += (way === 0 ? error : -error) * LEARNING_RATE / Math.sqrt(squares[slot] += error * error);
          }
        });
      }
    }
    return weights;
  }
}

function evaluate(weights: Float32Array, [jump, fallThrough]: Example["ways"]): number {
  let logOdds = 0;
  for (const trait of jump) logOdds += weights[trait & MASK];
  for (const trait of fallThrough) logOdds -= weights[trait & MASK];
  return 1 / (1 + Math.exp(-logOdds));
}

function* executedBranches(old: FunctionCosts): Generator<[block: number, counts: [taken: number, passed: number]]> {
  for (let block = 0; block < old.graph.blockCount; block++) {
    if (old.counts.blocks[block] === 0 || takenEdge(old.graph, block) < 0) continue;
    const counts = branchCounts(old, block);
    if (counts[0] + counts[1] > 0) yield [block, counts];
  }
}

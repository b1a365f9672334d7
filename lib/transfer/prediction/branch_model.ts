import type { FunctionCosts } from "../../run/function_costs.ts";
import { clearScratch } from "../flow/scratch.ts";
import { executedBranches } from "./branch_counts.ts";
import { type BranchFeatures, type BranchTest, MAX_TRAITS } from "./branch_features.ts";
import { slotOf } from "./key_slots.ts";

/** These were tuned on the transfer scores of four pairs of Lua releases, of SQLite and of `llvm`. */
const EPOCHS = 2;
const LEARNING_RATE = 0.1;
/** Before anything is learnt, the compiler's layout is believed: these are the log-odds of a jump that is no loop's. */
const JUMP_BIAS = -0.7;
/** The hottest functions teach all that there is to learn. */
const MAX_EXAMPLES = 12_000;
/** Traits are hashed to the weights, which are so many that few share one. */
const WEIGHT_BITS = 20;

/** What the model sees of a branch: where in a list the slots of its jump's traits start, and its fall-through's. */
interface Branch {
  jump: number;
  fallThrough: number;
  end: number;
  bias: number;
}

interface Example extends Branch {
  probability: number;
  weight: number;
}

/** How likely a jump is, by the traits of its two ways: a logistic regression, trained on the old run by AdaGrad. */
export class BranchModel {
  readonly #weights = new Float32Array(1 << WEIGHT_BITS);
  readonly #slots = new Int32Array(2 * MAX_TRAITS);

  /** It takes no more `functions` than it needs. They come hottest first. */
  constructor(functions: Iterable<{ costs: FunctionCosts; features: BranchFeatures }>) {
    const examples: Example[] = [];
    const slots = new Int32Array(MAX_EXAMPLES * 2 * MAX_TRAITS);
    for (const { costs: { counts }, features } of functions) {
      clearScratch();
      for (const edge of executedBranches(counts).slice(0, MAX_EXAMPLES - examples.length)) {
        const test = features.testOf(counts.graph.sources[edge]);
        const { jump, fallThrough, end, bias } = branchAt(features, test, slots, examples.at(-1)?.end ?? 0);
        const made = counts.edges[edge] + counts.edges[edge + 1];
        const probability = counts.edges[edge] / made;
        examples.push({ jump, fallThrough, end, bias, probability, weight: Math.log10(1 + made) });
      }
      if (examples.length === MAX_EXAMPLES) break;
    }
    // The hottest code comes last, and so has the last word.
    this.#train(examples.reverse(), slots);
  }

  /** The probability that a block takes its `takenEdge`. */
  probability(features: BranchFeatures, test: BranchTest): number {
    return this.#evaluate(branchAt(features, test, this.#slots, 0), this.#slots);
  }

  #train(examples: readonly Example[], slots: Int32Array): void {
    const squares = new Float32Array(this.#weights.length).fill(1);
    for (let epoch = 0; epoch < EPOCHS; epoch++) for (const example of examples) this.#learn(example, slots, squares);
  }

  #learn(example: Example, slots: Int32Array, squares: Float32Array): void {
    const error = (example.probability - this.#evaluate(example, slots)) * example.weight;
    for (let n = example.jump; n < example.end; n++) {
      const step = error * LEARNING_RATE / Math.sqrt(squares[slots[n]] += error * error);
      this.#weights[slots[n]] += n < example.fallThrough ? step : -step;
    }
  }

  #evaluate({ jump, fallThrough, end, bias }: Branch, slots: Int32Array): number {
    let logOdds = bias;
    for (let n = jump; n < fallThrough; n++) logOdds += this.#weights[slots[n]];
    for (let n = fallThrough; n < end; n++) logOdds -= this.#weights[slots[n]];
    return 1 / (1 + Math.exp(-logOdds));
  }
}

/** Writes the slots of a branch's traits from `jump` on. */
function branchAt(features: BranchFeatures, test: BranchTest, slots: Int32Array, jump: number): Branch {
  const fallThrough = features.writeTraits(test, 0, slots, jump);
  const end = features.writeTraits(test, 1, slots, fallThrough);
  for (let n = jump; n < end; n++) slots[n] = slotOf(slots[n], WEIGHT_BITS);
  return { jump, fallThrough, end, bias: features.loopExit(test.block) < 0 ? JUMP_BIAS : 0 };
}

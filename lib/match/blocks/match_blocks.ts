/**
 * Pairs the blocks of a function that changed. Each kind of evidence, strongest first, pairs the blocks that it singles
 * out on both sides, and each pair then vouches for those of its neighbours that are alike.
 */
import { Flow } from "../../arch/instructions.ts";
import type { Matching } from "../functions/matching.ts";
import { dice } from "../functions/tokens.ts";
import { BlockFeatures, type Graphed } from "./block_features.ts";
import { type BlockEvidence, BlockPairs } from "./block_pairs.ts";
import { joinChains } from "./chains.ts";
import { pairSameFunction } from "./same_function.ts";

export function matchBlocks(before: Graphed, after: Graphed, matched: Matching): BlockPairs {
  if (before.function.codeHash === after.function.codeHash) return pairSameFunction(before.graph, after.graph);
  return matchChangedBlocks(new BlockFeatures(before, "before", matched), new BlockFeatures(after, "after", matched));
}

export function matchChangedBlocks(before: BlockFeatures, after: BlockFeatures): BlockPairs {
  // Ties are broken by the first side's order, and swapping the builds must not change the pairs.
  const isSwapped = before.codeHash > after.codeHash;
  const pairer = isSwapped ? new Pairer(after, before) : new Pairer(before, after);
  pairer.run();
  return isSwapped ? pairer.pairs.mirrored() : pairer.pairs;
}

/** Least similarities, tuned on the transfer scores of the `lua` and `llvm` pairs. */
const ALIKE = { identical: 0.999, close: 0.7, neighbour: 0.45, enclosed: 0.15, anchor: 0.45 };
/** Shorter blocks are equal by chance too often to be paired on a hash alone. */
const MIN_SEED_WEIGHT = 3;
/** Shorter blocks without an anchor stay paired only beside another pair. */
const MIN_LONE_WEIGHT = 6;
/** With more combinations of neighbours than this, as around a dispatch loop, being a neighbour says nothing. */
const MAX_COMBINATIONS = 64;

class Pairer {
  readonly before: BlockFeatures;
  readonly after: BlockFeatures;
  readonly pairs: BlockPairs;
  /** The old blocks that have a partner, in the order of pairing. */
  #paired: number[] = [];

  constructor(before: BlockFeatures, after: BlockFeatures) {
    this.before = before;
    this.after = after;
    this.pairs = new BlockPairs(before.graph, after.graph);
  }

  run(): void {
    if (this.before.graph.blockCount === 0 || this.after.graph.blockCount === 0) return;
    const hashed = (hashes: "exact" | "valued" | "loose", least: number) => (side: BlockFeatures, block: number) =>
      side.weights[block] >= least || side.anchors[block].length > 0 ? [side[hashes][block]] : [];
    this.#seed(hashed("exact", MIN_SEED_WEIGHT), 0, "exact");
    if (this.#similarity(0, 0) >= ALIKE.neighbour) this.#pair(0, 0, "neighbour");
    this.#spread(ALIKE.identical);
    this.#seed(hashed("valued", MIN_SEED_WEIGHT), 0, "loose");
    this.#spread(ALIKE.close);
    this.#seed((side, block) => side.anchors[block], ALIKE.anchor, "anchor");
    this.#seed(hashed("loose", MIN_SEED_WEIGHT + 1), 0, "loose");
    this.#spread(ALIKE.close);
    this.#pair(0, 0, "neighbour");
    this.#dropIsolated();
    this.#spread(ALIKE.neighbour);
    this.#spread(ALIKE.close, true);
    this.#spread(ALIKE.neighbour);
    this.#pairEnclosed();
    joinChains(this.pairs, this.before, this.after);
    this.#pairGlue();
  }

  #similarity(a: number, b: number): number {
    const { before, after } = this;
    // Blocks of copies alone have empty bags.
    if (before.weights[a] + after.weights[b] === 0) return before.exact[a] === after.exact[b] ? 1 : ALIKE.close;
    return dice(before.bags[a], after.bags[b]);
  }

  #isOpen(a: number, b: number): boolean {
    return !this.pairs.ofBefore[a] && !this.pairs.ofAfter[b];
  }

  #pair(a: number, b: number, evidence: BlockEvidence): void {
    if (!this.#isOpen(a, b)) return;
    const { before, after } = this;
    this.pairs.add(
      a,
      b,
      before.exact[a] === after.exact[b] ? "exact" : before.loose[a] === after.loose[b] ? "loose" : evidence,
    );
    this.#paired.push(a);
  }

  /** Pairs the blocks that are alone, among the unpaired ones of each side, in having some key. */
  #seed(keys: (side: BlockFeatures, block: number) => readonly number[], least: number, evidence: BlockEvidence): void {
    const SEVERAL = -1;
    const index = (side: BlockFeatures, partners: BlockPairs["ofBefore"]) => {
      const owners = new Map<number, number>();
      for (let block = 0; block < partners.length; block++) {
        if (partners[block] || side.isGlue(block)) continue;
        for (const key of keys(side, block)) owners.set(key, (owners.get(key) ?? block) === block ? block : SEVERAL);
      }
      return owners;
    };
    const theirs = index(this.after, this.pairs.ofAfter);
    const found: BlockCandidate[] = [];
    for (const [key, a] of index(this.before, this.pairs.ofBefore)) {
      const b = theirs.get(key) ?? SEVERAL;
      if (a !== SEVERAL && b !== SEVERAL && this.#similarity(a, b) >= least) {
        found.push({ a, b, score: this.#similarity(a, b) });
      }
    }
    this.#pairBest(found, evidence);
  }

  #pairBest(candidates: BlockCandidate[], evidence: BlockEvidence): void {
    for (const { a, b } of candidates.sort((x, y) => y.score - x.score)) this.#pair(a, b, evidence);
  }

  /** Pairs similar neighbours of pairs, wave by wave. `far` also looks past one block, and along the layout. */
  #spread(least: number, far = false): void {
    const { before, after } = this;
    for (let next = 0; next < this.#paired.length;) {
      const found: BlockCandidate[] = [];
      const offer = (own: readonly number[], theirs: readonly number[]) => {
        if (own.length * theirs.length > MAX_COMBINATIONS) return;
        for (const a of own) {
          for (const b of theirs) {
            const similarity = this.#isOpen(a, b) && !before.isGlue(a) && !after.isGlue(b)
              ? this.#similarity(a, b)
              : -1;
            if (similarity >= least) found.push({ a, b, score: similarity + this.#support(a, b) });
          }
        }
      };
      for (const end = this.#paired.length; next < end; next++) {
        const a = this.#paired[next];
        const [b] = this.pairs.ofBefore[a]!.after;
        for (const way of ["successors", "predecessors"] as const) {
          const around = (side: BlockFeatures, block: number, partners: BlockPairs["ofBefore"]) =>
            far
              ? side[way][block].flatMap((near) => partners[near] ? [] : [near, ...side[way][near]])
              : side[way][block];
          offer(around(before, a, this.pairs.ofBefore), around(after, b, this.pairs.ofAfter));
        }
        const ownCases = before.cases(a);
        const theirCases = after.cases(b);
        for (let i = 0; i < Math.min(ownCases.length, theirCases.length); i++) offer([ownCases[i]], [theirCases[i]]);
        if (far) offer(besideInLayout(before, a), besideInLayout(after, b));
      }
      this.#pairBest(found, "neighbour");
    }
  }

  /** A little for each neighbour that the two share, so that position decides between blocks that look the same. */
  #support(a: number, b: number): number {
    const { before, after } = this;
    let support = before.exact[a] === after.exact[b] ? 0.05 : 0;
    if (before.predecessors[a].length * after.predecessors[b].length > MAX_COMBINATIONS) return support;
    for (const source of before.predecessors[a]) {
      const partner = this.pairs.ofBefore[source]?.after[0];
      if (partner === undefined || !after.predecessors[b].includes(partner)) continue;
      const way = before.successors[source].indexOf(a) ^ Number(areOpposite(before, source, after, partner));
      support += way === after.successors[partner].indexOf(b) ? 0.15 : 0.1;
    }
    for (const target of before.successors[a].slice(0, 2)) {
      const partner = this.pairs.ofBefore[target]?.after[0];
      if (after.successors[b].some((next) => next === partner)) support += 0.1;
      else if (
        partner === undefined && after.successors[b].some((next) => after.valued[next] === before.valued[target])
      ) support += 0.04;
    }
    return support;
  }

  /** A short block that none of its neighbours bears out was equal by chance. */
  #dropIsolated(): void {
    const { before, after, pairs } = this;
    const isBorneOut = (a: number, b: number) =>
      (["successors", "predecessors"] as const).some((way) =>
        before[way][a].some((near) => after[way][b].includes(pairs.ofBefore[near]?.after[0] ?? -1))
      );
    this.#paired = this.#paired.filter((a) => {
      const [b] = pairs.ofBefore[a]!.after;
      if (a === 0 || before.anchors[a].length > 0 || before.weights[a] >= MIN_LONE_WEIGHT || isBorneOut(a, b)) {
        return true;
      }
      pairs.ofBefore[a] = pairs.ofAfter[b] = undefined;
      return false;
    });
  }

  /** Blocks that were rewritten, but have a paired block on either side. */
  #pairEnclosed(): void {
    const { before, after, pairs } = this;
    const found: BlockCandidate[] = [];
    for (const source of this.#paired) {
      const own = before.successors[source];
      const theirs = after.successors[pairs.ofBefore[source]!.after[0]];
      for (const a of own.length * theirs.length > MAX_COMBINATIONS ? [] : own) {
        for (const b of theirs) {
          if (!this.#isOpen(a, b) || before.successors[a].length !== after.successors[b].length) continue;
          const leadsOn = before.successors[a].every((next) =>
            after.successors[b].includes(pairs.ofBefore[next]?.after[0] ?? -1)
          );
          if (leadsOn && this.#similarity(a, b) >= ALIKE.enclosed) found.push({ a, b, score: this.#similarity(a, b) });
        }
      }
    }
    this.#pairBest(found, "neighbour");
  }

  /** Glue is paired where it leads from the same block to the same block. */
  #pairGlue(): void {
    const { before, after, pairs } = this;
    const glueAfter = (side: BlockFeatures, block: number) =>
      side.graph.targets.slice(side.graph.edgeStarts[block], side.graph.edgeStarts[block + 1]).filter((next) =>
        side.isGlue(next)
      );
    for (const source of this.#paired) {
      const pair = pairs.ofBefore[source]!;
      for (const a of glueAfter(before, pair.before.at(-1)!)) {
        const goal = pairs.ofBefore[before.beyondGlue(a)];
        const b = glueAfter(after, pair.after.at(-1)!).find((b) => goal && pairs.ofAfter[after.beyondGlue(b)] === goal);
        if (b !== undefined) this.#pair(a, b, "neighbour");
      }
    }
  }
}

interface BlockCandidate {
  a: number;
  b: number;
  score: number;
}

function besideInLayout(side: BlockFeatures, block: number): number[] {
  return [block - 2, block - 1, block + 1, block + 2].filter((near) => near >= 0 && near < side.graph.blockCount);
}

/** Whether two blocks end in conditional jumps on opposite conditions. */
function areOpposite(before: BlockFeatures, a: number, after: BlockFeatures, b: number): boolean {
  const own = before.graph.code;
  const theirs = after.graph.code;
  const i = before.graph.last(a);
  const j = after.graph.last(b);
  return own.flow(i) === Flow.Branch && theirs.flow(j) === Flow.Branch &&
    (own.condition(i) ^ theirs.condition(j)) === 1;
}

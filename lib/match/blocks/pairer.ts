/**
 * Pairs the blocks of a function that changed. Each kind of evidence, strongest first, pairs the blocks that it singles
 * out on both sides, and each pair then vouches for those of its neighbours that are alike.
 */
import { Flow } from "../../arch/instructions.ts";
import type { BlockLists } from "../../binary/block_lists.ts";
import type { BlockFeatures } from "./block_features.ts";
import { alone, type BlockEvidence, BlockPairs } from "./block_pairs.ts";
import { joinChains } from "./chains.ts";
import { filled } from "./filled.ts";
import { pairGlue } from "./glue.ts";
import { addAnchors, addHashes, hasOpen, MAX_COMBINATIONS, OPEN, twoStepsFrom, unpaired } from "./open_blocks.ts";
import { NO_SOLE_OWNER, Owners } from "./owners.ts";

/** Least similarities, tuned on the transfer scores of the `lua` and `llvm` pairs. */
const ALIKE = { identical: 0.999, close: 0.7, neighbour: 0.45, enclosed: 0.15, anchor: 0.45 };
/** Shorter blocks are equal by chance too often to be paired on a hash alone. */
const MIN_SEED_WEIGHT = 3;
/** Shorter blocks without an anchor stay paired only beside another pair. */
const MIN_LONE_WEIGHT = 6;

const OWNERS = { before: new Owners(), after: new Owners() };

export class Pairer {
  readonly before: BlockFeatures;
  readonly after: BlockFeatures;
  /** Each block's partner. */
  readonly #ofBefore: number[];
  readonly #ofAfter: number[];
  readonly #evidence: BlockEvidence[];
  /** The old blocks that have a partner, in the order of pairing. */
  #paired: number[] = [];
  /** By old block: whether it was found to have no unpaired neighbour, and so nothing to vouch for. */
  readonly #isSurrounded: number[];
  /** By old block. One with a count of 0 vouches for nothing. */
  readonly #counts: ArrayLike<number> | undefined;
  /** The pairs of the wave that is being gathered. */
  #found: BlockCandidate[] = [];

  constructor(before: BlockFeatures, after: BlockFeatures, counts?: ArrayLike<number>) {
    this.before = before;
    this.after = after;
    this.#ofBefore = unpaired(before);
    this.#ofAfter = unpaired(after);
    this.#evidence = new Array(before.graph.blockCount);
    this.#isSurrounded = filled(before.graph.blockCount, 0);
    this.#counts = counts;
  }

  run(): BlockPairs {
    const { before, after } = this;
    const pairs = new BlockPairs(before.graph, after.graph);
    if (before.graph.blockCount === 0 || after.graph.blockCount === 0) return pairs;
    this.#seed(before.exact, after.exact, MIN_SEED_WEIGHT, "exact");
    if (this.#similarity(0, 0) >= ALIKE.neighbour) this.#pair(0, 0, "neighbour");
    this.#spread(ALIKE.identical);
    this.#seed(before.valued, after.valued, MIN_SEED_WEIGHT, "loose");
    this.#spread(ALIKE.close);
    addAnchors(OWNERS.before, before, this.#ofBefore);
    addAnchors(OWNERS.after, after, this.#ofAfter);
    this.#pairOwners(ALIKE.anchor, "anchor");
    this.#seed(before.loose, after.loose, MIN_SEED_WEIGHT + 1, "loose");
    this.#spread(ALIKE.close);
    this.#pair(0, 0, "neighbour");
    this.#dropIsolated();
    this.#spread(ALIKE.neighbour);
    this.#spread(ALIKE.close, true);
    this.#spread(ALIKE.neighbour);
    this.#pairEnclosed();
    for (const a of this.#paired) pairs.add(alone(a), alone(this.#ofBefore[a]), this.#evidence[a]);
    const counts = this.#counts;
    joinChains(pairs, before, after, counts);
    pairGlue(pairs, before, after, counts ? this.#paired.filter((a) => counts[a] > 0) : this.#paired);
    return pairs;
  }

  #similarity(a: number, b: number): number {
    const { before, after } = this;
    // Blocks of copies alone have empty bags.
    if (before.weights[a] + after.weights[b] === 0) return before.exact[a] === after.exact[b] ? 1 : ALIKE.close;
    return before.similarity(a, after, b);
  }

  #isOpen(a: number, b: number): boolean {
    return this.#ofBefore[a] === OPEN && this.#ofAfter[b] === OPEN;
  }

  #pair(a: number, b: number, evidence: BlockEvidence): void {
    if (!this.#isOpen(a, b)) return;
    this.#ofBefore[a] = b;
    this.#ofAfter[b] = a;
    this.#evidence[a] = this.before.strongestEvidence(a, this.after, b, evidence);
    this.#paired.push(a);
  }

  /** Pairs the blocks that are alone, among the unpaired ones of each side, in having some hash. */
  #seed(own: readonly number[], theirs: readonly number[], leastWeight: number, evidence: BlockEvidence): void {
    addHashes(OWNERS.before, this.before, this.#ofBefore, own, leastWeight);
    if (OWNERS.before.size === 0) return;
    addHashes(OWNERS.after, this.after, this.#ofAfter, theirs, leastWeight);
    this.#pairOwners(0, evidence);
  }

  #pairOwners(least: number, evidence: BlockEvidence): void {
    for (let place = 0, lastA = -1, lastB = -1; place < OWNERS.before.size; place++) {
      const a = OWNERS.before.ownerAt(place);
      const b = a === NO_SOLE_OWNER ? a : OWNERS.after.ownerOf(OWNERS.before.keyAt(place));
      // Two long blocks may share many anchors.
      if (b === NO_SOLE_OWNER || (a === lastA && b === lastB)) continue;
      const score = this.#similarity(lastA = a, lastB = b);
      if (score >= least) this.#found.push({ a, b, score });
    }
    this.#pairBest(evidence);
  }

  #pairBest(evidence: BlockEvidence): void {
    if (this.#found.length === 0) return;
    if (this.#found.length > 1) this.#found.sort((x, y) => y.score - x.score);
    for (const { a, b } of this.#found) this.#pair(a, b, evidence);
    this.#found = [];
  }

  /** Pairs similar neighbours of pairs, wave by wave. `far` also looks past one block, and along the layout. */
  #spread(least: number, far = false): void {
    if (!this.#ofBefore.includes(OPEN) || !this.#ofAfter.includes(OPEN)) return;
    for (let next = 0; next < this.#paired.length;) {
      for (const end = this.#paired.length; next < end; next++) {
        const a = this.#paired[next];
        if (this.#counts?.[a] === 0) continue;
        if (this.#isSurrounded[a] === 0) this.#offerAround(a, this.#ofBefore[a], least, far);
        if (far) this.#offerBeside(a, this.#ofBefore[a], least);
      }
      this.#pairBest("neighbour");
    }
  }

  #offerAround(a: number, b: number, least: number, far: boolean): void {
    const { before, after } = this;
    const leadsOn = hasOpen(before.successors, a, this.#ofBefore);
    const leadsBack = hasOpen(before.predecessors, a, this.#ofBefore);
    if (!leadsOn && !leadsBack) this.#isSurrounded[a] = 1;
    if (far) {
      if (leadsOn) this.#offerFar(before.successors, a, after.successors, b, least);
      if (leadsBack) this.#offerFar(before.predecessors, a, after.predecessors, b, least);
    } else {
      if (leadsOn) this.#offerNear(before.successors, a, after.successors, b, least);
      if (leadsBack) this.#offerNear(before.predecessors, a, after.predecessors, b, least);
    }
    if (leadsOn && before.isSwitch(a) && after.isSwitch(b)) this.#offerCases(before.cases(a), after.cases(b), least);
  }

  #offerNear(own: BlockLists, a: number, theirs: BlockLists, b: number, least: number): void {
    if (own.length(a) * theirs.length(b) > MAX_COMBINATIONS) return;
    for (let i = own.starts[a]; i < own.starts[a + 1]; i++) {
      if (this.#ofBefore[own.items[i]] !== OPEN) continue;
      for (let j = theirs.starts[b]; j < theirs.starts[b + 1]; j++) this.#offer(own.items[i], theirs.items[j], least);
    }
  }

  #offerCases(own: readonly number[], theirs: readonly number[], least: number): void {
    for (let i = 0; i < Math.min(own.length, theirs.length); i++) this.#offer(own[i], theirs[i], least);
  }

  #offerFar(own: BlockLists, a: number, theirs: BlockLists, b: number, least: number): void {
    const olds = twoStepsFrom(own, a, this.#ofBefore);
    const news = olds && twoStepsFrom(theirs, b, this.#ofAfter);
    if (!news || olds.length * news.length > MAX_COMBINATIONS) return;
    for (const old of olds) for (const current of news) this.#offer(old, current, least);
  }

  #offerBeside(a: number, b: number, least: number): void {
    const REACH = 2;
    for (let i = Math.max(0, a - REACH); i <= a + REACH && i < this.#ofBefore.length; i++) {
      if (this.#ofBefore[i] !== OPEN) continue;
      for (let j = Math.max(0, b - REACH); j <= b + REACH && j < this.#ofAfter.length; j++) this.#offer(i, j, least);
    }
  }

  #offer(a: number, b: number, least: number): void {
    if (!this.#isOpen(a, b) || this.before.mostSimilarity(a, this.after, b) < least) return;
    const similarity = this.#similarity(a, b);
    if (similarity >= least) this.#found.push({ a, b, score: similarity + this.#support(a, b) });
  }

  /** A little for each neighbour that the two share, so that position decides between blocks that look the same. */
  #support(a: number, b: number): number {
    const { before, after } = this;
    const { predecessors, successors } = before;
    let support = before.exact[a] === after.exact[b] ? 0.05 : 0;
    if (predecessors.length(a) * after.predecessors.length(b) > MAX_COMBINATIONS) return support;
    for (let i = predecessors.starts[a]; i < predecessors.starts[a + 1]; i++) {
      const source = predecessors.items[i];
      const partner = this.#ofBefore[source];
      if (partner < 0 || !after.predecessors.has(b, partner)) continue;
      const way = successors.indexOf(source, a) ^ Number(areOpposite(before, source, after, partner));
      support += way === after.successors.indexOf(partner, b) ? 0.15 : 0.1;
    }
    const { starts, items } = after.successors;
    for (let way = 0; way < Math.min(2, successors.length(a)); way++) {
      const target = successors.items[successors.starts[a] + way];
      const partner = this.#ofBefore[target];
      if (partner >= 0 && after.successors.has(b, partner)) support += 0.1;
      let isAlike = false;
      for (let j = starts[b]; partner < 0 && j < Math.min(starts[b + 1], starts[b] + MAX_COMBINATIONS); j++) {
        isAlike ||= after.valued[items[j]] === before.valued[target];
      }
      if (isAlike) support += 0.04;
    }
    return support;
  }

  /** How many of a block's neighbours have their partners among those of `b`. */
  #sharedNeighbours(own: BlockLists, a: number, theirs: BlockLists, b: number): number {
    let shared = 0;
    for (let i = own.starts[a]; i < own.starts[a + 1]; i++) {
      shared += Number(theirs.has(b, this.#ofBefore[own.items[i]]));
    }
    return shared;
  }

  /** A short block that none of its neighbours bears out was equal by chance. */
  #dropIsolated(): void {
    const { before, after } = this;
    this.#paired = this.#paired.filter((a) => {
      const b = this.#ofBefore[a];
      const stays = a === 0 || before.anchors.length(a) > 0 || before.weights[a] >= MIN_LONE_WEIGHT ||
        this.#sharedNeighbours(before.successors, a, after.successors, b) > 0 ||
        this.#sharedNeighbours(before.predecessors, a, after.predecessors, b) > 0;
      if (stays) return true;
      this.#ofBefore[a] = this.#ofAfter[b] = OPEN;
      for (const near of before.successors.of(a)) this.#isSurrounded[near] = 0;
      for (const near of before.predecessors.of(a)) this.#isSurrounded[near] = 0;
      return false;
    });
  }

  /** Blocks that were rewritten, but have a paired block on either side. */
  #pairEnclosed(): void {
    const own = this.before.successors;
    const theirs = this.after.successors;
    for (const source of this.#paired) {
      const partner = this.#ofBefore[source];
      if (this.#isSurrounded[source] === 1 || this.#counts?.[source] === 0) continue;
      if (own.length(source) * theirs.length(partner) > MAX_COMBINATIONS) continue;
      for (let i = own.starts[source]; i < own.starts[source + 1]; i++) {
        for (let j = theirs.starts[partner]; j < theirs.starts[partner + 1]; j++) {
          const a = own.items[i];
          const b = theirs.items[j];
          if (!this.#isOpen(a, b) || own.length(a) !== theirs.length(b) || own.length(a) > MAX_COMBINATIONS) continue;
          const score = this.#sharedNeighbours(own, a, theirs, b) === own.length(a) ? this.#similarity(a, b) : -1;
          if (score >= ALIKE.enclosed) this.#found.push({ a, b, score });
        }
      }
    }
    this.#pairBest("neighbour");
  }
}

interface BlockCandidate {
  a: number;
  b: number;
  score: number;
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

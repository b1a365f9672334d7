/** Both runs' paths in terms that the builds share, with an index from each thing on a path to the paths. */
import type { Comparison } from "../../diff/comparison.ts";
import { type FunctionGroup, isCode } from "../../match/run_matching.ts";
import { hasCode } from "../../module/module.ts";
import { NO_INSTRUCTION } from "../../run/stacks.ts";
import { type BySide, bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { type ChangedCode, isOwnGroup } from "./changed_code.ts";
import { callTarget, Definition, type OwnFrame } from "./definitions.ts";
import { basisOf, forEachPath, type PathFrame } from "./paths.ts";

/** A source function, as the new build has it if it does, or a function of a module whose source was not read. */
export type TrailNode = Definition | FunctionGroup;

/** The cost of one side that came about in one way. */
export interface Trail {
  readonly side: SideName;
  /** The lines of the user's functions that were read, innermost first. */
  readonly lines: readonly OwnFrame[];
  /** Innermost first. */
  readonly nodes: readonly TrailNode[];
  /**
   * The innermost node, or its caller where only one build has that source function: what was moved into a function of
   * its own is no new cost.
   */
  readonly owner: TrailNode;
  /** The function that has the cost. */
  readonly leaf: FunctionGroup;
  /** By repeat. */
  readonly costs: number[];
  /** Their mean. */
  cost: number;
}

export function nodeOf(side: SideName, definition: Definition): Definition {
  return side === "before" && definition.partner || definition;
}

export function changeOf(trails: Iterable<Trail>): number {
  const { before, after } = costsOf(trails);
  return after - before;
}

export function costsOf(trails: Iterable<Trail>): BySide<number> {
  const costs = bySide(() => 0);
  for (const { side, cost } of trails) costs[side] += cost;
  return costs;
}

/** Poisson's: of two sets of trails with the same change, the one with less other cost has more. */
export function deviance(before: number, after: number): number {
  const term = (cost: number) => cost > 0 ? cost * Math.log(2 * cost / (before + after)) : 0;
  return term(before) + term(after);
}

/**
 * Whether a frame's call can have led straight into a library. Where it names a function of the program, or may do so,
 * a chain of frame pointers may have skipped that function.
 */
function callsLibrary({ fn, instruction }: PathFrame): boolean {
  return hasCode(fn) && instruction !== NO_INSTRUCTION && typeof callTarget(fn, instruction) === "string";
}

const NONE: readonly Trail[] = [];

export class Trails {
  readonly all: Trail[] = [];
  /** Those in libraries or the kernel, of which it is unknown what code of the user's led there. */
  readonly orphans: Trail[] = [];
  readonly #byNode = new Map<TrailNode, Trail[]>();
  readonly #byLine = new Map<Definition, Map<number, Trail[]>>();
  /** Those whose callers are unknown, by the function that has the cost. */
  readonly #unrooted = new Map<FunctionGroup, Trail[]>();
  readonly #callers = new Map<TrailNode, Set<TrailNode>>();
  readonly #comparison: Comparison;

  constructor(comparison: Comparison, code: ChangedCode) {
    this.#comparison = comparison;
    const ids = new Map<object, number>();
    const idOf = (thing: object) => ids.getOrInsert(thing, ids.size);
    for (const side of SIDES) {
      const known = new Map<string, Trail>();
      const repeats = comparison[side].repeats.length;
      forEachPath(comparison, side, (fn) => code.isRead(fn), (frames, cost, repeat) => {
        const own = frames.map(({ fn, instruction }) =>
          hasCode(fn) ? code.definitions[side].framesAt(fn, instruction) : []
        );
        const key = frames.map(({ fn }, i) =>
          idOf(fn) + own[i].map(({ definition, line }) => `.${idOf(definition)}:${line}`).join("")
        ).join();
        const trail = known.getOrInsertComputed(key, () => this.#add(side, frames, own, repeats));
        trail.costs[repeat] += cost;
        trail.cost += cost / repeats;
      });
    }
  }

  through(node: TrailNode): readonly Trail[] {
    return this.#byNode.get(node) ?? NONE;
  }

  /** `definition` is of the side that `line` is of. */
  atLine(definition: Definition, line: number): readonly Trail[] {
    return this.#byLine.get(definition)?.get(line) ?? NONE;
  }

  /** Those that end in a function, with no sure word of who called it. */
  unrootedIn(group: FunctionGroup): readonly Trail[] {
    return this.#unrooted.get(group) ?? NONE;
  }

  /** Those that the paths show. */
  callersOf(node: TrailNode): Iterable<TrailNode> {
    return this.#callers.get(node) ?? [];
  }

  /** The cost of some trails in each repeat. */
  series(trails: Iterable<Trail>): BySide<number[]> {
    const series = bySide((side) => this.#comparison[side].repeats.map(() => 0));
    for (const { side, costs } of trails) costs.forEach((cost, repeat) => series[side][repeat] += cost);
    return series;
  }

  #add(side: SideName, frames: readonly PathFrame[], own: readonly (readonly OwnFrame[])[], repeats: number): Trail {
    const comparison = this.#comparison;
    const groups = frames.map(({ fn }) => comparison.matching.groupOf(side, fn));
    const nodes = groups.flatMap((group, i): TrailNode[] =>
      own[i].length > 0 ? own[i].map(({ definition }) => nodeOf(side, definition)) : [group]
    );
    const owner = nodes.find((node) => !(node instanceof Definition) || node.partner) ?? nodes[0];
    const trail = {
      side,
      lines: own.flat(),
      nodes,
      owner,
      leaf: groups[0],
      costs: new Array(repeats).fill(0),
      cost: 0,
    };
    const list = <Key>(index: Map<Key, Trail[]>, key: Key) => {
      const trails = index.getOrInsert(key, []);
      if (trails.at(-1) !== trail) trails.push(trail);
    };
    this.all.push(trail);
    nodes.forEach((node, i) => {
      list(this.#byNode, node);
      if (i + 1 < nodes.length) this.#callers.getOrInsertComputed(node, () => new Set()).add(nodes[i + 1]);
    });
    for (const { definition, line } of trail.lines) {
      list(this.#byLine.getOrInsertComputed(definition, () => new Map()), line);
    }
    const firstOwn = groups.findIndex((group) => isCode(group) && isOwnGroup(comparison, group));
    if (firstOwn < 0) this.orphans.push(trail);
    if (firstOwn < 0 || basisOf(comparison) === "code") list(this.#unrooted, groups[0]);
    else if (firstOwn > 0 && !callsLibrary(frames[firstOwn])) list(this.#unrooted, groups[0]);
    return trail;
  }
}

/** Stacks as a person reads them: a frame is a function as it was written, inlined or not. */
import { plainName } from "../binary/find_function.ts";
import { hasCode } from "../module/module.ts";
import { ROOT, StackTree } from "../observation/stack_tree.ts";
import type { Costs } from "./costs.ts";
import { Sum } from "./rollup.ts";
import { tailCallersOf } from "./skipped_caller.ts";
import type { SourcePosition } from "./source_map.ts";
import { NO_INSTRUCTION, type PlacedStacks, stackCost, type StackFrame } from "./stacks.ts";

/** What a frame is called. */
export interface FrameLabel {
  readonly name: string;
  /** Without scope or parameters, where there is little room. */
  readonly shortName: string;
  readonly module: string;
}

/** How one run's frames go into a tree. */
export interface FrameNaming<Label> {
  /** Positions with one key are one frame, in whichever run. */
  keyOf(position: SourcePosition): object;
  /** Asked once for each key. */
  labelOf(position: SourcePosition): Label;
  /** Whether the calls that were inlined at a position become frames. */
  expands(position: SourcePosition): boolean;
  /** False takes each function as a stack by itself, as in a run without stacks. */
  readonly hasCallers: boolean;
  /** Puts back the functions that a tail call took off the stack, as the other build may make none. */
  readonly undoesTailCalls: boolean;
}

/** By the node at which they end. */
export type StackSums = ReadonlyMap<number, Sum<SourcePosition>>;

/** One run's part of a tree. */
export class LaidStacks {
  constructor(readonly byRepeat: ReadonlyMap<Costs, StackSums>) {}

  /** Of the run, or of one of its repeats. */
  sums(costs: Costs): StackSums {
    return meanOfRepeats(costs, (repeat) => this.byRepeat.get(repeat)!);
  }
}

/** The sums of a run, from those of its repeats. */
export function meanOfRepeats<Key, Site>(
  { repeats }: Costs,
  sumsOf: (repeat: Costs) => ReadonlyMap<Key, Sum<Site>>,
): ReadonlyMap<Key, Sum<Site>> {
  if (repeats.length === 1) return sumsOf(repeats[0]);
  const means = new Map<Key, Sum<Site>>();
  for (const [key, { lead, host, cost, samples }] of repeats.values().flatMap(sumsOf)) {
    means.getOrInsertComputed(key, () => new Sum()).add(lead!, host!, cost / repeats.length, samples / repeats.length);
  }
  return means;
}

/** The stacks of one run, or of two that are compared. */
export class CallTree<Label extends FrameLabel = FrameLabel> {
  /** Its frames are indexes into `labels`. Its own sums are unused. */
  readonly tree: StackTree = new StackTree();
  readonly labels: Label[] = [];
  readonly #frames = new Map<object, number>();

  add(costs: Costs, naming: FrameNaming<Label>): LaidStacks {
    return new LaidStacks(new Map(costs.repeats.map((repeat) => [repeat, this.#addRepeat(repeat, naming)])));
  }

  /** The outermost first. */
  stack(node: number): Label[] {
    return this.tree.frames(node).reverse().map((frame) => this.labels[frame]);
  }

  #addRepeat(repeat: Costs, naming: FrameNaming<Label>): StackSums {
    const { metric, source } = repeat;
    const stacks = naming.hasCallers ? repeat.stacks : [flatStacks(repeat)];
    const [{ tree, frames }] = stacks;
    const expanded = new Map<StackFrame, number[]>();
    const descend = (node: number, frame: StackFrame) => {
      const own = expanded.getOrInsertComputed(frame, () => this.#expand(source.positionsAt(frame), naming));
      // GCC splits a function, inlines its first lines, and has those call the rest.
      const isRest = node !== ROOT && this.tree.frame(node) === own[0] && /\.part\.\d/.test(frame.fn.symbol ?? "");
      for (let i = Number(isRest); i < own.length; i++) node = this.tree.child(node, own[i]);
      return node;
    };
    const tailCallers = naming.undoesTailCalls ? tailCallersOf(stacks[0]) : undefined;
    const sums = new Map<number, Sum<SourcePosition>>();
    const nodes = new Int32Array(tree.length);
    for (let node = 1; node < tree.length; node++) {
      const parent = tree.parent(node);
      const frame = frames[tree.frame(node)];
      const between = tailCallers?.get(node);
      nodes[node] = descend(between ? descend(nodes[parent], between) : nodes[parent], frame);
      const cost = stackCost({ metric, stacks }, tree, node);
      if (cost === 0) continue;
      sums.getOrInsertComputed(nodes[node], () => new Sum())
        .add(source.positionsAt(frame)[0], frame.fn, cost, repeat.isSamples ? tree.count(node) : 0);
    }
    return sums;
  }

  /** The outermost first. */
  #expand(positions: readonly SourcePosition[], naming: FrameNaming<Label>): number[] {
    return (naming.expands(positions[0]) ? positions.toReversed() : positions.slice(-1)).map((position) =>
      this.#frames.getOrInsertComputed(naming.keyOf(position), () => this.labels.push(naming.labelOf(position)) - 1)
    );
  }
}

/** `name` is that of the position's written function. Where that is only an alias, as glibc's are, the host's is better known. */
export function frameNames(
  { frames, function: written, host }: SourcePosition,
  name: string,
): Omit<FrameLabel, "module"> {
  const isAlias = hasCode(host) && frames.length === 1 && name !== host.name && host.aliases.includes(name);
  if (frames[0]?.function && !isAlias) {
    return { name, shortName: written.bareName === "operator" ? plainName(written.symbol ?? name) : written.bareName };
  }
  return { name: isAlias ? host.name : name, shortName: host.symbol === null ? host.name : plainName(host.symbol) };
}

/** Each instruction that has cost, as a stack of one frame. */
function flatStacks(repeat: Costs): PlacedStacks {
  const tree = new StackTree();
  const frames: StackFrame[] = [];
  for (const fn of repeat.functions) {
    const { module } = repeat.moduleOf(fn);
    const add = (instruction: number, cost: number, samples: number) => {
      const node = tree.child(ROOT, frames.push({ module, fn, instruction }) - 1);
      tree.add(node, repeat.isSamples ? samples : cost, cost);
    };
    if (hasCode(fn) && fn.binary.debugInfo.file) repeat.of(fn).forEachExecuted(add);
    else add(NO_INSTRUCTION, repeat.cost(fn), repeat.samples(fn));
  }
  return { tree, frames };
}

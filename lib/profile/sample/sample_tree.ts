import { type Count, CountList, toCount } from "../../io/count.ts";
import { NONE, SampleNodeStore } from "./node_store.ts";
import { SampleNames } from "./sample_names.ts";

/**
 * The kinds of node, in the order in which siblings are written. A function or an inlinee is a *body*: its count is
 * its stated total, and its children are lines, inlinees and vtables. A line's children are its call targets.
 */
export const FUNCTION = 1;
export const LINE = 2;
export const INLINEE = 3;
export const VTABLE = 4;
export const TARGET = 5;
export const FRAME = 6;
export type NodeKind = typeof FUNCTION | typeof LINE | typeof INLINEE | typeof VTABLE | typeof TARGET | typeof FRAME;

export const SHOULD_BE_INLINED = 2;
export const DUPLICATED_INTO_BASE = 4;
export const MAX_U32 = 2 ** 32 - 1;
/** The binary formats hold no larger line offset for a count. */
export const MAX_LINE_OFFSET = 0xffff;

/** What holds for a profile as a whole. */
export interface SampleTraits {
  /** Functions are profiled once for each chain of callers. */
  contextSensitive: boolean;
  /** Locations are pseudo-probe ids, not line offsets, and functions have checksums. */
  probeBased: boolean;
  /** Attributes record the decisions of an inliner that has already run. */
  preInlined: boolean;
  /** Discriminators are flow-sensitive. */
  flowSensitive: boolean;
  /** It covers only part of the program, so code without samples is not taken to be cold. */
  partial: boolean;
}

/** The content of a sample profile. Whoever makes one fills it in; once a `SampleProfile` has it, it is only read. */
export class SampleTree extends SampleNodeStore<NodeKind> {
  readonly names: SampleNames = new SampleNames();
  readonly traits: SampleTraits = {
    contextSensitive: false,
    probeBased: false,
    preInlined: false,
    flowSensitive: false,
    partial: false,
  };
  /** Of bodies, like the attributes. Zeros are left out. */
  readonly checksums = new Map<number, Count>();
  readonly attributes = new Map<number, number>();
  /** How many bodies were not added because they are here already with another checksum. */
  conflicts = 0;
  /**
   * Calling contexts, outermost caller first. A frame is a caller and where it calls, and its count is its own caller.
   * Under the innermost frame is an entry whose count is the function's node.
   */
  readonly #frames = new SampleNodeStore<typeof FRAME | typeof FUNCTION>();
  /** The functions that have no callers. */
  readonly #functionOfName: number[] = [];
  readonly #functions: number[] = [];
  readonly #heads = new CountList();
  #sortedFunctions: number[] | undefined;

  /** An empty tree with the same traits. */
  emptyCopy(): SampleTree {
    // Memory that is never touched costs nothing, and growing would hold two copies at once.
    const tree = new SampleTree(2 * this.size);
    Object.assign(tree.traits, this.traits);
    return tree;
  }

  /** In LLVM's order once the tree is sorted. */
  functions(): readonly number[] {
    return this.#sortedFunctions ?? this.#functions;
  }

  /** In the order in which they were added: for a file, its own. */
  functionsAsAdded(): readonly number[] {
    return this.#functions;
  }

  /** Finds or adds a function. `caller` is a frame, or `NONE`. */
  function(name: number, caller: number = NONE): number {
    const found = this.findFunction(name, caller);
    if (found !== NONE) return found;
    // Having no location, a function keeps its caller and its place in `#heads` in those fields.
    const fn = this.addDetached(FUNCTION, caller, this.#functions.length, name);
    this.#functions.push(fn);
    this.#heads.push(0);
    if (caller !== NONE) this.#frames.setCount(this.#frames.child(caller, FUNCTION, 0, 0, name), fn);
    else {
      while (this.#functionOfName.length <= name) this.#functionOfName.push(NONE);
      this.#functionOfName[name] = fn;
    }
    return fn;
  }

  findFunction(name: number, caller: number = NONE): number {
    if (caller === NONE) return name >= 0 && name < this.#functionOfName.length ? this.#functionOfName[name] : NONE;
    return this.#frames.count(this.#frames.find(caller, FUNCTION, 0, 0, name)) as number;
  }

  /** Finds or adds the frame in which `name`, called from the frame `caller`, makes a call at this location. */
  frame(caller: number, name: number, line: number, discriminator: number): number {
    const frame = this.#frames.child(caller, FRAME, line, discriminator, name);
    this.#frames.setCount(frame, caller);
    return frame;
  }

  findFrame(caller: number, name: number, line: number, discriminator: number): number {
    return this.#frames.find(caller, FRAME, line, discriminator, name);
  }

  /** A function's callers, outermost first. */
  callers(fn: number): ContextFrame[] {
    const frames = this.#frames;
    const callers: ContextFrame[] = [];
    for (let frame = this.line(fn); frame !== NONE; frame = frames.count(frame) as number) {
      callers.push({ name: frames.name(frame), line: frames.line(frame), discriminator: frames.discriminator(frame) });
    }
    return callers.reverse();
  }

  /** A function's callers and itself: `main:3.1 @ parse:2 @ scan`. */
  contextText(fn: number, spelling: "printed" | "label" = "printed"): string {
    const callers = this.callers(fn).map((frame) =>
      `${this.names[spelling](frame.name)}:${locationText(frame.line, frame.discriminator)} @ `
    );
    return callers.join("") + this.names[spelling](this.name(fn));
  }

  location(node: number): string {
    return locationText(this.line(node), this.discriminator(node));
  }

  /** The samples at a function's entry; 0 for an inlinee. */
  head(body: number): Count {
    return this.kind(body) === FUNCTION ? this.#heads.get(this.discriminator(body)) : 0;
  }

  addHead(fn: number, count: Count): void {
    this.#heads.set(this.discriminator(fn), this.sum(this.head(fn), count));
  }

  setChecksum(body: number, checksum: Count): void {
    if (checksum !== 0) this.checksums.set(body, checksum);
  }

  setAttributes(body: number, attributes: number): void {
    if (attributes === 0) this.attributes.delete(body);
    else this.attributes.set(body, attributes);
  }

  /** How many children of one kind a node has. */
  countChildren(parent: number, kind: NodeKind): number {
    let found = 0;
    for (let node = this.first(parent); node !== NONE; node = this.next(node)) if (this.kind(node) === kind) found++;
    return found;
  }

  hasKind(kind: NodeKind): boolean {
    for (let node = 1; node < this.size; node++) if (this.kind(node) === kind) return true;
    return false;
  }

  /**
   * Puts a finished tree in LLVM's order: functions and targets by falling count, the rest by location, and ties by
   * context or name. Lines are in that order already, unless there were too many out of order.
   */
  sort(): void {
    if (this.#sortedFunctions) return;
    const ranks = this.names.ranks();
    const byName = (a: number, b: number) => ranks[this.name(a)] - ranks[this.name(b)];
    const compare = (a: number, b: number) => {
      const kind = this.kind(a);
      if (kind !== this.kind(b)) return kind - this.kind(b);
      return (kind === TARGET ? falling(this.count(a), this.count(b)) : this.compareLocations(a, b)) || byName(a, b);
    };
    for (let parent = 1; parent < this.size; parent++) {
      if (this.first(parent) !== NONE) this.sortChildren(parent, compare);
    }
    // Functions lie far apart in memory, so their counts are gathered first. The sort is stable.
    const functions = this.functionsByContext();
    const counts = functions.map((fn) => this.count(fn));
    const order = Array.from(functions.keys()).sort((i, j) => falling(counts[i], counts[j]));
    this.#sortedFunctions = order.map((i) => functions[i]);
  }

  compareLocations(a: number, b: number): number {
    return this.line(a) - this.line(b) || this.discriminator(a) - this.discriminator(b);
  }

  /** Ordered frame by frame from the outermost, on name and location. A function is its own last frame, at 0. */
  functionsByContext(): number[] {
    const frames = this.#frames;
    const ranks = this.names.ranks();
    const ordered: number[] = [];
    const entriesUnder = (frame: number) =>
      frames.children(frame).sort((a, b) =>
        ranks[frames.name(a)] - ranks[frames.name(b)] || frames.line(a) - frames.line(b) ||
        frames.discriminator(a) - frames.discriminator(b) || frames.kind(a) - frames.kind(b)
      );
    const visit = (entry: number) => {
      if (frames.kind(entry) === FUNCTION) ordered.push(frames.count(entry) as number);
      else entriesUnder(entry).forEach(visit);
    };
    const outermost = Map.groupBy(entriesUnder(NONE), (frame) => frames.name(frame));
    for (const name of this.names.sorted()) {
      const fn = this.findFunction(name);
      if (fn !== NONE) ordered.push(fn);
      outermost.get(name)?.forEach(visit);
    }
    return ordered;
  }

  /** A function's callers, and then itself at location 0. */
  context(fn: number): ContextFrame[] {
    const frames = this.callers(fn);
    frames.push({ name: this.name(fn), line: 0, discriminator: 0 });
    return frames;
  }
}

export interface ContextFrame {
  name: number;
  line: number;
  discriminator: number;
}

/** Orders counts from the largest down. */
export function falling(a: Count, b: Count): number {
  return a > b ? -1 : a < b ? 1 : 0;
}

/** `count - amount`, but at least 0. */
export function lessened(count: Count, amount: Count): Count {
  if (amount >= count) return 0;
  return typeof count === "number" ? count - Number(amount) : toCount(count - BigInt(amount));
}

export function locationText(line: number, discriminator: number): string {
  return discriminator === 0 ? `${line}` : `${line}.${discriminator}`;
}

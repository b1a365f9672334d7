/** A sample profile as plain data, and the way between that and the tree. */
import { type Count, hex } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { checkedCount } from "../contract/plain_count.ts";
import { checkedList, forEachFunction, type NamedCount } from "../contract/plain_data.ts";
import { NONE } from "./node_store.ts";
import {
  INLINEE,
  LINE,
  MAX_U32,
  type SampleTraits,
  SampleTree,
  SHOULD_BE_INLINED,
  TARGET,
  VTABLE,
} from "./sample_tree.ts";

/** A place in a function. */
export interface SampleLocation {
  /** The distance in lines from the start of the function or, in a probe-based profile, a probe's id. */
  line: number;
  /** Tells apart the blocks of one line. Left out when 0. */
  discriminator?: number;
}

/** The samples at one location. */
export interface SampleLine extends SampleLocation {
  /** The number of samples. */
  count: Count;
  /** What was called from here, the most frequent first. Left out when nothing was. */
  targets?: NamedCount[];
}

/** What a function and an inlined copy of one both have. Empty lists other than `lines`, and zeros, are left out. */
export interface SampleBody {
  /** The symbol. One that a file gives only as a hash reads `md5:` and the hash in decimal. */
  name: string;
  /** The samples in it and its inlinees, as the profile states them. It need not be the sum of the lines. */
  total: Count;
  /** Its own samples, by location. */
  lines: SampleLine[];
  /** The calls that were inlined into it. */
  inlinees?: (SampleBody & SampleLocation)[];
  /** The vtables seen at virtual calls. */
  vtables?: (NamedCount & SampleLocation)[];
  /** Of the control-flow graph, in a probe-based profile, as a hex string. */
  checksum?: string;
  /** Bits: 1 was inlined, 2 should be inlined, 4 is also counted in the function's own profile. */
  attributes?: number;
}

/** A function of a sample profile. */
export interface SampleFunction extends SampleBody {
  /** The samples at its entry. */
  head: Count;
  /** In a context-sensitive profile: each caller and where it calls, outermost first. */
  callers?: (SampleLocation & { name: string })[];
}

/** A whole sample profile. A trait that is left out is worked out from the functions. */
export interface SampleProfileData extends Partial<SampleTraits> {
  /** Functions and lines that are given twice add up. */
  functions: Iterable<SampleFunction>;
  /** The functions that the profiled binary had, sampled or not. */
  symbolList?: Iterable<string>;
}

export function functionData(tree: SampleTree, fn: number): SampleFunction {
  const { name, total, ...rest } = bodyData(tree, fn);
  const callers = tree.callers(fn).map((frame) => ({
    name: tree.names.label(frame.name),
    ...locationData(frame.line, frame.discriminator),
  }));
  return { name, ...tree.traits.contextSensitive && { callers }, total, head: tree.head(fn), ...rest };
}

function bodyData(tree: SampleTree, body: number): SampleBody {
  const named = (node: number) => ({ name: tree.names.label(tree.name(node)), count: tree.count(node) });
  const data: SampleBody = { name: tree.names.label(tree.name(body)), total: tree.count(body), lines: [] };
  for (let node = tree.first(body); node !== NONE; node = tree.next(node)) {
    const location = locationData(tree.line(node), tree.discriminator(node));
    const kind = tree.kind(node);
    if (kind === INLINEE) (data.inlinees ??= []).push(Object.assign(location, bodyData(tree, node)));
    else if (kind === VTABLE) (data.vtables ??= []).push(Object.assign(location, named(node)));
    else {
      const line: SampleLine = Object.assign(location, { count: tree.count(node) });
      if (tree.first(node) !== NONE) line.targets = tree.children(node).map(named);
      data.lines.push(line);
    }
  }
  if (tree.checksums.has(body)) data.checksum = hex(tree.checksums.get(body)!);
  if (tree.attributes.has(body)) data.attributes = tree.attributes.get(body);
  return data;
}

function locationData(line: number, discriminator: number): SampleLocation {
  return discriminator === 0 ? { line } : { line, discriminator };
}

export function treeFromData(data: SampleProfileData): SampleTree {
  const tree = new SampleTree();
  const { traits } = tree;
  forEachFunction(data, (given) => addFunction(tree, given));
  if (traits.contextSensitive && data.contextSensitive === false) {
    throw new HotlensError("functions have `callers`, but `contextSensitive` is false");
  }
  traits.probeBased = tree.checksums.size > 0;
  traits.preInlined = tree.attributes.values().some((bits) => bits & SHOULD_BE_INLINED);
  for (const trait of Object.keys(traits) as (keyof SampleTraits)[]) traits[trait] = data[trait] ?? traits[trait];
  return tree;
}

function addFunction(tree: SampleTree, given: SampleFunction): void {
  let caller = NONE;
  if (given.callers) tree.traits.contextSensitive = true;
  checkDepth(given.callers?.length ?? 0);
  for (const frame of checkedList(given.callers ?? [], "callers")) {
    caller = tree.frame(caller, tree.names.internLabel(frame.name), ...checkedLocation(frame));
  }
  const fn = tree.function(tree.names.internLabel(given.name), caller);
  tree.addHead(fn, checkedCount(given.head ?? 0, "head"));
  addBody(tree, fn, given, 0);
}

function addBody(tree: SampleTree, body: number, given: SampleBody, depth: number): void {
  const { names } = tree;
  checkDepth(depth);
  tree.add(body, checkedCount(given.total, "total"));
  tree.setChecksum(body, checkedCount(given.checksum ?? 0, "checksum"));
  if (given.attributes) tree.setAttributes(body, checkedU32(given.attributes, "attributes"));
  for (const line of checkedList(given.lines ?? [], "lines")) {
    const node = tree.child(body, LINE, ...checkedLocation(line), 0);
    tree.add(node, checkedCount(line.count, "count"));
    for (const { name, count } of checkedList(line.targets ?? [], "targets")) {
      tree.add(tree.child(node, TARGET, 0, 0, names.internLabel(name)), checkedCount(count, "count"));
    }
  }
  for (const inlinee of checkedList(given.inlinees ?? [], "inlinees")) {
    const node = tree.child(body, INLINEE, ...checkedLocation(inlinee), names.internLabel(inlinee.name));
    addBody(tree, node, inlinee, depth + 1);
  }
  for (const vtable of checkedList(given.vtables ?? [], "vtables")) {
    const node = tree.child(body, VTABLE, ...checkedLocation(vtable), names.internLabel(vtable.name));
    tree.add(node, checkedCount(vtable.count, "count"));
  }
}

function checkDepth(depth: number): void {
  if (depth > MAX_NESTING) throw new HotlensError(`calls are nested deeper than the limit of ${MAX_NESTING}`);
}

function checkedLocation({ line, discriminator = 0 }: SampleLocation): [number, number] {
  return [checkedU32(line, "line"), checkedU32(discriminator, "discriminator")];
}

function checkedU32(value: number, field: string): number {
  if (Number.isInteger(value) && value >= 0 && value <= MAX_U32) return value;
  throw new HotlensError(`\`${field}\` must be a whole number from 0 to 2^32 - 1, found ${value}`);
}

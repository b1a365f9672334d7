/** Tells apart functions that have one name, or one but for a compiler's number. */
import { Flow } from "../../arch/instructions.ts";
import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hashText, mix } from "../../io/hash.ts";
import { type BySide, bySide } from "../../stats/sides.ts";
import { uniqueSuffix } from "../../symbols/suffix.ts";
import { Likeness } from "./likeness.ts";
import type { Matching } from "./matching.ts";
import { mayBeNumbered } from "./numbered_names.ts";
import type { Candidate } from "./select_pairs.ts";
import { stringToken } from "./tokens.ts";

/** What each kind of evidence adds to the similarity of code, which is at most 1. */
const WEIGHTS = { folder: 2, sameCode: 0.5, sameReferences: 0.5, inner: 0.6, neighbour: 0.1, name: 0.15, order: 0.01 };
/** What a pair needs, unless it has the very same name. */
const MIN_SCORE = 0.4;
/** With more combinations than this, only those of equal code or in the same place of the list are looked at. */
const MAX_COMBINATIONS = 2500;
/** So many functions on either side of one are likely to be of its source file. */
const NEIGHBOURHOOD = [-2, -1, 1, 2];

/** Pairs them one to one by their code, their source file's folder and the functions around them, best first. */
export function pairNamesakes(sets: BySide<readonly BinaryFunction[]>, matched: Matching): Candidate[] {
  const likeness = Likeness.of(matched);
  const traits = bySide((side) => traitsOf(sets[side], matched[side].binary));
  const scored = combinations(traits).map(([i, j]) => {
    const a = traits.before[i];
    const b = traits.after[j];
    const isSameCode = a.fn.codeHash === b.fn.codeHash;
    const score = (isSameCode ? 1 + WEIGHTS.sameCode : likeness.code(a.fn, b.fn)) +
      WEIGHTS.sameReferences * Number(isSameCode && a.references === b.references) +
      WEIGHTS.inner * (a.inner && b.inner ? likeness.code(a.inner, b.inner) : 0) +
      WEIGHTS.folder * Number(a.path !== "" && a.path === b.path) +
      WEIGHTS.neighbour * a.neighbours.filter((name) => b.neighbours.includes(name)).length +
      WEIGHTS.name * Number(a.fn.symbol === b.fn.symbol) + WEIGHTS.order * Number(i === j);
    return { before: a.fn, after: b.fn, score };
  }).filter(({ before, after, score }) => score >= MIN_SCORE || before.symbol === after.symbol);
  const pairs: Candidate[] = [];
  const taken = bySide(() => new Set<BinaryFunction>());
  for (const { before, after } of scored.sort((a, b) => b.score - a.score)) {
    if (taken.before.has(before) || taken.after.has(after)) continue;
    taken.before.add(before);
    taken.after.add(after);
    pairs.push([before, after]);
  }
  return pairs;
}

interface Traits {
  fn: BinaryFunction;
  references: number;
  /** The lambda that it calls, if it was made for one. */
  inner: BinaryFunction | undefined;
  /** The end of its source file's path that tells it from the others; empty if unknown. */
  path: string;
  neighbours: string[];
}

function traitsOf(functions: readonly BinaryFunction[], binary: Binary): Traits[] {
  // Debug information is slow to read, and says nothing where all are of one file.
  const isSpread = new Set(functions.map((fn) => `${fn.fragments[0].symbol.unit} ${uniqueSuffix(fn.symbol)}`)).size > 1;
  const paths = functions.map((fn) => isSpread ? sourceFileOf(fn, binary).split("/") : []);
  const known = paths.filter((path) => path.length > 1);
  // The two builds may have been made in different folders.
  let common = 0;
  while (known.length > 0 && known.every((path) => common < path.length - 1 && path[common] === known[0][common])) {
    common++;
  }
  return functions.map((fn, i) => ({
    fn,
    references: referenceHash(fn),
    inner: fn.callees().find(({ symbol }) => mayBeNumbered(symbol)),
    path: paths[i].slice(common).join("/"),
    neighbours: NEIGHBOURHOOD.flatMap((distance) => binary.all[fn.id + distance]?.symbol ?? []),
  }));
}

/** By the debug information; empty if unknown. */
export function sourceFileOf(fn: BinaryFunction, binary: Binary): string {
  return binary.debugInfo.functionAt(fn.start)?.file ?? "";
}

/** The strings and the functions that it refers to. Of a callee whose name may be numbered too, the code counts. */
export function referenceHash(fn: BinaryFunction): number {
  let hash = 0;
  for (let i = 0; i < fn.code.length; i++) {
    const callee = fn.code.flow(i) >= Flow.Call ? fn.calleeAt(i) : undefined;
    const token = callee ? calleeHash(callee) : stringToken(fn, i);
    if (token) hash = mix(hash, token);
  }
  return hash;
}

function calleeHash(callee: BinaryFunction): number {
  return callee.isUnnamed || mayBeNumbered(callee.symbol) ? callee.codeHash | 0 : hashText(callee.symbol);
}

function combinations({ before, after }: BySide<Traits[]>): [number, number][] {
  const indexes = after.map((_, j) => j);
  if (before.length * after.length <= MAX_COMBINATIONS) {
    return before.flatMap((_, i) => indexes.map((j): [number, number] => [i, j]));
  }
  const keys = [
    ({ fn, references }: Traits) => `${fn.codeHash} ${references}`,
    ({ fn }: Traits) => fn.codeHash,
    ({ fn }: Traits) => fn.symbol,
    ({ path }: Traits) => path,
  ];
  return keys.flatMap((key) => {
    const queues = Map.groupBy(indexes.toReversed(), (j): unknown => key(after[j]));
    return before.flatMap((own, i): [number, number][] => {
      const j = queues.get(key(own))?.pop();
      return j === undefined ? [] : [[i, j]];
    });
  });
}

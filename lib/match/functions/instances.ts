/** Instances of one template have much the same code, so code cannot show that two of them are one function. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { DIGITS } from "../../io/count.ts";
import type { NameTable } from "../../io/name_table.ts";
import { viewOf } from "../../io/same_bytes.ts";
import { encodeText, hasPrefix } from "../../io/text.ts";
import { demangle } from "../../symbols/demangle.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import { Likeness } from "./likeness.ts";
import type { Matching } from "./matching.ts";

/** What may come between `_Z` and the first identifier: a local scope, a nested name and its qualifiers. */
const OPENING = encodeText("ZNrVKRO");
const ZERO = 48;
const RUST_HASH_LENGTH = 17;
/** So many calls do not agree so well by chance. */
const SAME_CALLS = { least: 1000, ratio: 0.99 };

/**
 * Whether two instances of one template are for different things. They are not if they have a caller in common or the
 * same large count of calls, or if their arguments differ only in names that one build lacks, which were renamed.
 */
export function areUnrelatedInstances(before: BinaryFunction, after: BinaryFunction, matched: Matching): boolean {
  const template = outerName(before);
  if (template === undefined || template !== outerName(after)) return false;
  const { callers, sharedCallers, calls } = Likeness.of(matched).examiner()(before, after);
  if (
    sharedCallers > 0 || (calls >= SAME_CALLS.ratio && Likeness.of(matched).before.calls(before) >= SAME_CALLS.least)
  ) {
    return false;
  }
  const [old, current] = [before, after].map(templateArguments);
  if (old === current || !old || !current) return false;
  const [oldWords, newWords] = [old, current].map((text) => new Set(text.match(/[A-Za-z_]\w*/g)));
  const dropped = [...oldWords.difference(newWords)];
  const gained = [...newWords.difference(oldWords)];
  const remains = dropped.some((word) => isKnown(word, after.binary.symbols.names));
  const existed = gained.some((word) => isKnown(word, before.binary.symbols.names));
  return (remains && existed) || (callers > 0 && (remains || existed || dropped.length + gained.length === 0));
}

/** Those of its outermost template, which for a member is its class; empty if it has none. */
function templateArguments({ symbol }: BinaryFunction): string {
  const name = demangle(withoutCloneSuffix(symbol), { parameters: false }).replace(/\boperator[<>=-]+|\bconst\b/g, "");
  const start = name.indexOf("<");
  let end = start + 1;
  for (let depth = 1; depth > 0 && end < name.length; end++) {
    depth += Number(name[end] === "<") - Number(name[end] === ">");
  }
  return start < 0 ? "" : name.slice(start, end);
}

const BUILT_IN = /^(bool|char|short|int|long|unsigned|signed|float|double|void|true|false|[iuf]\d+|[iu]size|str)$/;
const identifierFilters = new WeakMap<NameTable, Uint8Array>();
const FILTER_BITS = 22;
/** Longer identifiers are told apart by their length and this many bytes. */
const HASHED_BYTES = 24;

/** Whether any symbol has an identifier. Rarely, it says so of one that none has. */
function isKnown(word: string, names: NameTable): boolean {
  if (BUILT_IN.test(word)) return true;
  const slot = filterSlot(viewOf(encodeText(word)), 0, word.length);
  return (identifierFilters.getOrInsertComputed(names, identifierFilter)[slot >> 3] >> (slot & 7) & 1) === 1;
}

/** A bit for each slot. C++ and Rust both write an identifier after its length. */
function identifierFilter(names: NameTable): Uint8Array {
  const filter = new Uint8Array(1 << (FILTER_BITS - 3));
  const { pool } = names;
  const view = viewOf(pool);
  for (let at = 0, end = names.start(names.size); at < end; at++) {
    let length = 0;
    for (let digit; at < end && (digit = pool[at] - ZERO) >>> 0 < 10; at++) length = (length * 10 + digit) & 0xffff;
    if (length === 0 || at + length > end) continue;
    const slot = filterSlot(view, at, length);
    filter[slot >> 3] |= 1 << (slot & 7);
    while (at + 4 < end && !hasDigit(view.getInt32(at + 1, true))) at += 4;
  }
  return filter;
}

/** Whether one of four bytes may be a digit: it lies between 0x30 and 0x3f. */
function hasDigit(word: number): boolean {
  const high = (word ^ 0x30303030) & 0xf0f0f0f0;
  return ((high - 0x01010101) & ~high & 0x80808080) !== 0;
}

function filterSlot(view: DataView, at: number, length: number): number {
  const end = at + Math.min(length, HASHED_BYTES);
  let hash = length;
  for (; at + 4 <= end; at += 4) hash = Math.imul(hash ^ hash >>> 15 ^ view.getInt32(at, true), 0x9e3779b1);
  for (; at < end; at++) hash = Math.imul(hash ^ hash >>> 15 ^ view.getUint8(at), 0x9e3779b1);
  return hash >>> (32 - FILTER_BITS);
}

export function isRustV0({ binary: { symbols: { names } }, nameId }: BinaryFunction): boolean {
  return hasPrefix(names.pool, "_R", names.start(nameId));
}

/** A hash of the identifiers that open a mangled name, up to its first template arguments; nothing if it is not mangled. */
export function outerName({ binary: { symbols: { names } }, nameId }: BinaryFunction): number | undefined {
  const bytes = names.pool;
  const start = names.start(nameId);
  const end = names.end(nameId);
  if (hasPrefix(bytes, "_R", start)) return 0;
  if (!hasPrefix(bytes, "_Z", start)) return undefined;
  let at = start + 2;
  let hash = 1;
  let isNested = false;
  for (; at < end && OPENING.includes(bytes[at]); at++) isNested ||= hasPrefix(bytes, "N", at);
  if (hasPrefix(bytes, "St", at)) at += 2;
  do {
    if (hasPrefix(bytes, "L", at)) at++;
    let length = 0;
    while (at < end && DIGITS[bytes[at]] < 10) length = length * 10 + DIGITS[bytes[at++]];
    const isRustHash = length === RUST_HASH_LENGTH && hasPrefix(bytes, "h", at) && hasPrefix(bytes, "E", at + length);
    if (length === 0 || isRustHash) break;
    for (const last = Math.min(at + length, end); at < last; at++) hash = Math.imul(hash, 31) + bytes[at] & 0x3fffffff;
  } while (isNested);
  return hash;
}

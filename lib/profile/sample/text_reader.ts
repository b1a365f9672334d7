import { type Count, parseCount } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { LineReader } from "../../io/line_reader.ts";
import { decodeText, hasPrefix } from "../../io/text.ts";
import type { CodecContext } from "../contract/codec.ts";
import { NONE } from "./node_store.ts";
import { lossesOf, SampleProfile } from "./sample_profile.ts";
import {
  INLINEE,
  LINE,
  MAX_LINE_OFFSET,
  MAX_U32,
  type NodeKind,
  SampleTree,
  SHOULD_BE_INLINED,
  TARGET,
  VTABLE,
} from "./sample_tree.ts";

const SPACE = 32;
const BANG = 33;
const HASH = 35;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const NINE = 57;
const COLON = 58;
const BRACKET = 91;
const TYPICAL_LINE_BYTES = 16;
const VTABLES = "vtables ";
const LINE_FORM = "'OFFSET[.DISCRIMINATOR]: COUNT [TARGET:COUNT]...' or 'OFFSET[.DISCRIMINATOR]: INLINEE:TOTAL'";

/** By a function's header or, so that a damaged header gets an error with its line, by the samples after it. */
export function isSampleText(head: Uint8Array): boolean {
  const lines = new LineReader(head);
  const start: string[] = [];
  while (start.length < 2 && lines.next()) if (!/^ *#/.test(lines.text())) start.push(lines.text());
  const [first = "", second = ""] = start;
  return /^[^ \0][^\0]*:\d+:\d+$/.test(first) || (/^\S.*:/.test(first) && /^ \d+(\.\d+)?: \S/.test(second));
}

export function readSampleText(bytes: Uint8Array, context: CodecContext): SampleProfile {
  return new SampleTextReader(bytes, context).read();
}

class SampleTextReader {
  readonly #bytes: Uint8Array;
  readonly #lines: LineReader;
  readonly #context: CodecContext;
  readonly #tree: SampleTree;
  /** The function and the inlinees that the present line lies in. */
  readonly #bodies: number[] = [];
  /** The depth of the last `!` line, after which its body takes no more samples. */
  #closedDepth = 0;
  #plainHeaders = 0;
  readonly #noted = new Set<string>();
  /** Of the line being read: the name and the count of each target or vtable. */
  readonly #listed = new Map<number, Count>();

  constructor(bytes: Uint8Array, context: CodecContext) {
    this.#bytes = bytes;
    this.#lines = new LineReader(bytes, context.file);
    this.#context = context;
    this.#tree = new SampleTree(Math.ceil(bytes.length / TYPICAL_LINE_BYTES));
  }

  read(): SampleProfile {
    const lines = this.#lines;
    const bytes = this.#bytes;
    const tree = this.#tree;
    while (lines.next()) {
      let at = lines.start;
      while (bytes[at] === SPACE) at++;
      const depth = at - lines.start;
      if (bytes[at] === HASH) continue;
      if (depth === 0 || this.#bodies.length === 0) {
        this.#readHeader();
        continue;
      }
      while (this.#bodies.length > depth) this.#bodies.pop();
      if (bytes[at] === BANG) this.#readMetadata(at, depth);
      else if (depth === this.#closedDepth) throw lines.error("samples cannot follow the '!' lines of their function");
      else this.#readSamples(at);
    }
    if (this.#bodies.length === 0) throw new HotlensError("the text has no functions", { file: lines.file });
    if (tree.names.someName("\0")) {
      throw new HotlensError("a name holds a NUL byte", { file: lines.file, offset: bytes.indexOf(0) });
    }
    if (tree.traits.contextSensitive && this.#plainHeaders > 0) {
      this.#context.warn(`${this.#plainHeaders} functions have no [context]; they are taken to have no callers`);
    }
    for (const loss of lossesOf(tree)) this.#context.warn(loss);
    return new SampleProfile(tree);
  }

  #readHeader(): void {
    const { start, end } = this.#lines;
    const bytes = this.#bytes;
    const tree = this.#tree;
    const second = this.#lastIndex(COLON, start, end);
    const first = this.#lastIndex(COLON, start, second);
    const total = parseCount(bytes, first + 1, second);
    const head = parseCount(bytes, second + 1, end);
    if (first <= start || total === undefined || head === undefined || bytes[start] === SPACE) {
      throw this.#expected("'NAME:TOTAL:HEAD'");
    }
    const hasContext = bytes[start] === BRACKET;
    if (!hasContext) this.#plainHeaders++;
    const fn = hasContext ? this.#readContext(start, first) : tree.function(this.#name(start, first));
    tree.add(fn, total);
    tree.addHead(fn, head);
    this.#bodies.length = 0;
    this.#bodies.push(fn);
    this.#closedDepth = 0;
  }

  /** `[main:3.1 @ parse:2 @ scan]` */
  #readContext(start: number, end: number): number {
    const bytes = this.#bytes;
    const tree = this.#tree;
    if (!hasPrefix(bytes, "]", end - 1) || end - start < 3) throw this.#expected("'[CONTEXT]:TOTAL:HEAD'");
    tree.traits.contextSensitive = true;
    let caller = NONE;
    let from = start + 1;
    for (let at = from, depth = 0; at < end - 1; at++) {
      if (bytes[at] !== SPACE || !hasPrefix(bytes, " @ ", at)) continue;
      if (++depth > MAX_NESTING) throw this.#tooDeep();
      const [name, line, discriminator] = this.#readFrame(from, at);
      caller = tree.frame(caller, name, line, discriminator);
      from = at + 3;
      at += 2;
    }
    return tree.function(this.#readFrame(from, end - 1)[0], caller);
  }

  #readFrame(start: number, end: number): [name: number, line: number, discriminator: number] {
    const bytes = this.#bytes;
    const colon = this.#lastIndex(COLON, start, end);
    const dot = this.#index(DOT, colon + 1, end);
    // A line before the start of the function has a negative offset, which LLVM keeps modulo 2^32.
    const isNegative = bytes[colon + 1] === MINUS;
    const line = parseCount(bytes, colon + (isNegative ? 2 : 1), dot);
    const discriminator = dot < end ? parseCount(bytes, dot + 1, end) : 0;
    if (colon <= start || line === undefined || discriminator === undefined) return [this.#name(start, end), 0, 0];
    if (line > MAX_U32 || discriminator > MAX_U32) throw this.#expected("locations below 2^32");
    return [this.#name(start, colon), (isNegative ? -Number(line) : Number(line)) >>> 0, Number(discriminator)];
  }

  #readSamples(start: number): void {
    const bytes = this.#bytes;
    const tree = this.#tree;
    const { end } = this.#lines;
    const body = this.#bodies[this.#bodies.length - 1];
    const colon = this.#index(COLON, start, end);
    const dot = this.#index(DOT, start, colon);
    const rest = colon + 2;
    const line = parseCount(bytes, start, dot);
    const discriminator = dot < colon ? parseCount(bytes, dot + 1, colon) : 0;
    if (typeof line !== "number" || typeof discriminator !== "number" || rest >= end) {
      throw this.#expected(LINE_FORM);
    }
    if (line > (dot < colon ? MAX_U32 : MAX_LINE_OFFSET) || discriminator > MAX_U32) {
      throw this.#expected(`a line offset up to ${MAX_LINE_OFFSET} and a discriminator below 2^32`);
    }
    if (bytes[colon + 1] !== SPACE) {
      this.#note("lacks a space after the colon, so the compiler skips the next character");
    }
    if (bytes[rest] >= ZERO && bytes[rest] <= NINE) {
      const space = this.#index(SPACE, rest, end);
      const count = parseCount(bytes, rest, space);
      if (count === undefined) throw this.#badCount(rest, space);
      const node = tree.child(body, LINE, line, discriminator, 0);
      tree.add(node, count);
      if (space < end) this.#readNamedCounts(space, node, TARGET, 0, 0);
    } else if (hasPrefix(bytes, VTABLES, rest)) {
      this.#readNamedCounts(rest + VTABLES.length, body, VTABLE, line, discriminator);
    } else {
      const last = this.#lastIndex(COLON, rest, end);
      const total = parseCount(bytes, last + 1, end);
      if (last <= rest || total === undefined) throw this.#expected(LINE_FORM);
      if (this.#bodies.length > MAX_NESTING) throw this.#tooDeep();
      const inlinee = tree.child(body, INLINEE, line, discriminator, this.#name(rest, last));
      tree.add(inlinee, total);
      this.#bodies.push(inlinee);
      this.#closedDepth = 0;
    }
  }

  /** A name may hold spaces and colons: it ends at a colon that only digits follow in its word. */
  #readNamedCounts(start: number, parent: number, kind: NodeKind, line: number, discriminator: number): void {
    const bytes = this.#bytes;
    const tree = this.#tree;
    const { end } = this.#lines;
    const listed = this.#listed;
    while (start < end) {
      while (bytes[start] === SPACE) start++;
      let wordEnd = start;
      let colon;
      let count;
      do {
        if (wordEnd === end) throw this.#expected(LINE_FORM);
        const wordStart = wordEnd;
        wordEnd = this.#index(SPACE, wordEnd + 1, end);
        colon = this.#lastIndex(COLON, wordStart, wordEnd);
        count = colon > start && colon >= wordStart ? parseCount(bytes, colon + 1, wordEnd) : undefined;
      } while (count === undefined);
      const node = tree.child(parent, kind, line, discriminator, this.#name(start, colon));
      if (wordEnd === end && listed.size === 0) return tree.add(node, count);
      // Within one line, the last count of a name replaces the earlier ones.
      listed.set(node, count);
      start = wordEnd;
    }
    for (const [node, count] of listed) tree.add(node, count);
    listed.clear();
  }

  #readMetadata(start: number, depth: number): void {
    const tree = this.#tree;
    const body = this.#bodies[this.#bodies.length - 1];
    const lines = this.#lines;
    const [, key, digits] =
      /^!(Flat$|CFGChecksum:|Attributes:)\s*(\d*)$/.exec(decodeText(this.#bytes, start, lines.end)) ?? [];
    const value = digits ? parseCount(this.#bytes, lines.end - digits.length, lines.end) : undefined;
    this.#closedDepth = depth;
    if (key === "Attributes:" && typeof value === "number" && value <= MAX_U32) {
      tree.traits.preInlined ||= (value & SHOULD_BE_INLINED) !== 0;
      return tree.setAttributes(body, value);
    }
    if (key === "CFGChecksum:" && value !== undefined) {
      tree.setChecksum(body, value);
      tree.traits.probeBased ||= value !== 0 && depth === 1;
    } else if (key !== "Flat") throw this.#expected("'!CFGChecksum: NUMBER', '!Attributes: NUMBER' or '!Flat'");
    // To the compiler, each '!' line replaces the attributes before it.
    if (tree.attributes.delete(body)) this.#note("cancels the attributes before it; put '!Attributes' last");
  }

  /** Warns of the first line with each oddity. */
  #note(oddity: string): void {
    if (!this.#noted.has(oddity)) this.#context.warn(`line ${this.#lines.number} ${oddity}`);
    this.#noted.add(oddity);
  }

  #name(start: number, end: number): number {
    if (start >= end) throw this.#expected("a name");
    return this.#tree.names.internBytes(this.#bytes, start, end);
  }

  /** The first place of a byte in the range, or `end`. */
  #index(byte: number, start: number, end: number): number {
    const bytes = this.#bytes;
    while (start < end && bytes[start] !== byte) start++;
    return start;
  }

  /** The last place of a byte in the range, or `start - 1`. */
  #lastIndex(byte: number, start: number, end: number): number {
    const bytes = this.#bytes;
    do end--; while (end >= start && bytes[end] !== byte);
    return end;
  }

  #badCount(start: number, end: number): HotlensError {
    const isInlinee = /^\d+:\d+$/.test(decodeText(this.#bytes, start, end));
    return this.#expected(
      isInlinee ? "a count (the text of an MD5 profile with inlinees cannot be read back)" : "a count below 2^64",
    );
  }

  #tooDeep(): HotlensError {
    return this.#lines.error(`calls are nested deeper than the limit of ${MAX_NESTING}`);
  }

  #expected(form: string): HotlensError {
    return this.#lines.error(`expected ${form}, found ${quoted(this.#lines.text())}`);
  }
}

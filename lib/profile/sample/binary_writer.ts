/** What the binary formats write alike: the header, the summary, names and functions. */
import type { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError } from "../../io/error.ts";
import { md5Into } from "../../symbols/md5.ts";
import type { CodecContext } from "../contract/codec.ts";
import { VERSION } from "./binary_reader.ts";
import { bodyParts } from "./body_parts.ts";
import { NONE } from "./node_store.ts";
import { FUNCTION, INLINEE, LINE, MAX_LINE_OFFSET, type SampleTree, TARGET, VTABLE } from "./sample_tree.ts";
import { computeTotals } from "./statistics.ts";

export function writeHeader(out: ByteWriter, magic: string): ByteWriter {
  for (const byte of magic) out.u8(byte.charCodeAt(0));
  return out.uleb(VERSION);
}

export function writeTotals(out: ByteWriter, tree: SampleTree): ByteWriter {
  const { total, maxCount, maxFunctionCount, counts, functions, cutoffs } = computeTotals(tree);
  out.uleb(total).uleb(maxCount).uleb(maxFunctionCount).uleb(counts).uleb(functions).uleb(cutoffs.length);
  for (const { cutoff, minCount, counts } of cutoffs) out.uleb(cutoff).uleb(minCount).uleb(counts);
  return out;
}

/** Writes a name table, and functions that refer to it. */
export class FunctionWriter {
  readonly #tree: SampleTree;
  readonly #context: CodecContext;
  readonly #withVtables: boolean;
  /** The names in use, in the order of the table. */
  readonly #table: Uint32Array;
  readonly #indexes: Uint32Array;

  constructor(tree: SampleTree, context: CodecContext, withVtables: boolean) {
    this.#tree = tree;
    this.#context = context;
    this.#withVtables = withVtables;
    this.#table = this.#usedNames();
    this.#indexes = new Uint32Array(tree.names.size);
    this.#table.forEach((name, index) => this.#indexes[name] = index);
  }

  indexOf(name: number): number {
    return this.#indexes[name];
  }

  writeNames(out: ByteWriter): ByteWriter {
    const { names } = this.#tree;
    out.uleb(this.#table.length);
    for (const name of this.#table) {
      if (names.isHashOnly(name)) out.text(names.printed(name)).u8(0);
      else out.bytes(names.bytes(name)).u8(0);
    }
    if (names.hashOnlyCount > 0) {
      this.#context.warn(
        `${names.hashOnlyCount} names are known only by their MD5, and will match no function; write ExtBinary with MD5`,
      );
    }
    return out;
  }

  writeHashes(out: ByteWriter): ByteWriter {
    const { names } = this.#tree;
    const halves = new Uint32Array(2);
    out.uleb(this.#table.length);
    for (const name of this.#table) {
      if (names.isHashOnly(name)) out.u64(names.hash(name));
      else {
        md5Into(names.pool, names.start(name), names.end(name), halves, 0);
        out.u32(halves[0]).u32(halves[1]);
      }
    }
    return out;
  }

  /** `key` is the number that stands for the function: the index of its name or of its context. */
  writeFunction(out: ByteWriter, fn: number, key: number = this.indexOf(this.#tree.name(fn))): void {
    this.#writeBody(out.uleb(this.#tree.head(fn)).uleb(key), fn);
  }

  #writeBody(out: ByteWriter, body: number): void {
    const tree = this.#tree;
    const indexes = this.#indexes;
    out.uleb(tree.count(body)).uleb(tree.countChildren(body, LINE));
    let node = tree.first(body);
    for (; node !== NONE && tree.kind(node) === LINE; node = tree.next(node)) {
      if (tree.line(node) > MAX_LINE_OFFSET) throw this.#offsetTooLarge(body, node);
      out.uleb(tree.line(node)).uleb(tree.discriminator(node)).uleb(tree.count(node));
      out.uleb(tree.countChildren(node, TARGET));
      for (let target = tree.first(node); target !== NONE; target = tree.next(target)) {
        out.uleb(indexes[tree.name(target)]).uleb(tree.count(target));
      }
    }
    out.uleb(node === NONE ? 0 : tree.countChildren(body, INLINEE));
    for (; node !== NONE && tree.kind(node) === INLINEE; node = tree.next(node)) {
      this.#writeBody(out.uleb(tree.line(node)).uleb(tree.discriminator(node)).uleb(indexes[tree.name(node)]), node);
    }
    if (!this.#withVtables) return;
    const sites = node === NONE ? [] : bodyParts(tree, body).vtableSites;
    out.uleb(sites.length);
    for (const site of sites) {
      out.uleb(tree.line(site[0])).uleb(tree.discriminator(site[0])).uleb(site.length);
      for (const vtable of site) out.uleb(indexes[tree.name(vtable)]).uleb(tree.count(vtable));
    }
  }

  #usedNames(): Uint32Array {
    const tree = this.#tree;
    const used = new Uint8Array(tree.names.size);
    let vtablesLost = 0;
    for (let node = 1; node < tree.size; node++) {
      const kind = tree.kind(node);
      if (kind === VTABLE && !this.#withVtables) vtablesLost++;
      else if (kind !== LINE) used[tree.name(node)] = 1;
      if (kind === FUNCTION && tree.traits.contextSensitive) {
        for (const { name } of tree.callers(node)) used[name] = 1;
      }
    }
    if (vtablesLost > 0) {
      this.#context.warn(`${vtablesLost} vtable counts are left out; ExtBinary with vtables or text would keep them`);
    }
    return tree.names.sorted().filter((name) => used[name]);
  }

  #offsetTooLarge(body: number, line: number): HotlensError {
    const tree = this.#tree;
    const place = `${tree.names.printed(tree.name(body))} has samples at ${tree.location(line)}`;
    return new HotlensError(`${place}, but binary formats hold line offsets up to ${MAX_LINE_OFFSET}`, {
      file: this.#context.file,
    });
  }
}

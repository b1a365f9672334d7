/** What the three binary formats read alike: the header, the summary, names and functions. */
import type { ByteReader } from "../../io/byte_reader.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { hasPrefix } from "../../io/text.ts";
import { INLINEE, LINE, MAX_LINE_OFFSET, MAX_U32, SampleTree, TARGET, VTABLE } from "./sample_tree.ts";
import type { SampleTotals } from "./statistics.ts";

/** `SPROF42` and a byte for the format, as LEB128. */
export const MAGICS = {
  binary: "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53",
  extbinary: "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53",
  compact: "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53",
};
export const VERSION = 103;

export function readHeader(reader: ByteReader, magic: string): void {
  if (!hasPrefix(reader.bytes, magic)) throw reader.error("expected the magic number of an LLVM sample profile");
  reader.skip(magic.length);
  const at = reader.position;
  const version = reader.uleb();
  if (version !== VERSION) throw reader.error(`expected version ${VERSION} of the format, found ${version}`, at);
}

export function readTotals(reader: ByteReader): SampleTotals {
  const total = reader.uleb();
  const maxCount = reader.uleb();
  const maxFunctionCount = reader.uleb();
  const counts = Number(reader.uleb());
  const functions = Number(reader.uleb());
  const cutoffs = Array.from(
    { length: reader.checkedCount(reader.uleb(), 3, "summary entries") },
    () => ({ cutoff: readU32(reader, "a cutoff"), minCount: reader.uleb(), counts: Number(reader.uleb()) }),
  );
  return { total, maxCount, maxFunctionCount, counts, functions, cutoffs };
}

export function readU32(reader: ByteReader, what: string): number {
  const at = reader.position;
  const value = reader.uleb();
  if (value > MAX_U32) throw reader.error(`${what} must be below 2^32, found ${value}`, at);
  return value as number;
}

export type NameEncoding = "strings" | "uleb hashes" | "u64 hashes";

/** Reads functions, which refer to the names of the last table that it read. */
export class FunctionReader {
  readonly tree: SampleTree;
  /** Whether each body ends in vtable counts. */
  hasVtables = false;
  #names = new Uint32Array(0);

  /** `bytes` is about how many hold functions. */
  constructor(bytes: number) {
    this.tree = new SampleTree(Math.ceil(bytes / 8));
  }

  readNames(reader: ByteReader, encoding: NameEncoding): void {
    const { names } = this.tree;
    const count = reader.checkedCount(reader.uleb(), encoding === "u64 hashes" ? 8 : 1, "names");
    this.#names = new Uint32Array(count);
    for (let i = 0; i < count; i++) {
      this.#names[i] = encoding === "strings"
        ? names.internBytes(reader.bytes, reader.position, reader.skipString())
        : names.internHash(encoding === "u64 hashes" ? reader.u64() : reader.uleb());
    }
  }

  readName(reader: ByteReader): number {
    const at = reader.position;
    const index = reader.uleb();
    if (index < this.#names.length) return this.#names[index as number];
    throw reader.error(`name ${index} is not in the name table, which has ${this.#names.length}`, at);
  }

  /** Reads functions to the end. `readKey` finds or adds the function that the next number stands for. */
  readFunctions(reader: ByteReader, readKey = () => this.tree.function(this.readName(reader))): void {
    while (reader.remaining > 0) {
      const head = reader.uleb();
      const fn = readKey();
      this.tree.addHead(fn, head);
      this.#readBody(reader, fn, 0);
    }
  }

  #readBody(reader: ByteReader, body: number, depth: number): void {
    const { tree } = this;
    if (depth > MAX_NESTING) throw reader.error(`inlinees are nested deeper than the limit of ${MAX_NESTING}`);
    tree.add(body, reader.uleb());
    for (let lines = readU32(reader, "a number of lines"); lines > 0; lines--) {
      const at = reader.position;
      const offset = reader.uleb();
      if (offset > MAX_LINE_OFFSET) {
        throw reader.error(`a line offset is at most ${MAX_LINE_OFFSET}, found ${offset}`, at);
      }
      const line = tree.child(body, LINE, offset as number, readU32(reader, "a discriminator"), 0);
      tree.add(line, reader.uleb());
      for (let targets = readU32(reader, "a number of call targets"); targets > 0; targets--) {
        tree.add(tree.child(line, TARGET, 0, 0, this.readName(reader)), reader.uleb());
      }
    }
    for (let inlinees = readU32(reader, "a number of inlinees"); inlinees > 0; inlinees--) {
      const offset = readU32(reader, "a line offset");
      const discriminator = readU32(reader, "a discriminator");
      this.#readBody(reader, tree.child(body, INLINEE, offset, discriminator, this.readName(reader)), depth + 1);
    }
    for (let sites = this.hasVtables ? readU32(reader, "a number of virtual calls") : 0; sites > 0; sites--) {
      const offset = readU32(reader, "a line offset");
      const discriminator = readU32(reader, "a discriminator");
      for (let vtables = readU32(reader, "a number of vtables"); vtables > 0; vtables--) {
        tree.add(tree.child(body, VTABLE, offset, discriminator, this.readName(reader)), reader.uleb());
      }
    }
  }
}

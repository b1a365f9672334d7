/** GCC's AutoFDO format, as `create_gcov` writes it. It states no totals: they follow from the lines. */
import { ByteReader } from "../../io/byte_reader.ts";
import { addCounts, type Count } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { decodeText, hasPrefix } from "../../io/text.ts";
import type { CodecContext } from "../contract/codec.ts";
import { lossesOf, SampleProfile } from "./sample_profile.ts";
import { INLINEE, LINE, SampleTree, TARGET } from "./sample_tree.ts";

export const GCC_MAGIC = "adcg";
const VERSION = "*704";
const GCOV_TAG_AFDO_FILE_NAMES = 0xaa000000;
const GCOV_TAG_AFDO_FUNCTION = 0xac000000;
const HIST_TYPE_INDIR_CALL_TOPN = 7;

export function readGcc(bytes: Uint8Array, { file, warn }: CodecContext): SampleProfile {
  const tree = new GccReader(new ByteReader(bytes, { file })).read();
  for (const loss of lossesOf(tree)) warn(loss);
  return new SampleProfile(tree);
}

class GccReader {
  readonly #reader: ByteReader;
  readonly #tree = new SampleTree();
  #names: number[] = [];

  constructor(reader: ByteReader) {
    this.#reader = reader;
  }

  read(): SampleTree {
    const reader = this.#reader;
    const tree = this.#tree;
    const version = reader.seek(GCC_MAGIC.length).take(4);
    if (!hasPrefix(version, VERSION)) {
      throw reader.error(
        `expected version "${VERSION}" of GCC's sample profiles, found ${quoted(decodeText(version))}`,
        4,
      );
    }
    reader.skip(4);
    this.#names = Array.from({ length: this.#readSectionStart(GCOV_TAG_AFDO_FILE_NAMES, "names") }, () => {
      const padded = reader.take(reader.u32() * 4);
      const end = padded.indexOf(0);
      return tree.names.internBytes(padded, 0, end < 0 ? padded.length : end);
    });
    for (let left = this.#readSectionStart(GCOV_TAG_AFDO_FUNCTION, "functions"); left > 0; left--) {
      const head = reader.u64();
      const fn = tree.function(this.#name(reader.u32()));
      tree.addHead(fn, head);
      // Aliases of one function repeat its samples, which must count once.
      this.#readBody(fn, tree.count(fn) === 0, 0);
    }
    return tree;
  }

  #readSectionStart(tag: number, what: string): number {
    const reader = this.#reader;
    if (reader.u32() !== tag) throw reader.error(`expected the tag of the list of ${what}`, reader.position - 4);
    reader.skip(4);
    return reader.checkedCount(reader.u32(), 4, what);
  }

  /** Returns the samples that it added. */
  #readBody(body: number, counted: boolean, depth: number): Count {
    const reader = this.#reader;
    const tree = this.#tree;
    const lines = reader.u32();
    const inlinees = reader.u32();
    if (depth > MAX_NESTING) throw reader.error(`inlinees are nested deeper than the limit of ${MAX_NESTING}`);
    let total: Count = 0;
    for (let i = 0; i < lines; i++) {
      const location = reader.u32();
      const targets = reader.u32();
      const count = reader.u64();
      const line = counted ? tree.child(body, LINE, location >>> 16, location & 0xffff, 0) : undefined;
      if (line) tree.add(line, count);
      if (line) total = addCounts(total, count);
      for (let j = 0; j < targets; j++) {
        if (reader.u32() !== HIST_TYPE_INDIR_CALL_TOPN) {
          throw reader.error("expected a call target", reader.position - 4);
        }
        const name = this.#name(reader.u64());
        const calls = reader.u64();
        if (line) tree.add(tree.child(line, TARGET, 0, 0, name), calls);
      }
    }
    for (let i = 0; i < inlinees; i++) {
      const location = reader.u32();
      const inlinee = tree.child(body, INLINEE, location >>> 16, location & 0xffff, this.#name(reader.u32()));
      total = addCounts(total, this.#readBody(inlinee, counted, depth + 1));
    }
    tree.add(body, total);
    return total;
  }

  #name(index: Count): number {
    if (index < this.#names.length) return this.#names[index as number];
    throw this.#reader.error(`name ${index} is not in the name table, which has ${this.#names.length}`);
  }
}

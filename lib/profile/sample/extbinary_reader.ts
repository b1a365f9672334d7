import { ByteReader } from "../../io/byte_reader.ts";
import { inflateZlib } from "../../io/compression.ts";
import { type ErrorPlace, HotlensError } from "../../io/error.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { NameTable } from "../../io/name_table.ts";
import type { CodecContext } from "../contract/codec.ts";
import { FunctionReader, readTotals, readU32 } from "./binary_reader.ts";
import { NONE } from "./node_store.ts";
import { lossesOf, SampleProfile } from "./sample_profile.ts";
import { INLINEE, type SampleTree } from "./sample_tree.ts";
import * as sections from "./sections.ts";
import type { SampleTotals } from "./statistics.ts";
import { readSymbols } from "./symbol_list.ts";

export function readExtBinary(bytes: Uint8Array, context: CodecContext): SampleProfile {
  return new ExtBinaryReader(bytes, context).read();
}

interface SectionReader {
  what: string;
  read(reader: ByteReader, flags: number): void;
}

class ExtBinaryReader {
  readonly #bytes: Uint8Array;
  readonly #context: CodecContext;
  readonly #table: sections.ProfileSection[];
  readonly #functions: FunctionReader;
  readonly #tree: SampleTree;
  readonly #symbols = new NameTable();
  #totals: SampleTotals | undefined;
  /** The table of contexts: the name and the caller's frame of each. */
  #contexts: { name: number; caller: number }[] = [];

  readonly #readers = new Map<unknown, SectionReader>([
    [sections.SUMMARY, { what: "the summary", read: (reader, flags) => this.#readSummary(reader, flags) }],
    [sections.NAME_TABLE, { what: "the name table", read: (reader, flags) => this.#readNames(reader, flags) }],
    [sections.CONTEXT_TABLE, { what: "the context table", read: (reader) => this.#readContexts(reader) }],
    [sections.FUNCTIONS, { what: "the list of functions", read: (reader) => this.#readFunctions(reader) }],
    [sections.SYMBOL_LIST, { what: "the symbol list", read: (reader) => readSymbols(reader, this.#symbols) }],
    [sections.METADATA, { what: "the metadata", read: (reader, flags) => this.#readMetadata(reader, flags) }],
  ]);

  constructor(bytes: Uint8Array, context: CodecContext) {
    this.#bytes = bytes;
    this.#context = context;
    this.#table = sections.readSectionTable(bytes, context.file);
    this.#functions = new FunctionReader(bytes.length);
    this.#tree = this.#functions.tree;
  }

  read(): SampleProfile {
    for (const section of this.#table) {
      // Only a compiler needs the offsets, to read some of the functions.
      if (section.size === 0 || section.type === sections.OFFSET_TABLE) continue;
      const known = this.#readers.get(section.type);
      if (known) this.#readSection(section, known);
      else this.#context.warn(`a section of the unknown type ${section.type} is left out`);
    }
    for (const loss of lossesOf(this.#tree)) this.#context.warn(loss);
    return new SampleProfile(this.#tree, { symbols: this.#symbols, storedTotals: this.#totals });
  }

  #readSection(section: sections.ProfileSection, { what, read }: SectionReader): void {
    const { file } = this.#context;
    const { offset } = section;
    const stored = () =>
      new ByteReader(this.#bytes.subarray(offset, offset + section.size), { file, what, base: offset });
    const readAll = (reader: ByteReader) => {
      read(reader, section.ownFlags);
      if (reader.remaining > 0) throw reader.error(`${what} has ${reader.remaining} bytes too many`);
    };
    const unpacked = section.commonFlags & sections.COMPRESSED
      ? inflated(stored(), { file, offset })
      : this.#symbolListOf2019(section, stored());
    if (!unpacked) return readAll(stored());
    try {
      readAll(new ByteReader(unpacked, { what }));
    } catch (error) {
      if (!(error instanceof HotlensError)) throw error;
      throw new HotlensError(`${error.reason} (at byte ${error.offset} of the section, unpacked)`, { file, offset });
    }
  }

  /**
   * The symbol list was first stored behind two sizes of its own, with no flag to say so, in files that had no offset
   * table yet. A list of today can start with bytes that look like sizes, so every sign must agree.
   */
  #symbolListOf2019({ type, offset }: sections.ProfileSection, reader: ByteReader): Uint8Array | undefined {
    if (type !== sections.SYMBOL_LIST || this.#table.some(({ type }) => type === sections.OFFSET_TABLE)) return;
    try {
      const size = reader.uleb();
      const packedSize = reader.uleb();
      if (packedSize === 0) return size === reader.remaining ? reader.take(size) : undefined;
      return packedSize === reader.remaining ? inflated(reader.seek(0), { offset }) : undefined;
    } catch (error) {
      if (!(error instanceof HotlensError)) throw error;
    }
  }

  #readSummary(reader: ByteReader, flags: number): void {
    this.#totals = readTotals(reader);
    for (const [trait, flag] of Object.entries(sections.SUMMARY_FLAGS)) {
      this.#tree.traits[trait as keyof typeof sections.SUMMARY_FLAGS] ||= (flags & flag) !== 0;
    }
    this.#functions.hasVtables = (flags & sections.HAS_VTABLES) !== 0;
  }

  #readNames(reader: ByteReader, flags: number): void {
    const hashes = flags & sections.MD5_NAMES ? "uleb hashes" : "strings";
    this.#functions.readNames(reader, flags & sections.FIXED_LENGTH_MD5 ? "u64 hashes" : hashes);
  }

  #readContexts(reader: ByteReader): void {
    this.#contexts = Array.from({ length: reader.checkedCount(reader.uleb(), 4, "contexts") }, () => {
      const at = reader.position;
      const frames = reader.uleb();
      if (frames < 1 || frames > MAX_NESTING + 1) {
        throw reader.error(`a context has 1 to ${MAX_NESTING + 1} frames, found ${frames}`, at);
      }
      for (let caller = NONE, left = frames as number;;) {
        const name = this.#functions.readName(reader);
        const line = readU32(reader, "a line offset");
        const discriminator = readU32(reader, "a discriminator");
        if (--left === 0) return { name, caller };
        caller = this.#tree.frame(caller, name, line, discriminator);
      }
    });
  }

  #readKey(reader: ByteReader): { name: number; caller: number } {
    if (!this.#tree.traits.contextSensitive) return { name: this.#functions.readName(reader), caller: NONE };
    const at = reader.position;
    const index = reader.uleb();
    if (index < this.#contexts.length) return this.#contexts[index as number];
    throw reader.error(`context ${index} is not in the context table, which has ${this.#contexts.length}`, at);
  }

  #readFunctions(reader: ByteReader): void {
    this.#functions.readFunctions(reader, () => {
      const { name, caller } = this.#readKey(reader);
      return this.#tree.function(name, caller);
    });
  }

  #readMetadata(reader: ByteReader, flags: number): void {
    const tree = this.#tree;
    tree.traits.probeBased ||= (flags & sections.HAS_CHECKSUMS) !== 0;
    // A record of a body that has no samples is read and has no effect.
    const readRecord = (body: number, depth: number) => {
      if (depth > MAX_NESTING) throw reader.error(`inlinees are nested deeper than the limit of ${MAX_NESTING}`);
      const checksum = flags & sections.HAS_CHECKSUMS ? reader.uleb() : 0;
      const attributes = flags & sections.HAS_ATTRIBUTES ? readU32(reader, "attributes") : 0;
      if (body !== NONE) {
        tree.setChecksum(body, checksum);
        tree.setAttributes(body, attributes);
      }
      for (let left = tree.traits.contextSensitive ? 0 : readU32(reader, "a number of inlinees"); left > 0; left--) {
        const line = readU32(reader, "a line offset");
        const discriminator = readU32(reader, "a discriminator");
        const name = this.#functions.readName(reader);
        readRecord(body === NONE ? NONE : tree.find(body, INLINEE, line, discriminator, name), depth + 1);
      }
    };
    while (reader.remaining > 0) {
      const { name, caller } = this.#readKey(reader);
      readRecord(tree.findFunction(name, caller), 0);
    }
  }
}

function inflated(reader: ByteReader, place: ErrorPlace): Uint8Array {
  const size = reader.uleb();
  const packedSize = reader.uleb();
  if (packedSize !== reader.remaining) {
    throw reader.error(`expected ${packedSize} compressed bytes in the section, found ${reader.remaining}`);
  }
  return inflateZlib(reader.take(packedSize), Number(size), place);
}

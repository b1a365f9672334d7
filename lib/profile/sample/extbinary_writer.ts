import { ByteWriter } from "../../io/byte_writer.ts";
import { deflateZlib } from "../../io/compression.ts";
import { concatBytes } from "../../io/text.ts";
import type { CodecContext, WriteOptions } from "../contract/codec.ts";
import { MAGICS } from "./binary_reader.ts";
import { FunctionWriter, writeHeader, writeTotals } from "./binary_writer.ts";
import type { SampleProfile } from "./sample_profile.ts";
import { INLINEE, type SampleTree, VTABLE } from "./sample_tree.ts";
import * as sections from "./sections.ts";
import { writeSymbols } from "./symbol_list.ts";

interface Draft {
  type: number;
  bytes: Uint8Array;
  commonFlags?: number;
  ownFlags?: number;
}

export function writeExtBinary(profile: SampleProfile, context: CodecContext, options: WriteOptions): Uint8Array {
  const { tree } = profile;
  const { traits } = tree;
  const functions = tree.functions();
  const { md5 = tree.names.hashOnlyCount > 0, vtables = tree.hasKind(VTABLE), splitLayout } = options;
  const writer = new SectionWriter(tree, context, vtables);
  const opening = [writer.summary(vtables), writer.names(md5)];
  // LLVM's split layout has no table of contexts, so that it cannot read the context-sensitive profiles it writes so.
  if (!splitLayout || traits.contextSensitive) opening.push(writer.contexts());
  const hasInlinees = (fn: number) => tree.countChildren(fn, INLINEE) > 0;
  const groups = !splitLayout ? [writer.functions(functions, 0)] : [
    writer.functions(functions.filter(hasInlinees), 0),
    writer.functions(functions.filter((fn) => !hasInlinees(fn)), sections.FLAT),
  ];
  const symbols: Draft = { type: sections.SYMBOL_LIST, bytes: writeSymbols(profile.symbols) };
  const metadata = writer.metadata(functions);

  // A reader wants the offsets before the functions, and they are known only after.
  const tableOrder = [...opening, ...groups.flatMap(({ offsets, bodies }) => [offsets, bodies]), symbols, metadata];
  const fileOrder = splitLayout
    ? [...opening, ...groups.flatMap(({ offsets, bodies }) => [bodies, offsets]), symbols, metadata]
    : [...opening, groups[0].bodies, symbols, groups[0].offsets, metadata];
  for (const draft of fileOrder) {
    if (draft === symbols ? options.compressSymbolList ?? options.compress : options.compress) compress(draft);
  }
  return assemble(tableOrder, fileOrder);
}

function compress(draft: Draft): void {
  draft.commonFlags = (draft.commonFlags ?? 0) | sections.COMPRESSED;
  if (draft.bytes.length === 0) return;
  const packed = deflateZlib(draft.bytes);
  draft.bytes = new ByteWriter().uleb(draft.bytes.length).uleb(packed.length).bytes(packed).finish();
}

function assemble(tableOrder: Draft[], fileOrder: Draft[]): Uint8Array {
  const header = writeHeader(new ByteWriter(), MAGICS.extbinary).u64(tableOrder.length);
  const offsets = new Map<Draft, number>();
  let end = header.length + tableOrder.length * sections.SECTION_ENTRY_BYTES;
  for (const draft of fileOrder) {
    offsets.set(draft, end);
    end += draft.bytes.length;
  }
  for (const draft of tableOrder) {
    header.u64(draft.type).u32(draft.commonFlags ?? 0).u32(draft.ownFlags ?? 0);
    header.u64(offsets.get(draft)!).u64(draft.bytes.length);
  }
  return concatBytes([header.finish(), ...fileOrder.map(({ bytes }) => bytes)]);
}

class SectionWriter {
  readonly #tree: SampleTree;
  readonly #context: CodecContext;
  readonly #writer: FunctionWriter;
  /** The place of each function in the table of contexts, in that order; empty unless they have contexts. */
  readonly #contextIndexes = new Map<number, number>();

  constructor(tree: SampleTree, context: CodecContext, withVtables: boolean) {
    this.#tree = tree;
    this.#context = context;
    this.#writer = new FunctionWriter(tree, context, withVtables);
    if (tree.traits.contextSensitive) tree.functionsByContext().forEach((fn, i) => this.#contextIndexes.set(fn, i));
  }

  summary(withVtables: boolean): Draft {
    let ownFlags = withVtables ? sections.HAS_VTABLES : 0;
    for (const [trait, flag] of Object.entries(sections.SUMMARY_FLAGS)) {
      if (this.#tree.traits[trait as keyof typeof sections.SUMMARY_FLAGS]) ownFlags |= flag;
    }
    return { type: sections.SUMMARY, ownFlags, bytes: writeTotals(new ByteWriter(), this.#tree).finish() };
  }

  names(md5: boolean): Draft {
    const { names } = this.#tree;
    const type = sections.NAME_TABLE;
    if (md5) {
      const ownFlags = sections.MD5_NAMES | sections.FIXED_LENGTH_MD5;
      return { type, ownFlags, bytes: this.#writer.writeHashes(new ByteWriter()).finish() };
    }
    const ownFlags = names.someName(".__uniq.") ? sections.UNIQUE_SUFFIXES : 0;
    return { type, ownFlags, bytes: this.#writer.writeNames(new ByteWriter(names.pool.length)).finish() };
  }

  contexts(): Draft {
    const out = new ByteWriter().uleb(this.#contextIndexes.size);
    for (const fn of this.#contextIndexes.keys()) {
      const frames = this.#tree.context(fn);
      out.uleb(frames.length);
      for (const { name, line, discriminator } of frames) {
        out.uleb(this.#writer.indexOf(name)).uleb(line).uleb(discriminator);
      }
    }
    return { type: sections.CONTEXT_TABLE, bytes: out.finish() };
  }

  functions(functions: readonly number[], commonFlags: number): { bodies: Draft; offsets: Draft } {
    const bodies = new ByteWriter();
    const offsets = new ByteWriter().uleb(functions.length);
    const entries = functions.map((fn) => {
      const entry = { key: this.#key(fn), offset: bodies.length };
      this.#writer.writeFunction(bodies, fn, entry.key);
      return entry;
    });
    const ordered = this.#tree.traits.contextSensitive;
    if (ordered) entries.sort((a, b) => a.key - b.key);
    for (const { key, offset } of entries) offsets.uleb(key).uleb(offset);
    const ownFlags = ordered ? sections.ORDERED : 0;
    return {
      bodies: { type: sections.FUNCTIONS, commonFlags, bytes: bodies.finish() },
      offsets: { type: sections.OFFSET_TABLE, commonFlags, ownFlags, bytes: offsets.finish() },
    };
  }

  metadata(functions: readonly number[]): Draft {
    const tree = this.#tree;
    const { probeBased, contextSensitive, preInlined } = tree.traits;
    const withAttributes = contextSensitive || preInlined;
    const out = new ByteWriter();
    let attributesLost = tree.attributes.size;
    let checksumsLost = tree.checksums.size;
    const writeRecord = (body: number) => {
      if (probeBased) out.uleb(tree.checksums.get(body) ?? 0);
      if (probeBased && tree.checksums.has(body)) checksumsLost--;
      if (withAttributes) out.uleb(tree.attributes.get(body) ?? 0);
      if (withAttributes && tree.attributes.has(body)) attributesLost--;
      if (contextSensitive) return;
      const inlinees = tree.children(body, INLINEE);
      out.uleb(inlinees.length);
      for (const inlinee of inlinees) {
        out.uleb(tree.line(inlinee)).uleb(tree.discriminator(inlinee)).uleb(this.#writer.indexOf(tree.name(inlinee)));
        writeRecord(inlinee);
      }
    };
    for (const fn of probeBased || withAttributes ? functions : []) {
      out.uleb(this.#key(fn));
      writeRecord(fn);
    }
    for (const [lost, what] of [[attributesLost, "attributes"], [checksumsLost, "checksums"]] as const) {
      if (lost > 0) {
        this.#context.warn(`the ${what} of ${lost} functions or inlinees are left out: only text holds them`);
      }
    }
    const ownFlags = (probeBased ? sections.HAS_CHECKSUMS : 0) | (withAttributes ? sections.HAS_ATTRIBUTES : 0);
    return { type: sections.METADATA, ownFlags, bytes: out.finish() };
  }

  #key(fn: number): number {
    return this.#contextIndexes.get(fn) ?? this.#writer.indexOf(this.#tree.name(fn));
  }
}

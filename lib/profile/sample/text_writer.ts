import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import type { CodecContext, WriteOptions } from "../contract/codec.ts";
import { bodyParts, vtablesByLocation } from "./body_parts.ts";
import { NONE } from "./node_store.ts";
import type { SampleProfile } from "./sample_profile.ts";
import { INLINEE, locationText, type SampleTree } from "./sample_tree.ts";

export function writeSampleText(profile: SampleProfile, context: CodecContext, options: WriteOptions): Uint8Array {
  const { tree } = profile;
  const { names, traits } = tree;
  if (names.someName("\n")) {
    throw new HotlensError("a name holds a line break, which only a binary format can store", { file: context.file });
  }
  const writer = new SampleTextWriter(tree);
  for (const fn of tree.functions()) writer.writeFunction(fn, options.splitLayout ?? false);
  if (names.hashOnlyCount > 0) {
    context.warn(`${names.hashOnlyCount} names are known only by their MD5; as text they will match no function`);
  } else if (writer.misread !== undefined) {
    context.warn(`the name ${quoted(names.name(writer.misread))} cannot be read back from text; use a binary format`);
  }
  if (writer.homelessVtables > 0) {
    context.warn(`${writer.homelessVtables} vtable counts are left out: text has them only where there are samples`);
  }
  if (!traits.probeBased && tree.checksums.size > 0) {
    context.warn("checksums are left out: the profile is not probe-based");
  }
  return writer.out.finish();
}

/** For each place of a name, the names that the reader would take for something else. */
const MISREAD = { function: /^([ #[]|$)/, frame: / @ |:|^$/, inlinee: /^(\d|vtables |$)/, listed: /^( |$)|:\d+ / };
/** Mangled names and C identifiers start with one of these and hold no space or colon. */
const isPlainStart = (byte: number) => byte === 95 || ((byte | 32) >= 97 && (byte | 32) <= 122);

class SampleTextWriter {
  readonly out = new ByteWriter(1 << 16);
  homelessVtables = 0;
  misread: number | undefined;
  readonly #tree: SampleTree;
  readonly #suspect: Uint8Array;

  constructor(tree: SampleTree) {
    const { names } = tree;
    const hasSeparators = names.someName(" ") || names.someName(":");
    this.#tree = tree;
    this.#suspect = new Uint8Array(names.size).map((_, id) =>
      Number(hasSeparators || names.end(id) === names.start(id) || !isPlainStart(names.pool[names.start(id)]))
    );
  }

  writeFunction(fn: number, markFlat: boolean): void {
    const tree = this.#tree;
    const { out } = this;
    if (tree.traits.contextSensitive) {
      out.text("[");
      for (const { name, line, discriminator } of tree.callers(fn)) {
        this.#name(name, MISREAD.frame).text(`:${locationText(line, discriminator)} @ `);
      }
      this.#name(tree.name(fn), MISREAD.frame).text("]");
    } else this.#name(tree.name(fn), MISREAD.function);
    out.text(`:${tree.count(fn)}:${tree.head(fn)}\n`);
    this.#writeBody(fn, " ");
    if (markFlat && tree.countChildren(fn, INLINEE) === 0) out.text(" !Flat\n");
  }

  #writeBody(body: number, indent: string): void {
    const tree = this.#tree;
    const { out } = this;
    const parts = bodyParts(tree, body);
    const vtables = vtablesByLocation(tree, parts);
    for (const line of parts.lines) {
      out.text(indent).text(tree.location(line)).text(": ").text(String(tree.count(line)));
      for (let target = tree.first(line); target !== NONE; target = tree.next(target)) {
        out.text(" ");
        this.#name(tree.name(target), MISREAD.listed).text(`:${tree.count(target)}`);
      }
      out.text("\n");
      if (vtables) this.#writeVtables(vtables, line, indent);
    }
    for (const inlinees of parts.callsites) {
      for (const inlinee of inlinees) {
        out.text(`${indent}${tree.location(inlinee)}: `);
        this.#name(tree.name(inlinee), MISREAD.inlinee).text(`:${tree.count(inlinee)}\n`);
        this.#writeBody(inlinee, indent + " ");
      }
      if (vtables) this.#writeVtables(vtables, inlinees[0], indent);
    }
    for (const site of vtables?.values() ?? []) this.homelessVtables += site.length;
    if (tree.traits.probeBased) out.text(`${indent}!CFGChecksum: ${tree.checksums.get(body) ?? 0}\n`);
    if (tree.attributes.has(body)) out.text(`${indent}!Attributes: ${tree.attributes.get(body)}\n`);
  }

  /** Each is written once. LLVM writes them after both a line and its inlinees, and then reads double counts. */
  #writeVtables(unwritten: Map<string, number[]>, node: number, indent: string): void {
    const tree = this.#tree;
    const location = tree.location(node);
    const vtables = unwritten.get(location);
    if (!vtables) return;
    unwritten.delete(location);
    this.out.text(`${indent}${location}: vtables `);
    for (const vtable of vtables) this.#name(tree.name(vtable), MISREAD.listed).text(`:${tree.count(vtable)} `);
    this.out.text("\n");
  }

  #name(id: number, misread: RegExp): ByteWriter {
    const { names } = this.#tree;
    if (names.isHashOnly(id)) return this.out.text(names.printed(id));
    if (this.#suspect[id] && misread.test(names.name(id))) this.misread ??= id;
    return this.out.bytes(names.bytes(id));
  }
}

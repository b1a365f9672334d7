import { ByteWriter } from "../../io/byte_writer.ts";
import type { Count } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import type { NameTable } from "../../io/name_table.ts";
import { encodeText } from "../../io/text.ts";
import { PIECE_BYTES } from "../contract/pieces.ts";
import type { BranchProfile } from "./branch_profile.ts";
import type { Site } from "./record_list.ts";

/** The kinds of location from this on are those of loads. */
export const FIRST_MEMORY_KIND = 3;
const NEWLINE = 10;
const SPACE = 32;
const ZERO = 48;
const BACKSLASH = 92;
const HEX_DIGITS = encodeText("0123456789abcdef");

/** Long names on every line make the text many times as large as the profile, so it comes in pieces. */
export function* writeFdata(
  { mode, events, boltedCollection, store }: BranchProfile,
  file: string,
): Iterable<Uint8Array> {
  const { names, records, memory } = store;
  const out = new ByteWriter(2 * PIECE_BYTES);
  if (records.length + memory.length === 0) throw new HotlensError("the profile has no records to write", { file });
  // llvm-bolt reads the two headers in this order only, and memory records only at the end.
  if (mode === "samples") out.text(["no_lbr", ...events].join(" ") + "\n");
  if (boltedCollection) out.text("boltedcollection\n");
  const spelled = Array.from({ length: names.size }, (_, id) => spell(names, id, file));
  const location = (firstKind: number, site: Site, offset: Count) => {
    out.u16(ZERO + firstKind + (site & 1) | SPACE << 8).bytes(spelled[site >> 1]);
    writeOffset(out, offset);
  };
  for (const list of [records, memory]) {
    const firstKind = list === memory ? FIRST_MEMORY_KIND : 0;
    const isBranch = list === records && mode === "branches";
    for (let i = 0; i < list.length; i++) {
      location(firstKind, list.from[i], list.fromOffsets.get(i));
      if (isBranch || list === memory) location(firstKind, list.to[i], list.toOffsets.get(i));
      if (isBranch) out.decimal(list.mispredicts.get(i)).u8(SPACE);
      out.decimal(list.counts.get(i)).u8(NEWLINE);
      if (out.length < PIECE_BYTES) continue;
      yield out.finish();
      out.clear();
    }
  }
  yield out.finish();
}

/** A name with its spaces and backslashes escaped. */
function spell(names: NameTable, id: number, file: string): Uint8Array {
  const bytes = names.bytes(id);
  if (bytes.length > 0 && isPlain(bytes)) return bytes;
  const name = names.name(id);
  if (/^$|\n/.test(name)) throw new HotlensError(`fdata cannot hold the name ${quoted(name)}`, { file });
  return encodeText(name.replace(/[ \\]/g, "\\$&"));
}

function isPlain(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at++) if (bytes[at] <= SPACE || bytes[at] === BACKSLASH) return false;
  return true;
}

/** In hex, between two spaces. */
function writeOffset(out: ByteWriter, offset: Count): void {
  if (typeof offset === "bigint" || offset < 0 || offset >= 2 ** 31) return void out.text(` ${offset.toString(16)} `);
  const digits = (35 - Math.clz32(offset | 1)) >> 2;
  const start = out.reserve(digits + 2);
  const { view } = out;
  view.setUint8(start, SPACE);
  for (let at = start + digits, rest = offset | 0; at > start; at--, rest >>= 4) {
    view.setUint8(at, HEX_DIGITS[rest & 15]);
  }
  view.setUint8(start + digits + 1, SPACE);
}

import { HotlensError } from "../../io/error.ts";
import { hasPrefix } from "../../io/text.ts";
import type { Codec } from "../contract/codec.ts";
import { writtenInPieces } from "../contract/pieces.ts";
import type { Correlation } from "./correlation.ts";
import { INDEXED_MAGIC, MEMPROF_REFUSAL } from "./indexed_format.ts";
import { readIndexed, readIndexedParts } from "./indexed_reader.ts";
import { writeIndexed } from "./indexed_writer.ts";
import { InstrProfile } from "./instr_profile.ts";
import { rawTarget } from "./raw_header.ts";
import { readRaw } from "./raw_reader.ts";
import { looksLikeInstrText, readText } from "./text_reader.ts";
import { writeText } from "./text_writer.ts";

const RAW_MEMPROF_MAGIC = "\x81rforpm\xff";

export const INSTR_INDEXED: Codec<InstrProfile> = {
  name: "indexed",
  kind: "instr",
  detect: (head) => hasPrefix(head, INDEXED_MAGIC),
  read: (bytes, { file }) => new InstrProfile(readIndexed(bytes, file)),
  readParts: (path, { file }) => readIndexedParts(path, file).map((part) => new InstrProfile(part)),
  ...writtenInPieces((profile, context, { version }) => writeIndexed(profile.contents, context, version)),
};

/** With `correlation`, it also reads the files of that program which have only counters. */
export function rawCodec(correlation?: Correlation): Codec<InstrProfile> {
  return {
    name: "raw",
    kind: "instr",
    detect: (head) => rawTarget(head) !== undefined || hasPrefix(head, RAW_MEMPROF_MAGIC),
    read(bytes, { file }) {
      if (hasPrefix(bytes, RAW_MEMPROF_MAGIC)) throw new HotlensError(MEMPROF_REFUSAL, { file, offset: 0 });
      return new InstrProfile(readRaw(bytes, file, correlation));
    },
  };
}

export const INSTR_RAW: Codec<InstrProfile> = rawCodec();

export const INSTR_TEXT: Codec<InstrProfile> = {
  name: "text",
  kind: "instr",
  detect: looksLikeInstrText,
  read: (bytes, { file }) => new InstrProfile(readText(bytes, file)),
  ...writtenInPieces((profile, { warn }, { version }) => {
    if (version !== undefined) warn("the version is ignored: only an indexed profile has that");
    return writeText(profile.contents, warn);
  }),
};

/** The first is the default for writing. */
export const INSTR_CODECS: readonly Codec<InstrProfile>[] = [INSTR_INDEXED, INSTR_RAW, INSTR_TEXT];

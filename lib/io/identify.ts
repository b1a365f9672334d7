import { HotlensError } from "./error.ts";
import { splitLines } from "./line_reader.ts";
import { decodeText, hasPrefix } from "./text.ts";

const TELLING_BYTES = 4096;

const GPERFTOOLS = "a gperftools CPU profile (convert it with: pprof -proto BINARY PROFILE)";
const MAGICS: readonly (readonly [prefix: string, description: string])[] = [
  ["\xcf\xfa\xed\xfe", "a Mach-O binary"],
  ["\xce\xfa\xed\xfe", "a 32-bit Mach-O binary"],
  ["\xfe\xed\xfa", "a big-endian Mach-O binary"],
  ["\xca\xfe\xba\xbe", "a universal Mach-O binary or a Java class"],
  ["MZ", "a Windows PE binary"],
  ["\0asm", "a WebAssembly module"],
  ["!<arch>\n", "a static library"],
  ["!<thin>\n", "a thin static library"],
  ["BC\xc0\xde", "LLVM bitcode"],
  ["#!", "a script"],
  ["PERFILE2", "a perf.data recording"],
  ["2ELIFREP", "a big-endian perf.data recording"],
  ["PERFTEXT", "a PERFTEXT recording"],
  ["\xfflprofi\x81", "an indexed LLVM instrumentation profile"],
  ["\x81rforpl\xff", "a raw LLVM instrumentation profile"],
  ["\x81Rforpl\xff", "a raw LLVM instrumentation profile"],
  ["\xfflprofr\x81", "a raw LLVM instrumentation profile"],
  ["\xfflprofR\x81", "a raw LLVM instrumentation profile"],
  ["\x81rforpm\xff", "a raw MemProf profile"],
  ["\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", GPERFTOOLS],
  ["\0\0\0\0\x03\0\0\0\0\0\0\0", GPERFTOOLS],
  ["adcg", "a GCC profile"],
  ["\x1f\x8b", "a gzip file"],
  ["\x28\xb5\x2f\xfd", "a zstd file (decompress it first)"],
  ["\xfd7zXZ", "an xz file (decompress it first)"],
  ["BZh", "a bzip2 file (decompress it first)"],
  ["PK\x03\x04", "a zip archive"],
];

/** "SPROF42" in LEB128, after a first byte that names the layout and carries into the second. */
const SAMPLE_MAGICS = ["\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53", "\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53"];

/** ASCII with zeros between its characters. */
const WIDE_TEXT = /^(\0\0\xfe\xff)?\0{0,3}([\t-~](\0|\0\0\0)){4}/;

/** What a text is for, as far as its first lines tell. */
export type TextKind = "profile" | "recording" | "rules" | "symbols";

const TEXTS: readonly (readonly [pattern: RegExp, kind: TextKind, description: string])[] = [
  [/^\s*(no_lbr|boltedcollection|[0-5] \S.* [0-9a-f]+ [0-5] \S.* \d+\s*$)/, "profile", "a BOLT profile (fdata)"],
  [/^\s*header:\s*$|^\s+profile-version:/, "profile", "a BOLT profile (YAML)"],
  [/^:(ir|fe|csir)\s*$|^# Func Hash:/i, "profile", "an LLVM instrumentation profile (text)"],
  [/^[^\s#].*:\d+:\d+\s*$/, "profile", "an LLVM sample profile (text)"],
  [/^[TRBFfrS] (\w+:)?[0-9a-f]+ .*\d\s*$/, "recording", "pre-aggregated perf text"],
  [/\bPERF_RECORD_[A-Z]+/, "recording", "the text of perf script"],
  [/^(name|type|encoding) +\S+ +\S+\s*$/, "rules", "a file of remapping rules"],
  [/^_Z\S+\s*$/, "symbols", "a list of symbols"],
];

/** Says what a file is from its first bytes, for messages about the wrong file: "a Mach-O binary". */
export function describeContent(head: Uint8Array): string {
  if (head.length === 0) return "an empty file";
  if (hasPrefix(head, "\x7fELF")) return describeElf(head);
  if (SAMPLE_MAGICS.some((rest) => hasPrefix(head, rest, 1))) return "an LLVM sample profile";
  const magic = MAGICS.find(([prefix]) => hasPrefix(head, prefix));
  if (magic) return magic[1];
  if (WIDE_TEXT.test(String.fromCharCode(...head.subarray(0, 24)))) {
    return "text in UTF-32, or in UTF-16 without a byte-order mark (save it as UTF-8)";
  }
  if (head.subarray(0, TELLING_BYTES).includes(0)) return "binary data of an unknown format";
  if (firstLines(head).length === 0) return "a blank file";
  return knownText(head)?.[2] ?? "text of an unknown format";
}

/** For a reader that would take almost any line, and so must refuse the other kinds of text itself. */
export function textKind(head: Uint8Array): TextKind | undefined {
  return knownText(head)?.[1];
}

function knownText(head: Uint8Array): (typeof TEXTS)[number] | undefined {
  const lines = firstLines(head);
  return TEXTS.find(([pattern]) => lines.some((line) => pattern.test(line)));
}

function firstLines(head: Uint8Array): string[] {
  return splitLines(decodeText(head.subarray(0, TELLING_BYTES))).filter((line) => line.trim() !== "").slice(0, 10);
}

function describeElf(head: Uint8Array): string {
  if (head[4] === 1) return "a 32-bit ELF file";
  if (head[5] === 2) return "a big-endian ELF file";
  return head[16] === 1 ? "an ELF object file that is not linked" : head[16] === 4 ? "a core dump" : "an ELF binary";
}

/** The error for a file of the wrong kind. `expected` reads like "an ELF binary". */
export function wrongContent(expected: string, head: Uint8Array, file: string): HotlensError {
  return new HotlensError(`expected ${expected}, found ${describeContent(head)}`, { file });
}

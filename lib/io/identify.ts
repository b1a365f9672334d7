import { HotlensError } from "./error.ts";
import { decodeText, hasPrefix } from "./text.ts";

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
  ["adcg", "a GCC profile"],
  ["\x1f\x8b", "a gzip file"],
  ["\x28\xb5\x2f\xfd", "a zstd file (decompress it first)"],
  ["\xfd7zXZ", "an xz file (decompress it first)"],
  ["BZh", "a bzip2 file (decompress it first)"],
  ["PK\x03\x04", "a zip archive"],
];

const TEXTS: readonly (readonly [pattern: RegExp, description: string])[] = [
  [/^\s*(no_lbr|boltedcollection|[0-5] \S.* [0-9a-f]+ [0-5] \S.* \d+\s*$)/, "a BOLT profile (fdata)"],
  [/^\s*header:\s*$|^\s+profile-version:/, "a BOLT profile (YAML)"],
  [/^:(ir|fe|csir)\s*$|^# Func Hash:/i, "an LLVM instrumentation profile (text)"],
  [/^\S.*:\d+:\d+\s*$/, "an LLVM sample profile (text)"],
  [/^[TRBFfrS] (\w+:)?[0-9a-f]+ .*\d\s*$/, "pre-aggregated perf text"],
  [/^(name|type|encoding) +\S+ +\S+\s*$/, "a file of remapping rules"],
  [/^_Z\S+\s*$/, "a list of symbols"],
];

/** Says what a file is from its first bytes, for messages about the wrong file: "a Mach-O binary". */
export function describeContent(head: Uint8Array): string {
  if (head.length === 0) return "an empty file";
  if (hasPrefix(head, "\x7fELF")) return describeElf(head);
  if (
    hasPrefix(head, "\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53", 1) || hasPrefix(head, "\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53", 1)
  ) {
    return "an LLVM sample profile";
  }
  const magic = MAGICS.find(([prefix]) => hasPrefix(head, prefix));
  if (magic) return magic[1];
  const start = head.subarray(0, 4096);
  if (start.includes(0)) return "binary data of an unknown format";
  const lines = decodeText(start).split("\n").filter((line) => line.trim() !== "").slice(0, 10);
  if (lines.length === 0) return "a blank file";
  return TEXTS.find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1] ?? "text of an unknown format";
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

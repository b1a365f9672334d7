import { HotlensError } from "../../io/error.ts";
import { openInput, type Source } from "../../io/input.ts";
import { checkOptions, CODECS, listOf, PROGRESS_OPTIONS, TEXT } from "../../io/options.ts";
import type { ProgressOptions } from "../../io/progress.ts";
import type { Codec } from "../../profile/contract/codec.ts";
import { equalBytes } from "../bytes/bytes.ts";
import { equalFiles } from "../bytes/equal_files.ts";
import { type ComparedFile, FileComparison, type FileContent } from "./file_comparison.ts";

/** Options of {@link compareFiles}. */
export interface CompareFilesOptions extends ProgressOptions {
  /** Names of ELF sections whose content, size and presence do not count. `*` stands for any text: `.debug_*`. */
  ignoreSections?: readonly string[];
  /** Profile formats of your own. */
  codecs?: readonly Codec[];
}

/**
 * Tells whether two files are equal and, if not, how they differ: ELF files by header, section and function, profiles
 * by what they mean, text by line, and anything else by byte. A file that is damaged is compared by byte, with a warning.
 *
 * @example
 * ```ts
 * import { compareFiles } from "@hotlens/hotlens";
 *
 * const comparison = await compareFiles("examples/demo/v1", "examples/demo/v2", { ignoreSections: [".debug_*"] });
 * console.log(comparison.equal); // false
 * console.log(comparison);
 * ```
 */
export async function compareFiles(
  before: Source,
  after: Source,
  options: CompareFilesOptions = {},
): Promise<FileComparison> {
  checkOptions("compareFiles", options, { ignoreSections: listOf(TEXT), codecs: CODECS, ...PROGRESS_OPTIONS });
  const contents = await readUnlessIdentical(before, after, options);
  if (contents instanceof FileComparison) return contents;
  // Identical files are the usual case, and need none of the readers.
  return (await import("./explain.ts")).explainDifference(...contents, options);
}

/** Scripts are not type-checked, and the list is first used when two ELF files differ, which may be much later. */
/** Compares by line, whatever the files seem to be. */
export async function compareAsText(before: Source, after: Source): Promise<FileComparison> {
  const contents = await readUnlessIdentical(before, after, {});
  return contents instanceof FileComparison ? contents : (await import("./explain.ts")).explainAsText(...contents);
}

async function readUnlessIdentical(
  before: Source,
  after: Source,
  { onProgress }: ProgressOptions,
): Promise<FileComparison | [FileContent, FileContent]> {
  if (before === "-" && after === "-") throw new HotlensError("only one of the two files can be standard input");
  await using a = await openInput(before, { raw: true, onProgress });
  await using b = await openInput(after, { raw: true, onProgress });
  if (a.path && b.path && a.size === b.size && equalFiles(a.path, b.path)) {
    return identical({ name: a.name, size: a.size! }, { name: b.name, size: b.size! });
  }
  const x = await a.bytes();
  const y = await b.bytes();
  if (equalBytes(x, y)) return identical({ name: a.name, size: x.length }, { name: b.name, size: y.length });
  return [{ name: a.name, bytes: x }, { name: b.name, bytes: y }];
}

function identical(before: ComparedFile, after: ComparedFile): FileComparison {
  return new FileComparison(before, after, { firstOffset: null, details: { kind: "identical" } });
}

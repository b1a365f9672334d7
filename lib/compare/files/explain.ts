import { isElf } from "../../elf/elf_file.ts";
import { HotlensError } from "../../io/error.ts";
import { describeContent } from "../../io/identify.ts";
import { openInput, readInput } from "../../io/input.ts";
import type { ProgressOptions } from "../../io/progress.ts";
import { hexBytes } from "../../io/text.ts";
import type { Codec } from "../../profile/contract/codec.ts";
import { readWithCodec } from "../../profile/contract/read.ts";
import type { Profile } from "../../profile/profile.ts";
import { countDifferences, equalBytes, firstDifference } from "../bytes/bytes.ts";
import { FileComparison, type FileContent, type FileDetails, type FileDifference } from "./file_comparison.ts";

interface ExplainOptions extends ProgressOptions {
  ignoreSections?: readonly string[];
  codecs?: readonly Codec[];
}

const EXCERPT_ROW = 16;
const EXCERPT_BYTES = 3 * EXCERPT_ROW;
/** As for git and diff, a file is text if its start holds no zero byte. */
const TEXT_PROBE_BYTES = 8192;

/** Chooses the most telling way to compare two files whose bytes differ. */
export async function explainDifference(
  before: FileContent,
  after: FileContent,
  options: ExplainOptions,
): Promise<FileComparison> {
  const warnings: string[] = [];
  let finding: FileDifference | undefined;
  try {
    finding = isElf(before.bytes) && isElf(after.bytes)
      ? await (await import("./compare_elf.ts")).compareElf(before, after, options.ignoreSections ?? [], warnings)
      : await asProfiles(before, after, options, warnings);
  } catch (error) {
    if (!(error instanceof HotlensError)) throw error;
    warnings.push(`${error.message}; the files are compared as they stand`);
  }
  finding ??= {
    firstOffset: firstDifference(before.bytes, after.bytes),
    details: await asPlain(before, after, warnings),
  };
  return comparisonOf(before, after, finding, warnings);
}

export async function explainAsText(before: FileContent, after: FileContent): Promise<FileComparison> {
  const details = await textDetails(before.bytes, after.bytes);
  return comparisonOf(before, after, { firstOffset: firstDifference(before.bytes, after.bytes), details }, []);
}

function comparisonOf(
  before: FileContent,
  after: FileContent,
  finding: FileDifference,
  warnings: string[],
): FileComparison {
  const [a, b] = [before, after].map(({ name, bytes }) => ({ name, size: bytes.length }));
  return new FileComparison(a, b, finding, warnings);
}

async function asProfiles(
  before: FileContent,
  after: FileContent,
  options: ExplainOptions,
  warnings: string[],
): Promise<FileDifference | undefined> {
  const codecs = [...options.codecs ?? [], ...(await import("../../profile/codecs.ts")).BUILT_IN_CODECS];
  await using x = await openNamed(before);
  await using y = await openNamed(after);
  const [first, second] = [x, y].map(({ head }) => codecs.find((codec) => codec.detect(head)) as Codec<Profile>);
  if (!first || !second) return undefined;
  const a = await readWithCodec(x, first);
  const b = await readWithCodec(y, second);
  const differences = (await import("../profiles/compare_profiles.ts")).compareProfiles(a, b, options);
  warnings.push(...a.warnings, ...b.warnings);
  // A reader warns of what it leaves out, and the difference may lie just there. A last line without its break is read.
  const harmless = [...x.cutShortWarnings(), ...y.cutShortWarnings()];
  if (differences.length === 0 && warnings.some((warning) => !harmless.includes(warning))) return undefined;
  return {
    firstOffset: differences.length === 0 ? null : firstDifference(before.bytes, after.bytes),
    details: { kind: "profile", description: a.kind === b.kind ? a.description : "a profile", differences },
  };
}

async function openNamed({ name, bytes }: FileContent): ReturnType<typeof openInput> {
  try {
    return { ...await openInput(bytes), name };
  } catch (error) {
    throw error instanceof HotlensError ? new HotlensError(error.reason, { ...error, file: name }) : error;
  }
}

async function asPlain(before: FileContent, after: FileContent, warnings: string[]): Promise<FileDetails> {
  const [a, b] = [await unpacked(before.bytes), await unpacked(after.bytes)];
  if (equalBytes(a, b)) warnings.push("the files hold the same, and differ only in compression or text encoding");
  else if (isText(a) && isText(b)) return await textDetails(a, b);
  else if (describeContent(a) !== describeContent(b)) {
    warnings.push(`${before.name} is ${describeContent(a)}, but ${after.name} is ${describeContent(b)}`);
  }
  return byteDetails(before.bytes, after.bytes);
}

/** With gzip and other encodings of text undone, where they can be. */
async function unpacked(bytes: Uint8Array): Promise<Uint8Array> {
  try {
    return (await readInput(bytes)).bytes;
  } catch (error) {
    if (!(error instanceof HotlensError)) throw error;
    return bytes;
  }
}

function isText(bytes: Uint8Array): boolean {
  return !bytes.subarray(0, TEXT_PROBE_BYTES).includes(0);
}

async function textDetails(before: Uint8Array, after: Uint8Array): Promise<FileDetails> {
  return (await import("./compare_text.ts")).compareText(before, after) ?? byteDetails(before, after);
}

function byteDetails(before: Uint8Array, after: Uint8Array): FileDetails {
  const start = Math.max(0, Math.floor(firstDifference(before, after) / EXCERPT_ROW) - 1) * EXCERPT_ROW;
  const [a, b] = [before, after].map((bytes) => hexBytes(bytes.subarray(start, start + EXCERPT_BYTES)));
  return { kind: "bytes", differingBytes: countDifferences(before, after), start, before: a, after: b };
}

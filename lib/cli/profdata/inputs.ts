/** What `profdata` does alike for both kinds of profile: finding, reading and merging inputs, and writing. */
import { HotlensError, quoted } from "../../io/error.ts";
import { describeContent } from "../../io/identify.ts";
import { type Input, openInput, readText } from "../../io/input.ts";
import { LineReader } from "../../io/line_reader.ts";
import { nodeModule } from "../../io/node_module.ts";
import { writeOutput } from "../../io/output.ts";
import type { Codec, WriteOptions } from "../../profile/contract/codec.ts";
import type { Merger } from "../../profile/contract/merger.ts";
import { readInParts, readWithCodec } from "../../profile/contract/read.ts";
import type { Profile } from "../../profile/profile.ts";
import { writeWithCodec } from "../../profile/contract/write.ts";
import { nameMd5 } from "../../symbols/md5.ts";
import { filesAt } from "../framework/files_at.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { printMessage, printWarnings } from "../framework/terminal.ts";
import type { MERGE_FLAGS } from "./shared_flags.ts";

export interface WeightedPath {
  path: string;
  weight: number;
}

type MergeFlags = Flags<typeof MERGE_FLAGS>;

const DESCRIPTIONS = { sample: "an LLVM sample profile", instr: "an LLVM instrumentation profile" };

/** The inputs in llvm-profdata's order: arguments, `--weighted-input`, then the list. Folders are walked. */
export async function listInputs(flags: MergeFlags, paths: readonly string[]): Promise<WeightedPath[]> {
  const given = paths.map((path) => ({ path, weight: 1 }));
  for (const entry of flags["weighted-input"]) given.push(weighted(entry, (reason) => new UsageError(reason)));
  if (flags["input-files"]) {
    const { name, bytes } = await readText(flags["input-files"], "a list of files");
    for (const lines = new LineReader(bytes, name); lines.next();) {
      const entry = lines.text().trim();
      if (entry.startsWith("#")) continue;
      given.push(entry.includes(",") ? weighted(entry, (reason) => lines.error(reason)) : { path: entry, weight: 1 });
    }
  }
  if (given.length === 0) throw new UsageError("no input files");
  const inputs = given.flatMap(({ path, weight }) => filesAt(path).map((path) => ({ path, weight })));
  if (inputs.length === 0) throw new HotlensError("the folder holds no files", { file: given[0].path });
  return inputs;
}

function weighted(entry: string, error: (reason: string) => Error): WeightedPath {
  const [, digits, path] = /^(\d+),(.+)$/s.exec(entry) ?? [];
  const weight = Number(digits);
  if (!Number.isSafeInteger(weight) || weight < 1) {
    throw error(`expected WEIGHT,FILE with a whole weight from 1 to 2^53 - 1, found ${quoted(entry)}`);
  }
  // The shell does not expand a tilde after the comma.
  return { path: path.replace(/^~(?=\/)/, () => nodeModule("node:os").homedir()), weight };
}

/** The formats of one kind of profile. A command loads the code for its own kind alone. */
export type Formats<Model extends Profile> = readonly Codec<Model>[];

/** Reads a profile of one kind and prints its warnings. Text that fits no format gets the text reader's error. */
export async function loadAs<Model extends Profile>(formats: Formats<Model>, path: string): Promise<Model> {
  return (await loadAllAs(formats, [path]))[0];
}

/** Reads the files at the same time. Warnings and errors come in their order. */
export async function loadAllAs<Model extends Profile>(formats: Formats<Model>, paths: string[]): Promise<Model[]> {
  const results = await Promise.allSettled(paths.map(async (path) => {
    await using input = await openInput(path);
    return await readWithCodec(input, await codecFor(formats, input));
  }));
  return results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    printWarnings(result.value.warnings);
    return result.value;
  });
}

async function codecFor<Model extends Profile>(formats: Formats<Model>, input: Input): Promise<Codec<Model>> {
  const detected = formats.find((codec) => codec.detect(input.head));
  if (detected) return detected;
  const { BUILT_IN_CODECS } = await import("../../profile/codecs.ts");
  const kind = formats[0].kind as keyof typeof DESCRIPTIONS;
  const foreign = BUILT_IN_CODECS.find((codec) => codec.detect(input.head));
  const found = describeContent(input.head);
  const mayBeText = found === "text of an unknown format" ||
    (kind === "instr" && /^an? (empty|blank) file$/.test(found));
  if (mayBeText && !foreign) return formats.find(({ name }) => name === "text")!;
  const other = foreign?.kind === "sample" || foreign?.kind === "instr" ? foreign.kind : undefined;
  const reason = other ? `${DESCRIPTIONS[other]}; pass --${other} for those` : found;
  throw new HotlensError(`expected ${DESCRIPTIONS[kind]}, found ${reason}`, { file: input.name });
}

/** Whether there is one input, to be taken as it is. */
export function isConversion(inputs: readonly WeightedPath[], flags: MergeFlags): boolean {
  return inputs.length === 1 && inputs[0].weight === 1 && !flags["remapping-file"] && flags["failure-mode"] === "any";
}

/** Feeds the inputs to the merger one at a time, renamed by `-r`, and passes over unreadable ones if so told. */
export async function mergeInputs<Model extends Profile>(
  formats: Formats<Model>,
  inputs: readonly WeightedPath[],
  flags: MergeFlags,
  merger: Merger<Model>,
): Promise<Model> {
  const rename = await renamer<Model>(flags["remapping-file"]);
  const mode = flags["failure-mode"];
  // An input that may be passed over, or that is renamed, must be read whole before any of it is added.
  const addInParts = async ({ path, weight }: WeightedPath) => {
    await using input = await openInput(path);
    for await (const part of readInParts(input, await codecFor(formats, input))) {
      printWarnings(part.warnings);
      merger.add(part, weight);
    }
    return true;
  };
  const addWhole = async ({ path, weight }: WeightedPath) => {
    const profile = await loadAs(formats, path).catch((error) => {
      if (mode === "any" || !(error instanceof HotlensError)) throw error;
      printWarnings([error.message]);
    });
    if (profile) merger.add(rename(profile), weight);
    return Boolean(profile);
  };
  const add = mode === "any" && !flags["remapping-file"] ? addInParts : addWhole;
  let merged = 0;
  for (const input of inputs) if (await add(input)) merged++;
  if (merged === 0 && mode === "all") throw new HotlensError("no profile can be merged");
  const result = merger.finish();
  printWarnings(result.warnings);
  return result;
}

async function renamer<Model extends Profile>(path: string | undefined): Promise<(profile: Model) => Model> {
  if (!path) return (profile) => profile;
  const [{ loadRenames }, { remapProfile }] = await Promise.all([
    import("../../remap/renames.ts"),
    import("../../remap/remap_profile.ts"),
  ]);
  const renames = await loadRenames(path);
  return (profile) => {
    const renamed = remapProfile(profile, renames);
    printWarnings(renamed.warnings.filter((warning) => !profile.warnings.includes(warning)));
    return Object.assign(renamed, { file: profile.file });
  };
}

interface Filterable<Model> {
  functionCount: number;
  filterByName(test: (name: string) => boolean): Model;
}

/** Applies `--function` and `--no-function`. */
export function filterFunctions<Model extends Filterable<Model>>(profile: Model, flags: MergeFlags): Model {
  const wanted = nameTest(flags.function);
  const unwanted = nameTest(flags["no-function"]);
  if (!wanted && !unwanted) return profile;
  const kept = profile.filterByName((name) => (wanted?.(name) ?? true) && !unwanted?.(name));
  const all = profile.functionCount;
  printMessage(`${all - kept.functionCount} of ${all} functions in the original profile are filtered.`);
  return kept;
}

const POSIX_CLASSES: Record<string, string> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};

/** A pattern can match a name that is known only by its hash if it is that very name. */
function nameTest(pattern: string | undefined): ((name: string) => boolean) | undefined {
  if (!pattern) return undefined;
  try {
    const expression = new RegExp(pattern.replace(/\[:([a-z]+):\]/g, (whole, name) => POSIX_CLASSES[name] ?? whole));
    const hashed = `md5:${nameMd5(pattern)}`;
    return (name) => name.startsWith("md5:") ? name.includes(hashed) : expression.test(name);
  } catch (error) {
    throw new UsageError((error as SyntaxError).message);
  }
}

export async function writeProfile<Model extends Profile>(
  profile: Model,
  output: string,
  codec: Codec<Model>,
  options: WriteOptions,
): Promise<void> {
  if (codec.name !== "text" && output === "-" && Deno.stdout.isTerminal()) {
    throw new UsageError("a binary profile is not written to a terminal; pass -o FILE or --text");
  }
  printWarnings(await writeWithCodec(profile, output, codec, options));
}

/** Writes a report in large pieces. */
export function writeReport(output: string, ...parts: Iterable<string>[]): Promise<void> {
  function* pieces(): Generator<string> {
    let piece = "";
    for (const part of parts) {
      for (const text of part) {
        piece += text;
        if (piece.length < 1 << 16) continue;
        yield piece;
        piece = "";
      }
    }
    yield piece;
  }
  return writeOutput(output, pieces());
}

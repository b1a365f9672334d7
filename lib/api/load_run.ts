import { Binary, BINARY_OPTIONS, loadBinary, type LoadBinaryOptions } from "../binary/binary.ts";
import { codecOf, EXPECTED_PROFILE, observeProfile, readProfile } from "../bolt/read.ts";
import { isElf } from "../elf/elf_file.ts";
import { HotlensError, systemError } from "../io/error.ts";
import { filesOf } from "../io/folder.ts";
import { describeContent, wrongContent } from "../io/identify.ts";
import { isSource, openInput, type Source, sourceName } from "../io/input.ts";
import { checkMappedOptions, CODECS, FLAG, oneOrMore, type OptionRules, PATH } from "../io/options.ts";
import type { Observation } from "../observation/observation.ts";
import { perOperation } from "../observation/operations.ts";
import type { OpenUnwinder } from "../observation/unwinder.ts";
import { BaseProfile } from "../profile/contract/base_profile.ts";
import type { Codec } from "../profile/contract/codec.ts";
import type { Profile } from "../profile/profile.ts";
import { readerOf, RECORDING_OPTIONS, type RecordingOptions } from "../recording/readers.ts";
import { readNotes } from "../recording/run_notes.ts";
import { MEASURE_OPTIONS, type MeasureOptions } from "../run/costs.ts";
import { layObservations } from "../run/lay_observations.ts";
import { Run } from "./run.ts";

/** Options for `loadRun`. */
export interface LoadRunOptions extends LoadBinaryOptions, RecordingOptions, MeasureOptions {
  /** More places to look for the files that ran: the files themselves, folders that hold them, or roots above their paths. */
  symfs?: string | URL | readonly (string | URL)[];
  /** Formats of your own, tried before the built-in ones. */
  codecs?: readonly Codec[];
  /** Takes a profile of which under half fits the binary, with a warning instead of an error. */
  allowMisfit?: boolean;
  /** For a workload that runs for a fixed time: the operations done, in each repeat or in every one. Costs are then for one. */
  operations?: number | readonly number[];
}

const OPTIONS: OptionRules<LoadRunOptions> = {
  symfs: oneOrMore(PATH),
  codecs: CODECS,
  allowMisfit: FLAG,
  operations: oneOrMore({
    expected: "a number above 0",
    accepts: (value) => Number.isFinite(value) && Number(value) > 0,
  }),
  ...MEASURE_OPTIONS,
  ...RECORDING_OPTIONS,
  ...BINARY_OPTIONS,
};

/** A binary stands where a recording should, which a command takes for wrong usage. */
export class BinaryWithoutProfile extends HotlensError {}

/**
 * Reads a recording, and finds the program and the libraries that it was made of. A list or a folder holds repeats of
 * one workload, which are averaged.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * console.log(await loadRun("examples/recordings/v1.perf.data", { symfs: "examples/demo" }));
 * ```
 */
export function loadRun(recordings: Source | readonly Source[], options?: LoadRunOptions): Promise<Run>;
/**
 * Lays profiles on a binary that you name: fdata or BOLT YAML, which need it, or recordings, of which only the
 * processes that had the binary then count. A profile of which under half fits the binary is an error.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * console.log(await loadRun("examples/demo/v1", "examples/demo/v1.fdata"));
 * ```
 */
export function loadRun(
  binary: Source | Binary,
  profiles: Source | Profile | readonly (Source | Profile)[],
  options?: LoadRunOptions,
): Promise<Run>;
export async function loadRun(first: unknown, second?: unknown, third?: LoadRunOptions): Promise<Run> {
  const isNamed = isSource(second) || Array.isArray(second) || second instanceof BaseProfile || first instanceof Binary;
  const options = (isNamed ? third : second as LoadRunOptions | undefined) ?? {};
  checkMappedOptions("loadRun", options, OPTIONS);
  const { debugFile, sourceFolder, onProgress } = options;
  // The binary is read on another thread, so the first profile is parsed meanwhile. The binary's error comes first.
  const loading = isNamed
    ? first instanceof Binary
      ? Promise.resolve(first)
      : loadBinary(first as Source, { debugFile, sourceFolder, onProgress })
    : undefined;
  const given = [(isNamed ? second : first) ?? []].flat() as (Source | Profile)[];
  const observations = observeAll(loading, given, options);
  const opening = observations.next();
  await Promise.allSettled([loading, opening]);
  const binary = await loading;
  const { value: observation } = await opening;
  if (!observation) {
    const expected = binary ? `${EXPECTED_PROFILE} beside the binary` : "a recording";
    throw new HotlensError(`expected ${expected}, found none`, { file: binary?.file });
  }
  return await runOf(startingWith(observation, observations), binary, options);
}

/** For the library's own use: the run of some repeats. */
export async function runOf(
  observations: AsyncIterable<Observation> | Iterable<Observation>,
  binary: Binary | undefined,
  options: LoadRunOptions,
): Promise<Run> {
  const symfs = [options.symfs ?? []].flat().map(checkedPath);
  const { costs, warnings } = await layObservations(perOperations(observations, options), {
    ...options,
    binary,
    symfs,
  });
  return new Run(costs, warnings);
}

/** For the library's own use: one recording that names its own modules. */
export async function observeFile(file: string, options: LoadRunOptions): Promise<Observation> {
  return (await observe(undefined, file, options, false))!;
}

async function* perOperations(
  observations: AsyncIterable<Observation> | Iterable<Observation>,
  options: LoadRunOptions,
): AsyncGenerator<Observation> {
  const given = [options.operations ?? []].flat();
  let repeats = 0;
  for await (const observation of observations) {
    const operations = given[given.length === 1 ? 0 : repeats] ?? observation.course?.operations;
    repeats++;
    yield perOperation({ ...observation, course: { ...observation.course, operations } });
  }
  if (given.length > 1 && given.length !== repeats) {
    throw new HotlensError(
      `expected one number of operations, or one for each of ${repeats} repeats, found ${given.length}`,
    );
  }
}

async function* startingWith<Item>(first: Item, rest: AsyncIterable<Item>): AsyncGenerator<Item> {
  yield first;
  yield* rest;
}

async function* observeAll(
  binary: Promise<Binary> | undefined,
  sources: readonly (Source | Profile)[],
  options: LoadRunOptions,
): AsyncGenerator<Observation, undefined> {
  for (const source of sources) {
    if (source instanceof BaseProfile) {
      if (!binary) throw needsBinary(source.description, source.file);
      yield observeProfile(await binary, source);
      continue;
    }
    const files = filesOf(source);
    const noteOn = files && readNotes(sourceName(source));
    let found = 0;
    // perf keeps the recording that it overwrote, which may be of another build.
    for (const file of files?.filter((path) => !path.endsWith(".old")) ?? [source]) {
      const observation = await observe(binary, file, options, files !== undefined);
      if (observation) yield { ...observation, course: { ...observation.course, ...noteOn?.(observation.file) } };
      found += Number(observation !== undefined);
    }
    if (found === 0) {
      throw new HotlensError("expected a folder of recordings, found none in it", { file: sourceName(source) });
    }
  }
}

/** A folder may also hold the binaries, notes and the like: with `mayBeOther`, such a file gives nothing. */
async function observe(
  binary: Promise<Binary> | undefined,
  source: Source,
  options: LoadRunOptions,
  mayBeOther: boolean,
): Promise<Observation | undefined> {
  await using input = await openInput(source, options);
  const { head, name } = input;
  const reader = readerOf(head, name);
  const codec = await codecOf(head, options.codecs ?? [], !reader);
  if (codec && binary) return await readProfile(binary, input, codec);
  if (reader) return await reader.read(input, { ...options, openUnwinder: unwinderFor(binary, options) });
  if (mayBeOther) return undefined;
  if (codec) throw needsBinary(describeContent(head), name);
  if (binary || !isElf(head)) throw wrongContent(binary ? EXPECTED_PROFILE : "a recording", head, name);
  throw new BinaryWithoutProfile(
    "expected a recording, found an ELF binary; give its recording instead, or its profile beside it",
    { file: name },
  );
}

function unwinderFor(binary: Promise<Binary> | undefined, { symfs = [], ignoreBuildId }: LoadRunOptions): OpenUnwinder {
  return async (known) => {
    const { openUnwinder } = await import("../module/unwinder.ts");
    return openUnwinder(known, { binary: (await binary)?.elf, symfs: [symfs].flat().map(sourceName), ignoreBuildId });
  };
}

function needsBinary(found: string, file: string | undefined): HotlensError {
  return new HotlensError(
    `expected a recording, found ${found}, which does not say what it is of; name its binary too`,
    { file },
  );
}

function checkedPath(place: string | URL): string {
  const path = sourceName(place);
  try {
    Deno.statSync(path);
  } catch (error) {
    throw systemError(error, "read", path);
  }
  return path;
}

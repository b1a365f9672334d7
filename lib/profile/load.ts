import { wrongContent } from "../io/identify.ts";
import { type Input, openInput, type Source } from "../io/input.ts";
import { checkMappedOptions, CODECS, type OptionRules, PROGRESS_OPTIONS } from "../io/options.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { BUILT_IN_CODECS } from "./codecs.ts";
import type { Codec } from "./contract/codec.ts";
import { readInParts, readWithCodec } from "./contract/read.ts";
import type { Profile } from "./profile.ts";

/** Options for reading profiles. */
export interface LoadProfileOptions extends ProgressOptions {
  /** Formats of your own, tried before the built-in ones. */
  codecs?: readonly Codec[];
}

export const LOAD_OPTIONS: OptionRules<LoadProfileOptions> = { codecs: CODECS, ...PROGRESS_OPTIONS };

/**
 * Reads a profile of any format, which is told from its content. It may be gzipped.
 *
 * @example
 * ```ts
 * import { loadProfile } from "@hotlens/hotlens";
 *
 * const profile = await loadProfile("examples/demo/v1.fdata");
 * if (profile.kind === "branch") console.log(profile.branches().top(3));
 * ```
 */
export async function loadProfile(source: Source, options: LoadProfileOptions = {}): Promise<Profile> {
  checkMappedOptions("loadProfile", options, LOAD_OPTIONS);
  await using input = await openInput(source, options);
  return await readWithCodec(input, detectCodec(input, options));
}

/** Like `loadProfile`, but gives pieces that add up to the profile, each valid until the next is asked for. */
export async function* loadParts(source: Source, options: LoadProfileOptions): AsyncGenerator<Profile> {
  await using input = await openInput(source, options);
  yield* readInParts(input, detectCodec(input, options));
}

function detectCodec({ head, name }: Input, { codecs = [] }: LoadProfileOptions): Codec<Profile> {
  const codec = [...codecs, ...BUILT_IN_CODECS].find((codec) => codec.detect(head));
  if (!codec) throw wrongContent("a profile", head, name);
  return codec as Codec<Profile>;
}

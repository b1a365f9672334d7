import { HotlensError } from "../../io/error.ts";
import { allowUpdate, type Input } from "../../io/input.ts";
import { BaseProfile } from "./base_profile.ts";
import type { Codec } from "./codec.ts";

/** The formats that have a record to a line, and no mark at their end. */
const LINE_FORMATS = ["fdata", "yaml", "text"];

/** Reads an open input, and notes on the profile where it came from. */
export async function readWithCodec<Model extends BaseProfile>(input: Input, codec: Codec<Model>): Promise<Model> {
  const file = input.name;
  const warnings: string[] = [];
  const profile = codec.read(await input.bytes(), { file, warn: (message) => warnings.push(`${file}: ${message}`) });
  if (!(profile instanceof BaseProfile)) {
    throw new HotlensError(`the codec ${codec.name} must return a profile, such as BranchProfile.from({ samples })`, {
      file,
    });
  }
  allowUpdate(input, profile.kind);
  if (LINE_FORMATS.includes(codec.name)) warnings.push(...input.cutShortWarnings());
  return Object.assign(profile, { file, format: codec.name, warnings: [...warnings, ...profile.warnings] });
}

/** Reads an open input for merging: in pieces where its format allows, so that it is never in memory as a whole. */
export async function* readInParts<Model extends BaseProfile>(
  input: Input,
  codec: Codec<Model>,
): AsyncGenerator<Model> {
  if (!codec.readParts || input.path === undefined) return yield await readWithCodec(input, codec);
  const file = input.name;
  const warnings: string[] = [];
  for (const part of codec.readParts(input.path, { file, warn: (message) => warnings.push(`${file}: ${message}`) })) {
    yield Object.assign(part, { file, format: codec.name, warnings: [...warnings.splice(0), ...part.warnings] });
  }
  if (codec.kind) allowUpdate(input, codec.kind);
}

import { HotlensError } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import { BaseProfile } from "./base_profile.ts";
import type { Codec } from "./codec.ts";

/** Reads an open input, and notes on the profile where it came from. */
export async function readWithCodec<Model extends BaseProfile>(input: Input, codec: Codec<Model>): Promise<Model> {
  const file = input.name, warnings: string[] = [];
  const profile = codec.read(await input.bytes(), { file, warn: (message) => warnings.push(`${file}: ${message}`) });
  if (!(profile instanceof BaseProfile)) {
    throw new HotlensError(`the codec ${codec.name} must return a profile, such as BranchProfile.from({ samples })`, {
      file,
    });
  }
  return Object.assign(profile, { file, format: codec.name, warnings: [...warnings, ...profile.warnings] });
}

/** BOLT's profiles, and those of users' codecs, as observations of their binary. */
import type { Binary } from "../binary/binary.ts";
import { HotlensError } from "../io/error.ts";
import type { Input } from "../io/input.ts";
import type { Observation } from "../observation/observation.ts";
import { FDATA, streamFdata } from "../profile/branch/fdata.ts";
import type { BaseProfile } from "../profile/contract/base_profile.ts";
import type { Codec } from "../profile/contract/codec.ts";
import { readWithCodec } from "../profile/contract/read.ts";
import type { Profile } from "../profile/profile.ts";
import { observeBlocks } from "./block_offsets.ts";
import { observeFdata } from "./observe.ts";

export const EXPECTED_PROFILE = "a BOLT profile or a perf recording";

/** The codec for the start of a file. YAML's parser is slow to load, so it is tried only `withYaml`. */
export async function codecOf(head: Uint8Array, own: readonly Codec[], withYaml: boolean): Promise<Codec | undefined> {
  const detects = (codec: Codec) => codec.detect(head);
  return [own, FDATA].flat().find(detects) ??
    (withYaml ? [(await import("../profile/branch/yaml.ts")).BOLT_YAML].find(detects) : undefined);
}

/** The profile is parsed while its binary is still being read. */
export async function readProfile(binary: Promise<Binary>, input: Input, codec: Codec): Promise<Observation> {
  const profile = codec === FDATA ? await streamFdata(input) : await readWithCodec(input, codec) as Profile;
  return observeProfile(await binary, profile, input.name);
}

export function observeProfile(
  binary: Binary,
  profile: Profile,
  file: string = profile.file ?? "<profile>",
): Observation {
  if (profile.kind === "branch") return observeFdata(binary, profile, file);
  if (profile.kind === "block") return observeBlocks(binary, profile, file);
  const found = (profile as BaseProfile).description;
  throw new HotlensError(`expected ${EXPECTED_PROFILE}, found ${found}, which has no addresses`, { file });
}

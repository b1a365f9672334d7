import { FDATA } from "./branch/fdata.ts";
import { BOLT_YAML } from "./branch/yaml.ts";
import type { Codec } from "./contract/codec.ts";
import type { Profile } from "./profile.ts";

/** In the order of detection. Of those that write a kind of profile, the first is that kind's default. */
export const BUILT_IN_CODECS: readonly Codec<Profile>[] = [FDATA, BOLT_YAML];

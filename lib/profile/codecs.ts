import { FDATA } from "./branch/fdata.ts";
import { BOLT_YAML } from "./branch/yaml.ts";
import type { Codec } from "./contract/codec.ts";
import { INSTR_CODECS } from "./instr/codecs.ts";
import type { Profile } from "./profile.ts";
import { SAMPLE_CODECS } from "./sample/codecs.ts";

/** In the order of detection. Of those that write a kind of profile, the first is that kind's default. */
export const BUILT_IN_CODECS: readonly Codec<Profile>[] = [FDATA, BOLT_YAML, ...INSTR_CODECS, ...SAMPLE_CODECS];

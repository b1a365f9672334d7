import { HotlensError } from "../io/error.ts";
import { sourceName } from "../io/input.ts";
import { type Destination, writeOutput } from "../io/output.ts";
import { BUILT_IN_CODECS } from "./codecs.ts";
import type { Codec, WriteOptions } from "./contract/codec.ts";
import type { Profile } from "./profile.ts";

/** Options for `saveProfile`. */
export interface SaveProfileOptions extends WriteOptions {
  /** A codec's name. The default is the usual format for the kind of profile. */
  format?: string;
  /** Formats of your own. */
  codecs?: readonly Codec[];
}

/**
 * Writes a profile, whole or not at all. The warnings say what the format could not keep.
 *
 * @example
 * ```ts
 * import { loadProfile, saveProfile } from "@hotlens/hotlens";
 *
 * await saveProfile(await loadProfile("examples/demo/v1.fdata"), await Deno.makeTempFile(), { format: "fdata" });
 * ```
 */
export async function saveProfile(
  profile: Profile,
  destination: Destination,
  options: SaveProfileOptions = {},
): Promise<{ warnings: string[] }> {
  const file = destination === "-" ? "<stdout>" : sourceName(destination), warnings: string[] = [];
  const writes = (codec: Codec) => codec.write && (codec.kind ?? profile.kind) === profile.kind;
  const writers = [...options.codecs ?? [], ...BUILT_IN_CODECS].filter(writes);
  const codec = options.format ? writers.find(({ name }) => name === options.format) : BUILT_IN_CODECS.find(writes);
  if (!codec) {
    const formats = writers.map(({ name }) => name).join(", ");
    throw new HotlensError(`${profile.description} cannot be written as ${options.format}; choose from ${formats}`, {
      file,
    });
  }
  const warn = (message: string) => void warnings.push(`${file}: ${message}`);
  await writeOutput(destination, codec.write!(profile, { file, warn }, options));
  return { warnings };
}

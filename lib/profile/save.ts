import { HotlensError } from "../io/error.ts";
import { isSource } from "../io/input.ts";
import { checkOptions, CODECS, COUNT, FLAG, type OptionRules, TEXT, wholeFrom } from "../io/options.ts";
import type { Destination } from "../io/output.ts";
import { BUILT_IN_CODECS } from "./codecs.ts";
import { checkProfile } from "./contract/base_profile.ts";
import type { Codec, WriteOptions } from "./contract/codec.ts";
import { destinationName, extensionOf, FORMATS_OF_EXTENSION, writeWithCodec } from "./contract/write.ts";
import type { Profile } from "./profile.ts";

/** Options for `saveProfile`. */
export interface SaveProfileOptions extends WriteOptions {
  /** A codec's name. The default is the format that the file's extension names, or the usual one for the profile. */
  format?: string;
  /** Formats of your own. */
  codecs?: readonly Codec[];
}

const OPTIONS: OptionRules<SaveProfileOptions> = {
  format: TEXT,
  codecs: CODECS,
  compress: FLAG,
  compressSymbolList: FLAG,
  md5: FLAG,
  splitLayout: FLAG,
  vtables: FLAG,
  sizeLimit: COUNT,
  version: wholeFrom(0),
};

const KIND_OF_OPTION: Record<keyof WriteOptions, Profile["kind"]> = {
  compress: "sample",
  compressSymbolList: "sample",
  md5: "sample",
  splitLayout: "sample",
  vtables: "sample",
  sizeLimit: "sample",
  version: "instr",
};

/**
 * Writes a profile, whole or not at all. The warnings say what the format could not keep. Without `format`, an
 * extension that names a format chooses it, and one that the profile cannot be written in is an error. It may replace a
 * profile of its kind that was loaded, but no other input, such as a binary or a recording.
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
  checkProfile(profile);
  if (!isSource(destination)) throw new HotlensError(`expected a path or a URL to write to, found ${destination}`);
  if (typeof options !== "object") throw new HotlensError(`expected options, such as { format: "${options}" }`);
  const file = destinationName(destination);
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(`${file}: ${message}`);
  const codec = chooseCodec(profile, file, options);
  // A user's codec may take any option.
  if (!options.codecs?.includes(codec)) {
    checkOptions("saveProfile", options, OPTIONS);
    for (const [option, kind] of Object.entries(KIND_OF_OPTION)) {
      const isGiven = options[option as keyof WriteOptions];
      if (isGiven && kind !== profile.kind) warn(`the option ${option} does nothing for ${profile.description}`);
    }
  }
  return { warnings: [...warnings, ...await writeWithCodec(profile, destination, codec, options)] };
}

function chooseCodec(profile: Profile, file: string, { format, codecs = [] }: SaveProfileOptions): Codec {
  if (!Array.isArray(codecs)) throw new HotlensError("expected a list for `codecs`");
  const writes = (codec: Codec) => codec.write && (codec.kind ?? profile.kind) === profile.kind;
  const writers: Codec[] = [...codecs, ...BUILT_IN_CODECS].filter(writes);
  const extension = extensionOf(file);
  const usual = FORMATS_OF_EXTENSION.get(extension) ?? [BUILT_IN_CODECS.find(writes)!.name];
  const wanted = format ? [format] : [...codecs.some(({ name }) => name === extension) ? [extension] : [], ...usual];
  const [codec] = wanted.flatMap((name) => writers.filter((writer) => writer.name === name));
  if (codec) return codec;
  const formats = writers.map(({ name }) => name).join(", ");
  const reason = format
    ? `cannot be written as ${format}; choose from ${formats}`
    : `cannot be written as .${extension}; use another extension, or choose a \`format\` from ${formats}`;
  throw new HotlensError(`${profile.description} ${reason}`, { file });
}

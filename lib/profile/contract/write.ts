import { sourceName } from "../../io/input.ts";
import { type Destination, writeOutput } from "../../io/output.ts";
import type { BaseProfile } from "./base_profile.ts";
import type { Codec, WriteOptions } from "./codec.ts";

/** The formats that an extension stands for, the usual one first. Others, such as `.prof`, are used for anything. */
export const FORMATS_OF_EXTENSION: ReadonlyMap<string, readonly string[]> = new Map([
  ["afdo", ["extbinary", "binary", "text"]],
  ["profdata", ["indexed", "extbinary", "binary", "text"]],
  ["proftext", ["text"]],
  ["profraw", ["raw"]],
  ["fdata", ["fdata"]],
  ["yaml", ["yaml"]],
  ["yml", ["yaml"]],
  ["txt", ["text", "fdata", "yaml"]],
  ["json", ["json"]],
  ["csv", ["csv"]],
  ["gz", ["gzip"]],
]);

const NAMED_FORMATS = new Set([...FORMATS_OF_EXTENSION.values()].flat());

export function extensionOf(file: string): string {
  return /\.(\w+)$/.exec(file)?.[1].toLowerCase() ?? "";
}

export function destinationName(destination: Destination): string {
  return destination === "-" ? "<stdout>" : sourceName(destination);
}

/** Writes a profile, whole or not at all, and gives the warnings. */
export async function writeWithCodec<Model extends BaseProfile>(
  profile: Model,
  destination: Destination,
  codec: Codec<Model>,
  options: WriteOptions,
): Promise<string[]> {
  const file = destinationName(destination);
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(`${file}: ${message}`);
  // A user's own format may have any extension.
  if (NAMED_FORMATS.has(codec.name) && FORMATS_OF_EXTENSION.get(extensionOf(file))?.includes(codec.name) === false) {
    warn(`the format is ${codec.name}, though the name ends in .${extensionOf(file)}`);
  }
  const content = codec.writePieces?.(profile, { file, warn }, options) ??
    codec.write!(profile, { file, warn }, options);
  await writeOutput(destination, content, {
    updates: profile.kind,
  });
  return warnings;
}

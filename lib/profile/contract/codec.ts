import type { BaseProfile } from "./base_profile.ts";

/** What a codec is told while it reads or writes. */
export interface CodecContext {
  /** The file's name, for a `HotlensError`. */
  file: string;
  /** Reports something that the user should know, such as data that a format cannot keep. */
  warn(message: string): void;
}

/** Options for writing. A codec takes those that its format has. */
export interface WriteOptions {
  /** Compresses the sections of an ExtBinary sample profile. */
  compress?: boolean;
  /** The version of an indexed instrumentation profile, for an older compiler; by default the newest. */
  version?: number;
}

/** One file format of profiles. Loaders and `saveProfile` take a user's own in their `codecs` option. */
export interface Codec<Model extends BaseProfile = BaseProfile> {
  /** The `format` that selects it in `saveProfile`. Formats of different kinds of profile may share a name. */
  name: string;
  /** The kind of profile that `write` takes; any, if left out. */
  kind?: Model["kind"];
  /** Whether a file that starts with these bytes (all of it, or at least 64 KiB) has this format. */
  detect(head: Uint8Array): boolean;
  /** Reads a whole file, after gzip, UTF-16 and a byte-order mark have been undone. */
  read(bytes: Uint8Array, context: CodecContext): Model;
  /** Left out for a format that is only read. */
  write?(profile: Model, context: CodecContext, options: WriteOptions): Uint8Array;
}

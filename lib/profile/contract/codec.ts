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
  /** ExtBinary: compresses every section. */
  compress?: boolean;
  /** ExtBinary: whether the symbol list is compressed, whatever `compress` says. */
  compressSymbolList?: boolean;
  /** ExtBinary: writes the MD5 of each name in its place. The default is to do so if some name is known only by that. */
  md5?: boolean;
  /** ExtBinary and sample text: sets apart the functions without inlinees, which ThinLTO's second stage can skip. */
  splitLayout?: boolean;
  /** ExtBinary: `false` leaves out vtable counts, with which LLVM before 22 cannot read the file. */
  vtables?: boolean;
  /** Sample profiles: leaves out the coldest functions until the file has at most this many bytes. */
  sizeLimit?: number;
  /** The version of an indexed instrumentation profile. By default that of the files it came from, or the newest. */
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
  /**
   * For merging: reads a regular file as pieces that add up to the whole, each valid until the next is asked for.
   *
   * @internal
   */
  readParts?(path: string, context: CodecContext): Iterable<Model>;
  /** Left out for a format that is only read. */
  write?(profile: Model, context: CodecContext, options: WriteOptions): Uint8Array;
  /**
   * Like `write`, in pieces that are each valid until the next is asked for.
   *
   * @internal
   */
  writePieces?(profile: Model, context: CodecContext, options: WriteOptions): Iterable<Uint8Array>;
}

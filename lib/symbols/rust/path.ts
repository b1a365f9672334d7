/** A demangled Rust name, in the pieces that `::` joins. */
export interface RustPath {
  /** Each with its generic arguments, if they were asked for. */
  segments: string[];
  /** The generic arguments of the last segment. */
  genericArguments: string[];
  /** The `h` and 16 digits that end a legacy name. */
  hash?: string;
  /** What a compiler appended, such as `.llvm.123`, or nothing. */
  suffix: string;
}

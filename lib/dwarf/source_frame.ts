/** A function as it was written, wherever it was inlined. */
export interface SourceFunction {
  /** The mangled name. C functions have none, and GCC leaves it out for those that are local to a file. */
  readonly symbol: string | undefined;
  /** The name alone, as it stands in the source. */
  readonly name: string;
  /** For a function without a symbol, the namespaces, classes and functions around it: `ns::Parser::`. */
  readonly scope: string;
  /** The file in which it is defined; empty when unknown. */
  readonly file: string;
  /** The line of its name, counted from 1; 0 when unknown. */
  readonly line: number;
}

/** One level of the inline stack at an address. */
export interface SourceFrame {
  /** The path that the compiler saw, joined to its working folder; empty when unknown. */
  readonly file: string;
  /** Counted from 1. Compilers give 0 to code that belongs to no one line. */
  readonly line: number;
  /** In bytes, counted from 1; 0 when unknown. */
  readonly column: number;
  /** Tells apart the blocks of one line, as the compiler wrote it; mostly 0. */
  readonly discriminator: number;
  /** The function that the line is in. Assembly files and line tables alone name none. */
  readonly function: SourceFunction | undefined;
}

/** What the line tables record about a source file. */
export interface SourceFile {
  readonly path: string;
  /** The MD5 of its content in hex, which Clang records in DWARF 5 and GCC never does. */
  readonly md5: string | undefined;
  /** The compiler's working folder. */
  readonly buildFolder: string;
}

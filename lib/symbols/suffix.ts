/** What compilers add to a function's name, or number in it. No source language allows a dot in a name. */

/** Of a function that was made from another. Under control-flow integrity, `.cfi` is the body and `.cfi_jt` a stub. */
const CLONE = /\.(constprop|isra|part|specialized|clone|memprof|localalias|argprom|argelim|cfi_jt|cfi)(\.\d+)?/;
/** Of a local function that had to be told from its namesakes in other files. */
const UNIQUE = /\.(lto_priv|llvm|__uniq)\.\d+/;
const SUFFIXES = new RegExp(`(${CLONE.source}|${UNIQUE.source})+$`);
const FRAGMENT = /(\.(cold|warm|eh|__part)(\.\d+)?)+$/;

/** The name that a clone was made from: `f` for `f.constprop.0.isra.0`, and for `f` itself. */
export function withoutCloneSuffix(symbol: string): string {
  return symbol.replace(SUFFIXES, "");
}

/** Whether link-time optimisation renamed it, which also makes its source file unknown. */
export function hasLtoSuffix(symbol: string): boolean {
  return /\.(lto_priv|llvm)\.\d/.test(symbol);
}

/** What tells a local function from its namesakes, such as `.lto_priv.2`; else empty. */
export function uniqueSuffix(symbol: string): string {
  return UNIQUE.exec(symbol)?.[0] ?? "";
}

/** The function that a fragment was split from: `f.part.0` for `f.part.0.cold`. */
export function fragmentParent(symbol: string): string | undefined {
  const match = FRAGMENT.exec(symbol);
  return match && match.index > 0 ? symbol.slice(0, match.index) : undefined;
}

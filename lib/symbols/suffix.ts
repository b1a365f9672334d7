/** Suffixes that compilers add to a function's name. No source language allows a dot in one. */

const CLONE =
  /(\.(lto_priv|constprop|llvm|isra|part|__uniq|specialized|clone)\.\d+|\.(localalias|argprom|argelim|constprop|isra)(\.\d+)?)+$/;
const FRAGMENT = /(\.(cold|warm|eh|__part)(\.\d+)?)+$/;

/** The name that a clone was made from: `f` for `f.constprop.0.isra.0`, and for `f` itself. */
export function withoutCloneSuffix(symbol: string): string {
  return symbol.replace(CLONE, "");
}

/** Whether link-time optimisation renamed it, which also makes its source file unknown. */
export function hasLtoSuffix(symbol: string): boolean {
  return /\.(lto_priv|llvm)\.\d/.test(symbol);
}

/** The function that a fragment was split from: `f.part.0` for `f.part.0.cold`. */
export function fragmentParent(symbol: string): string | undefined {
  const match = FRAGMENT.exec(symbol);
  return match && match.index > 0 ? symbol.slice(0, match.index) : undefined;
}

import { parseRust } from "../symbols/demangle.ts";

/**
 * What is left of a Rust symbol without the hashes that depend on the compiler and on `-Cmetadata`; `undefined` for any
 * other symbol. The legacy mangling has no generic arguments, so there all instances of a function have one identity.
 */
export function rustIdentity(symbol: string): string | undefined {
  const path = parseRust(symbol, true);
  return path && path.segments.join("::") + path.suffix.replace(/\.llvm\.\d+/, "");
}

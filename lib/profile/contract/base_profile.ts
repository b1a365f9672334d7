import { HotlensError } from "../../io/error.ts";

/** What every kind of profile has. The loaders fill it in. */
export abstract class BaseProfile {
  /** Tells the kinds apart. */
  abstract readonly kind: string;
  /** The kind in words, for messages: "an LLVM sample profile". */
  abstract readonly description: string;
  /** The file that it was read from, if any. */
  readonly file: string | undefined = undefined;
  /** The name of the codec that read it, if any. */
  readonly format: string | undefined = undefined;
  /** What reading or making it had to say. */
  readonly warnings: readonly string[] = [];
}

/** In a script, a path or a promise is easily passed in place of the profile. */
export function checkProfile(profile: BaseProfile): void {
  if (!(profile instanceof BaseProfile)) {
    throw new HotlensError("expected a profile, as from `await loadProfile(file)`");
  }
}

import { byCallGraph } from "./by_call_graph.ts";
import { byHash } from "./by_hash.ts";
import { byName } from "./by_name.ts";
import { bySignature } from "./by_signature.ts";
import { bySimilarity } from "./by_similarity.ts";
import { bySuffix } from "./by_suffix.ts";
import type { Matcher } from "./matching.ts";

/**
 * The matchers that a diff uses unless told otherwise, surest first.
 *
 * @example
 * ```ts
 * import { defaultMatchers } from "@hotlens/hotlens";
 *
 * console.log(defaultMatchers().map((matcher) => matcher.name));
 * ```
 */
export function defaultMatchers(): Matcher[] {
  return [byName(), byHash(), bySuffix(), bySignature(), byCallGraph(), bySimilarity(), byCallGraph()];
}

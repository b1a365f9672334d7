import type { BinaryFunction } from "../../binary/binary_function.ts";
import { otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { affordable, wantedIn } from "./budget.ts";
import { neighbourCandidates } from "./by_call_graph.ts";
import { codeTokens } from "./code_tokens.ts";
import { Likeness } from "./likeness.ts";
import type { Match, Matcher, Matching } from "./matching.ts";
import { type Bar, type Candidate, scoreToBeat, selectPairs } from "./select_pairs.ts";
import { best } from "./shortlist.ts";

const BAR: Omit<Bar, "score"> = { code: 0.4, margin: 0.12 };
/** How many of a function's rarest tokens it is looked up by. */
const PROBES = 24;
/** A token that more functions than this have finds none of them. */
const MAX_POSTINGS = 100;
const SHORTLIST = 5;
const FILTER_MASK = (1 << 18) - 1;

/**
 * Matches functions whose code is similar: strings, constants, field offsets, runs of operations and callees. An index
 * of rare features finds the candidates, and one must clearly beat the others.
 *
 * @example
 * ```ts
 * import { bySimilarity, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after, { matchers: [bySimilarity()] }).function("run_vm").status);
 * ```
 */
export function bySimilarity(): Matcher {
  return {
    name: "similarity",
    match(before, after, matched): Iterable<Match> {
      const lists = { before, after };
      const candidates = SIDES.flatMap((side) => {
        const wanted = lists[side].filter(wantedIn(side, matched)).filter((fn) => !fn.isPlt);
        if (wanted.length === 0) return [];
        // A rival from the call graph must have its say, even if the index misses it.
        return [
          ...lookUp(wanted, side, affordable(lists[otherSide(side)], otherSide(side), matched), matched),
          ...neighbourCandidates(wanted, side, matched),
        ];
      });
      return selectPairs(candidates, { ...BAR, score: scoreToBeat(before.length + after.length) }, matched);
    },
  };
}

/** Indexes the tokens that are asked for, so that the many cold functions cost one pass and no memory. */
function lookUp(
  wanted: readonly BinaryFunction[],
  side: SideName,
  others: readonly BinaryFunction[],
  matched: Matching,
): Candidate[] {
  const likeness = Likeness.of(matched);
  const postings = new Map<number, number[]>();
  const isAsked = new Uint8Array(FILTER_MASK + 1);
  const probes = wanted.map((fn) =>
    best(new Set(likeness.fingerprint(fn, side).tokens), PROBES, (token) => likeness.weights.of(token))
  );
  for (const token of probes.flat()) {
    postings.set(token, []);
    isAsked[token & FILTER_MASK] = 1;
  }
  others.forEach((other, index) => {
    const tokens = codeTokens(other);
    for (let n = 0; n < tokens.length; n++) {
      const list = isAsked[tokens[n] & FILTER_MASK] ? postings.get(tokens[n]) : undefined;
      if (list && list.length <= MAX_POSTINGS && list.at(-1) !== index) list.push(index);
    }
  });
  const sizes = others.map(({ size }) => size);
  const votes = new Float64Array(others.length);
  return wanted.flatMap((fn, i) => {
    const voted: number[] = [];
    const { size } = fn;
    for (const token of probes[i]) {
      const list = postings.get(token)!;
      for (const other of list.length > MAX_POSTINGS ? [] : list) {
        if (votes[other] === 0) voted.push(other);
        votes[other] += likeness.weights.of(token);
      }
    }
    const found = best(
      voted,
      SHORTLIST,
      (other) => votes[other] * Math.sqrt(Math.min(size / sizes[other], sizes[other] / size)),
    );
    for (const other of voted) votes[other] = 0;
    return found.map((other): Candidate => side === "before" ? [fn, others[other]] : [others[other], fn]);
  });
}

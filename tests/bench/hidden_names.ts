/** Scores the matchers that need no names, with the names as the truth. */
import { costsOf } from "../../lib/api/run.ts";
import { isWanted } from "../../lib/match/functions/budget.ts";
import { matchFunctions } from "../../lib/match/functions/matching.ts";
import { withoutCloneSuffix } from "../../lib/symbols/suffix.ts";
import { byCallGraph, byHash, byName, bySimilarity, type Matcher, nameParts, type Run } from "../../mod.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { buildOf } from "../support/core.ts";

/** These need no function's name. They do see the names of imports, which stripping leaves too. */
const nameless = () => [byHash(), byCallGraph(), bySimilarity(), byCallGraph()];

/** The matchers tell instances of a template apart by the bytes of their names. The strings stay, for the verdicts. */
function hideNames({ binary: { symbols: { names } } }: Run) {
  for (let id = 0; id < names.size; id++) names.name(id);
  names.pool.fill(0);
}

/** The runs are of no use afterwards. */
export function scoreHiddenNames(before: Run, after: Run) {
  const truth = matchFunctions(buildOf(before), buildOf(after), [byName()]);
  const executed = costsOf(after).hot.map((run) => run.function).filter((fn) => !fn.isPlt);
  const partnered = executed.filter((fn) => truth.after.partners(fn).length > 0);
  const cost = (functions: typeof executed) => functions.reduce((sum, fn) => sum + costsOf(after).cost(fn), 0);
  [before, after].forEach(hideNames);
  const found = matchFunctions(buildOf(before), buildOf(after), nameless());
  // Where neither function has a namesake, the names cannot judge: it may be a real rename. Those are counted apart.
  const verdicts = Object.groupBy(executed.filter((fn) => found.after.partners(fn).length > 0), (fn) => {
    const [partner] = found.after.partners(fn);
    if (
      truth.after.partners(fn).includes(partner) || withoutCloneSuffix(fn.symbol) === withoutCloneSuffix(partner.symbol)
    ) return "right";
    return truth.after.partners(fn).length + truth.before.partners(partner).length > 0 ? "wrong" : "unjudged";
  });
  const { right = [], wrong = [], unjudged = [] } = verdicts;

  const random = seededRandom(1);
  const orphans = partnered.filter(() => random(10) === 0);
  const withheld = orphans.flatMap((fn) => truth.after.partners(fn));
  const withhold: Matcher = {
    name: "withheld",
    match: () => withheld.map((fn) => ({ before: [fn], after: [], absorb: true })),
  };
  const without = matchFunctions(buildOf(before), buildOf(after), [withhold, ...nameless()]);
  const matchedShare = (functions: typeof executed) =>
    functions.filter((fn) => without.after.partners(fn).length > 0).length / functions.length;
  const bareName = ({ symbol }: { symbol: string }) => nameParts(symbol).name;
  return {
    right: right.length,
    wrong: wrong.length,
    unjudged: unjudged.length,
    /** Of those, the ones that keep their name but for scope, template arguments and parameters. */
    unjudgedNamesakes: unjudged.filter((fn) => bareName(fn) === bareName(found.after.partners(fn)[0])).length,
    coverage: cost(right.filter((fn) => truth.after.partners(fn).length > 0)) / cost(partnered),
    orphansMatched: matchedShare(orphans),
    /** Functions of negligible cost are not searched for, which flatters the figure above. */
    searchedOrphansMatched: matchedShare(orphans.filter((fn) => isWanted(fn, "after", without))),
  };
}

/** Scores suspects against the cost that nothing has been blamed for yet. */
import type { BySide } from "../../stats/sides.ts";
import { isCheck } from "./effect.ts";
import { isOnEditedLines, type Suspect } from "./suspects.ts";
import { costsOf, deviance, type Trail } from "./trails.ts";

/** How well a suspect accounts for that cost. */
export interface SuspectFit {
  suspect: Suspect;
  change: number;
  score: number;
}

/** What some trails come to. */
export interface Sums extends BySide<number> {
  /** The change in those whose owner is beyond noise by itself. */
  clear: number;
}

/** The cost that is left, and how to read it. */
export interface Unblamed {
  /** The factor by which the machine alone changed a cost. */
  drift: number;
  /** A smaller change is not blamed. */
  floor: number;
  isSampled: boolean;
  /** Leaves out the trails that are taken. */
  sum(trails: readonly Trail[]): Sums;
  /** Whether its function is blamed already, for a change of this sign. */
  isKnown(suspect: Suspect, change: number): boolean;
}

// The following were tuned on the culprit benchmark.
/** One cause is likelier than two, so a function that is already blamed scores this many times as much. */
const KNOWN = 2.5;
/** In sampled runs, the other lines of a function may fall by this share without having given their cost to an edit. */
const SLACK = 0.15;

export function fitSuspects(suspects: readonly Suspect[], unblamed: Unblamed): SuspectFit[] {
  // Many suspects share their trails.
  const sums = new Map<readonly Trail[], Sums>();
  const remembering = {
    ...unblamed,
    sum: (trails: readonly Trail[]) => sums.getOrInsertComputed(trails, unblamed.sum),
  };
  const fits = suspects.map((suspect) => fitOf(suspect, remembering));
  weigh(fits, unblamed);
  return fits;
}

/** Corrects the scores of the indirect suspects by what the nearer ones show. */
function weigh(fits: readonly SuspectFit[], { floor, isKnown }: Unblamed): void {
  const shown = fits.filter(({ suspect }) => !suspect.isInferred);
  const inFunction = new Map(
    shown.filter(({ suspect }) => suspect.link === "function").map((fit) => [fit.suspect.edit, fit]),
  );
  const onLines = shown.filter(({ suspect }) => isOnEditedLines(suspect));
  const savings = new Map(
    onLines.map((
      { suspect, change },
    ) => [suspect.edit, -change / costsOf(suspect.trails).before > 1 / 3 ? -change : 0]),
  );
  for (const fit of fits) {
    const { edit, link } = fit.suspect;
    const own = inFunction.get(edit);
    const share = (own?.change ?? 0) / fit.change;
    // An edit that does less than before may have left the work to others, as a shorter hash does.
    const saved = savings.get(edit) ?? 0;
    if (link !== "line" && fit.change > 0 && saved > floor / 4) fit.score *= KNOWN;
    const isNearer = (near: SuspectFit) => near.change / fit.change > 1 / 4 && near.score > fit.score / 4;
    if (link === "data" && (share > 1 / 2 || onLines.some(isNearer))) {
      fit.score = 0;
    } else if ((link === "feeds" || link === "data") && share > 0 && share < 1 / 2 && !isCheck(edit.effect)) {
      // An edit is likelier to have moved other code if its own function moved the same way.
      const isClear = link === "data" && Math.abs(own!.change) > floor && !isKnown(fit.suspect, fit.change);
      fit.score += isClear ? fit.score * (KNOWN - 1) : Math.min(own!.score, fit.score);
    }
  }
}

function fitOf(suspect: Suspect, { drift, floor, isSampled, sum, isKnown }: Unblamed): SuspectFit {
  const sums = sum(suspect.trails);
  const bounds = suspect.bounds && sum(suspect.bounds);
  const beyond = ({ before, after, clear }: Sums) => {
    const change = after - before * drift;
    return Math.abs(clear) > floor && Math.abs(clear) > change * Math.sign(clear) ? clear : change;
  };
  let change = beyond(sums);
  const known = isKnown(suspect, change);
  // What the edit made is destroyed on another line, which had no such cost to lose.
  if (bounds && change !== 0 && !(known && sums.before < sums.after * SLACK)) {
    const slack = isSampled ? (bounds.before - sums.before) * SLACK : 0;
    change *= Math.max(0, Math.min(1, beyond(bounds) / change + slack / Math.abs(change)));
  }
  const high = Math.max(sums.after, sums.before * drift);
  const low = Math.max(0, high - Math.abs(change));
  return { suspect, change, score: deviance(low, high) * suspect.weight * (known ? KNOWN : 1) };
}

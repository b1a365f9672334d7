/** Gives the change in cost to the edits that account for it best. */
import type { Comparison } from "../../diff/comparison.ts";
import { type Noise, noiseOf } from "../../diff/noise.ts";
import type { Uncertainty } from "../../diff/rows.ts";
import type { FunctionGroup } from "../../match/run_matching.ts";
import { mayBeAlignment } from "./alignment.ts";
import type { ChangedCode } from "./changed_code.ts";
import type { Definition } from "./definitions.ts";
import { causeOf, type SourceEdit } from "./edits.ts";
import { isEvenChange, paceOf } from "./even_change.ts";
import { CERTAIN } from "./line_change.ts";
import { MovedCost } from "./moved_cost.ts";
import { fitSuspects, type Sums, type SuspectFit } from "./suspect_fit.ts";
import { isOnEditedLines, isPlausible, type Suspect, Suspects } from "./suspects.ts";
import { changeOf, costsOf, type Trail, type TrailNode, Trails } from "./trails.ts";

/** An edit, with all the cost that it is held to have changed. No trail is in two of these. */
export interface Blame {
  suspect: Suspect;
  readonly trails: Trail[];
  /** Of its change. */
  readonly sign: number;
  /** Whether an edit of another function fits nearly as well. */
  readonly hasRival: boolean;
  readonly uncertainty?: Uncertainty;
}

const MAX_ROUNDS = 16;
// The following were tuned on the culprit benchmark.
/** More cost in a function that is already blamed joins its finding from this share of it, noise or not. */
const MIN_ADDITION = 0.1;
/** A sampled change that is smaller than this share of the total may come from where the code lies in memory. */
const MIN_SAMPLED = 0.02;
/** A suspect of less weight needs twice that. */
const FAR_FETCHED = 0.4;
/** An edit is held to act through data only for this share of the total's change. */
const MIN_DISTANT = 0.5;
/** And only while all that is blamed stays below this multiple of it. */
const MAX_DISTANT = 2;
/** The total's change must be beyond noise, or above this share of the total. */
const MAX_CHANCE = 0.2;
/** The suspects overlap, so they count as this many rows that are looked at together. */
const TRIALS = 4;
/** In an even change, the share of it that is most, and the pace from which a cost stands out. */
const MOST = 0.75;
const OUTPACING = 2;
/** A rival has this share of the best score. */
const RIVAL = 0.7;
/** The machine's speed is taken to differ between the sides by no more than this factor. */
const MAX_DRIFT = 1.25;

/** The likeliest first. Changes of `least` or less are left alone. */
export function assignBlame(comparison: Comparison, code: ChangedCode, least: number): Blame[] {
  const edits = worthTrying(code);
  if (edits.length === 0) return [];
  const trails = new Trails(comparison, code);
  const finder = new Suspects(comparison, code, trails);
  const suspects = [...Map.groupBy(edits, ({ definition }) => definition)].flatMap(([definition, own]) =>
    finder.of(definition, own)
  ).filter(({ link, isInferred }) => !code.isRecompiled || (link === "line" && !isInferred));
  const assignment = new Assignment(comparison, trails, least, code);
  for (let round = 0; round < MAX_ROUNDS && assignment.blameNext(suspects); round++);
  return assignment.finish();
}

/**
 * Where most functions differ, only lines can tell an edit from the rest. And in a file that has lines for the user's
 * functions, one without is the compiler's or a library's.
 */
function worthTrying({ edits, isWide }: ChangedCode): SourceEdit[] {
  const binaryOf = ({ hosts: [host] }: Definition) => host.binary;
  const described = new Set(edits.map(({ definition }) => definition).filter(({ hasLines }) => hasLines).map(binaryOf));
  return edits.filter(({ certainty, definition }) =>
    definition.hasLines ? !isWide || certainty >= CERTAIN : !isWide && !described.has(binaryOf(definition))
  );
}

class Assignment {
  readonly #comparison: Comparison;
  readonly #trails: Trails;
  readonly #noise: Noise | undefined;
  readonly #drift: number;
  readonly #isEven: boolean;
  readonly #least: number;
  readonly #floor: number;
  readonly #movedCost: MovedCost;
  /** The change in the total; NaN where that may be noise. */
  readonly #total: number;
  /** The functions whose own cost changed beyond noise. */
  readonly #clear: Set<TrailNode>;
  readonly #realigned = new Map<FunctionGroup, boolean>();
  readonly #taken = new Set<Trail>();
  readonly #blames: Blame[] = [];
  /** The change in the trails that are taken. */
  #blamed = 0;

  constructor(comparison: Comparison, trails: Trails, least: number, code: ChangedCode) {
    const noise = this.#noise = noiseOf(comparison);
    this.#comparison = comparison;
    this.#trails = trails;
    this.#drift = Math.min(MAX_DRIFT, Math.max(1 / MAX_DRIFT, noise?.drift ?? 1));
    this.#isEven = isEvenChange(comparison);
    this.#least = least;
    this.#movedCost = new MovedCost(comparison, code, trails);
    this.#floor = Math.max(least, noise ? comparison.before.total * MIN_SAMPLED : 0);
    const total = changeOf(trails.all);
    const isUnsure = noise?.ofTotal().noise && Math.abs(total) < comparison.before.total * MAX_CHANCE;
    this.#total = isUnsure || Math.abs(total) <= this.#floor ? NaN : total;
    const large = noise
      ? [...Map.groupBy(trails.all, ({ owner }) => owner)].filter(([, own]) =>
        Math.abs(changeOf(own)) > this.#floor / 4
      )
      : [];
    this.#clear = new Set(
      large.filter(([, own]) => !this.#uncertainty(own, large.length)?.noise).map(([node]) => node),
    );
  }

  /** Whether any suspect accounts for a change that is left. */
  blameNext(suspects: readonly Suspect[]): boolean {
    const fits = fitSuspects(suspects, {
      drift: this.#drift,
      floor: this.#floor,
      isSampled: this.#noise !== undefined,
      sum: (trails) => this.#sum(trails),
      isKnown: (suspect, change) => this.#known(suspect, change) !== undefined,
    });
    const ranked = fits.filter(({ change, score }) => Math.abs(change) > this.#least && score > 0).sort((a, b) =>
      b.score - a.score
    );
    for (const fit of ranked) {
      const trails = this.#claim(fit);
      if (!trails) continue;
      // A likelier suspect may have failed only because the rest of its cost is noisy.
      const claimed = new Set(trails);
      const likelier = isOnEditedLines(fit.suspect)
        ? undefined
        : ranked.find((other) =>
          other.score > fit.score && other.change * fit.change > 0 && this.#isEligible(other) &&
          changeOf(other.suspect.trails.filter((trail) => claimed.has(trail))) / changeOf(trails) > 1 / 2 &&
          !this.#movedCost.isMostOf(other.suspect, other.suspect.bounds ?? other.suspect.trails, other.change)
        );
      this.#blame(likelier ?? fit, trails, ranked);
      return true;
    }
    return false;
  }

  finish(): Blame[] {
    const blames = Array.from(
      Map.groupBy(this.#blames, ({ suspect }) => suspect.edit).values(),
      (own) => this.#net(own),
    );
    return blames.flatMap((blame) => {
      const trails = this.#movedCost.netted(blame.trails, this.#taken);
      return changeOf(trails) * blame.sign > 0 ? { ...blame, trails, uncertainty: this.#uncertainty(trails) } : [];
    });
  }

  /** An edit has one finding. What it saved comes off what it cost, or the reverse, unless that leaves only noise. */
  #net(blames: readonly Blame[]): Blame {
    const [larger] = blames.toSorted((a, b) => Math.abs(changeOf(b.trails)) - Math.abs(changeOf(a.trails)));
    const trails = blames.flatMap((blame) => blame.trails);
    return this.#uncertainty(trails)?.noise || Math.abs(changeOf(trails)) <= this.#floor
      ? larger
      : { ...larger, trails };
  }

  #isEligible({ suspect, change }: SuspectFit): boolean {
    const least = this.#known(suspect, change) ? MIN_ADDITION : MIN_DISTANT;
    // Where the total moved, a line that may not be edited at all is a poor reason for a small part of that.
    const isMinor = suspect.edit.certainty < CERTAIN && Math.abs(change / this.#total) < least / 2;
    return isPlausible(suspect, change) && !isMinor && !this.#isSweptAlong(suspect) &&
      (suspect.link !== "data" ||
        (change / this.#total > least && (this.#blamed + change) / this.#total < MAX_DISTANT));
  }

  /** Where everything changed alike, an edit must stand out, or else be in control of most of the program. */
  #isSweptAlong({ trails, link, isUnrelated, edit }: Suspect): boolean {
    if (!this.#isEven) return false;
    const isAbove = link === "line" ||
      (link === "function" && !isUnrelated && edit.lines.before.length > 0 && edit.effect !== "none");
    return !(isAbove && changeOf(trails) / this.#total > MOST) &&
      !(paceOf(costsOf(trails), this.#comparison) > OUTPACING);
  }

  /** The trails that a suspect is given, if their change is beyond noise. */
  #claim(fit: SuspectFit): Trail[] | undefined {
    const { suspect, change } = fit;
    const known = this.#known(suspect, change);
    const isAddition = known && change / changeOf(known.trails) > MIN_ADDITION;
    const floor = isAddition ? this.#least : this.#floor * (this.#noise && suspect.weight < FAR_FETCHED ? 2 : 1);
    if (Math.abs(change) <= floor || !this.#isEligible(fit)) return undefined;
    // An edit that only lies near some code is a poorer reason for a moderate gain there than where the code lies.
    const claimable = (trails: readonly Trail[]) =>
      this.#free(trails).filter(({ leaf }) => change > 0 || isOnEditedLines(suspect) || !this.#mayBeAlignment(leaf));
    const own = claimable(suspect.trails);
    // Where much of the lines' cost only came from other lines of the function, it is the function that changed.
    const net = suspect.bounds ? change / changeOf(own) : 1;
    const all = net < 3 / 4 ? claimable(suspect.bounds!) : own;
    if (this.#movedCost.isMostOf(suspect, all, change)) return undefined;
    const isReal = (trails: Trail[]) =>
      changeOf(trails) / change > 0 && Math.abs(changeOf(trails)) > floor &&
      !this.#isNoise(suspect, trails) && !this.#movedCost.isMostOf(suspect, trails);
    if (isReal(all)) return all;
    if (all !== own && net > 1 / 2 && isReal(own)) return own;
    const clear = all.filter(({ owner }) => this.#clear.has(owner));
    if (isReal(clear)) return clear;
    return isAddition && suspect.link === "line" && !this.#uncertainty([...known.trails, ...all])?.noise
      ? all
      : undefined;
  }

  #blame({ suspect, change, score }: SuspectFit, trails: Trail[], ranked: readonly SuspectFit[]): void {
    for (const trail of trails) this.#taken.add(trail);
    this.#blamed += changeOf(trails);
    const { edit } = suspect;
    const known = this.#known(suspect, change);
    if (known) {
      const other = known.suspect.edit;
      const isSecondCause = [suspect, known.suspect].every(({ link, edit }) =>
        link === "line" && edit.certainty >= CERTAIN && causeOf(edit) === edit.definition
      ) && edit !== other;
      if (!isSecondCause) {
        if (suspect.link === "line" && other.certainty < CERTAIN && edit.certainty > other.certainty) {
          known.suspect = suspect;
        }
        known.trails.push(...trails);
        return;
      }
    }
    const claimed = new Set(trails);
    const hasRival = ranked.some((other) =>
      other.score > score * RIVAL && causeOf(other.suspect.edit) !== causeOf(edit) &&
      changeOf(other.suspect.trails.filter((trail) => claimed.has(trail))) / change > 1 / 2
    );
    this.#blames.push({ suspect, trails, sign: Math.sign(change), hasRival });
  }

  /** The blame that its function has already, for a change of the same sign. */
  #known({ edit }: Suspect, change: number): Blame | undefined {
    const own = this.#blames.filter(({ suspect, sign }) =>
      causeOf(suspect.edit) === causeOf(edit) && sign === Math.sign(change)
    );
    return own.find(({ suspect }) => suspect.edit === edit) ?? own.at(0);
  }

  /** Whether what they did not take over from other trails may be noise. */
  #isNoise(suspect: Suspect, trails: readonly Trail[]): boolean {
    const { interval: [low, high] = [NaN, NaN], noise } = this.#uncertainty(trails) ?? {};
    if (noise) return true;
    const moved = this.#movedCost.within(suspect, trails);
    return low <= moved && moved <= high;
  }

  #mayBeAlignment(group: FunctionGroup): boolean {
    return this.#realigned.getOrInsertComputed(group, () => mayBeAlignment(this.#comparison, group));
  }

  #sum(all: readonly Trail[]): Sums {
    const free = this.#free(all);
    return { ...costsOf(free), clear: changeOf(free.filter(({ owner }) => this.#clear.has(owner))) };
  }

  #free(all: readonly Trail[]): Trail[] {
    return all.filter((trail) => !this.#taken.has(trail));
  }

  #uncertainty(trails: readonly Trail[], trials = TRIALS): Uncertainty | undefined {
    if (!this.#noise) return undefined;
    const costs = this.#trails.series(trails);
    const sampleCost = this.#noise.sampleCostOf([...new Set(trails.map(({ leaf }) => leaf))]);
    return this.#noise.ofRow(changeOf(trails), trials, { costs, sampleCost });
  }
}

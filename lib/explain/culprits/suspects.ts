/** The ways in which each edit could have changed the cost, each with the cost that it would then account for. */
import type { Comparison } from "../../diff/comparison.ts";
import { best } from "../../match/functions/shortlist.ts";
import type { CodeGroup } from "../../match/run_matching.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";
import { isDestructor } from "./callee_names.ts";
import type { ChangedCode } from "./changed_code.ts";
import { type CallTarget, callTarget, Definition, targetsIn } from "./definitions.ts";
import { DistantEffects } from "./distant.ts";
import type { SourceEdit } from "./edits.ts";
import { costliestLines, mayInfluence } from "./influence.ts";
import { type Effect, isCheck } from "./effect.ts";
import { CERTAIN } from "./line_change.ts";
import { basisOf } from "./paths.ts";
import { Reach } from "./reach.ts";
import { changeOf, costsOf, nodeOf, type Trail, type TrailNode, type Trails } from "./trails.ts";

/**
 * - `line`: the cost is on the edited lines, or in what they call.
 * - `function`: it is elsewhere in the edited function, or in what that calls.
 * - `feeds`: it is in code that uses the edited function.
 * - `data`: it is in other code, which the edit can reach only through data.
 */
export type CostLink = "line" | "function" | "feeds" | "data";

export interface Suspect {
  readonly edit: SourceEdit;
  readonly link: CostLink;
  readonly trails: readonly Trail[];
  /** Those of its function. What only moved between that function's lines is no change. */
  readonly bounds?: readonly Trail[];
  /** Whether some of the trails are linked to it by the code alone, with no stack or count to show it. */
  readonly isInferred: boolean;
  /** Whether the costly lines of its function have nothing to do with the edited ones. */
  readonly isUnrelated?: boolean;
  /** How likely an edit is to act in this way, from 0 to 1. */
  readonly weight: number;
}

/** Tuned on the culprit benchmark. */
const WEIGHT = {
  /** Of the same lines' cost where they only call what they called before. */
  oldCalls: 0.7,
  oldLibraryCalls: 0.85,
  /** For the rest of the function, then for its callers, then for theirs, and so on. */
  indirect: [0.8, 0.6, 0.45, 0.3],
  /** What is taken off where all of the program lies under the functions, so that any change would fit. */
  wholeProgram: 0.7,
  /** For the rest of the function, where its costly lines have nothing to do with the edited ones. */
  unrelated: 0.4,
  /** A value or a type that has a name of its own is likelier to matter than one that is written where it is used. */
  setting: 1.5,
  /** What a call did may be missed further on, as with a `reserve`. */
  droppedCall: 1.5,
  gainedCalls: 0.9,
  anyCalls: 0.45,
  /** Of new calls on lines that have no sample. */
  unseen: 0.6,
  /** Of an edit in a function that has no sample, and may never have run. */
  idle: 0.7,
  /** Code that was rewritten with the same numbers mostly leaves the data as they were. */
  dataOfRewrite: 0.5,
  /** Of a link through data, and of any indirect link from a check or from a line that may not be edited at all. */
  lastResort: 0.35,
};

/** How likely an edit is to act beyond its own lines. A check that was put in seldom does. */
const REACH: Record<Effect, number> = {
  number: 1,
  rewrite: 0.8,
  statement: 0.7,
  call: 0.7,
  condition: 0.17,
  none: 0.17,
  output: 0.13,
  exit: 0.13,
  failure: 0.12,
};

/** An edit is not held to act beyond its lines with less weight than this. */
const MIN_WEIGHT = 0.06;
/** Nor through data, unless it is sure to be an edit that can. */
const MIN_FOR_DATA = 0.2;
/** Nor on what its lines called before. */
const MIN_FOR_OLD_CALLS = 0.26;
/** A chain of frame pointers is taken to skip no more than this many functions. */
const MAX_SKIPPED = 3;
/** Code only moved with its surroundings if they are this share of its size, and moved by the second share as much. */
const MIN_CARRIER = 0.5;
const CARRIED = 0.7;
/** In one function. */
const MAX_EDITS = 100;

export class Suspects {
  readonly #comparison: Comparison;
  readonly #code: ChangedCode;
  readonly #trails: Trails;
  readonly #reach: Reach;
  readonly #distant: DistantEffects;
  #callers: Map<CodeGroup, Set<TrailNode>> | undefined;

  constructor(comparison: Comparison, code: ChangedCode, trails: Trails) {
    this.#comparison = comparison;
    this.#code = code;
    this.#trails = trails;
    this.#reach = new Reach(comparison, trails);
    this.#distant = new DistantEffects(comparison, code, trails);
  }

  /** For the edits of one function. */
  of(definition: Definition, edits: readonly SourceEdit[]): Suspect[] {
    const whole = this.#trails.through(definition);
    const levels = [new Set<TrailNode>([definition])];
    while (levels.length <= WEIGHT.indirect.length) {
      const nodes = levels.at(-1)!;
      levels.push(nodes.union(new Set(nodes.values().flatMap((node) => this.#callersOf(node)))));
    }
    const under = levels.map((nodes) => distinct([...nodes].flatMap((node) => this.#trails.through(node))));
    const indirect = WEIGHT.indirect.flatMap((usual, depth): Omit<Suspect, "edit">[] => {
      const link = depth === 0 ? "function" : "feeds";
      const trails = under[depth];
      if (isCarried(trails, under[depth + 1])) return [];
      const share = costsOf(trails).before / this.#comparison.before.total || 0;
      const weight = usual * (1 - WEIGHT.wholeProgram * share);
      const isGuessed = depth <= 1 && basisOf(this.#comparison) === "code";
      const reached = isGuessed
        ? this.#reach.of((side) => [...levels[depth]].flatMap((node) => targetsOf(side, node)))
        : [];
      return [
        { link, trails, weight, isInferred: false },
        ...reached.map((
          own,
        ) => ({
          link,
          trails: distinct([...trails, ...own.trails]),
          weight: weight * WEIGHT.anyCalls * own.weight,
          isInferred: true,
        } as const)),
      ];
    });
    const distantOf = this.#distant.from(definition, new Set(under.at(-1)));
    const costliest = costliestLines(definition, this.#trails);
    return this.#likeliest(edits).flatMap((edit) => {
      const lines = this.#onLinesOf(edit);
      // Exact counts show that the edited code never ran.
      if (lines.length === 0 && !this.#comparison.after.metric.sampled && edit.certainty < 1 && whole.length === 0) {
        return [];
      }
      // A doubtful edit has only its place to speak for it, so the doubt counts twice for cost that is elsewhere.
      const factor = edit.certainty ** 2 * REACH[edit.effect] * (hasDroppedCall(edit) ? WEIGHT.droppedCall : 1);
      const isUnrelated = !mayInfluence(edit, costliest, this.#comparison.after.source);
      const isFirm = edit.certainty >= CERTAIN && !isCheck(edit.effect) && edit.effect !== "none";
      const distant = factor < MIN_FOR_DATA || !definition.hasLines ? [] : distantOf(edit);
      return [
        ...distant.map(({ trails, weight }): Suspect => ({
          edit,
          link: "data",
          trails,
          weight: weight * factor * WEIGHT.lastResort * (whole.length > 0 ? 1 : WEIGHT.idle) *
            (edit.effect === "rewrite" ? WEIGHT.dataOfRewrite : 1),
          isInferred: false,
        })),
        ...this.#direct(edit, lines, whole, levels[MAX_SKIPPED]),
        ...indirect.map((own) => ({ ...own, edit, weight: own.weight * factor }))
          .filter(({ weight, isInferred }) => weight >= MIN_WEIGHT * (isInferred ? WEIGHT.anyCalls / 2 : 1))
          .map((own) => isFirm ? own : { ...own, weight: own.weight * WEIGHT.lastResort })
          .map((own) =>
            own.link === "function" && isUnrelated
              ? { ...own, isUnrelated, weight: own.weight * WEIGHT.unrelated }
              : own
          ),
      ].map((own) =>
        edit.setting?.isGlobal && own.link !== "data" ? { ...own, weight: own.weight * WEIGHT.setting } : own
      );
    });
  }

  #onLinesOf({ lines, definition }: SourceEdit): Trail[] {
    return distinct(
      SIDES.flatMap((side) => lines[side].flatMap((line) => this.#trails.atLine(sideOf(side, definition), line))),
    );
  }

  /** Each edit is held against all of the cost, so of very many only the surest and the costliest are. */
  #likeliest(edits: readonly SourceEdit[]): readonly SourceEdit[] {
    if (edits.length <= MAX_EDITS) return edits;
    const kept = new Set([
      ...best(edits, MAX_EDITS / 2, ({ certainty }) => certainty),
      ...best(edits, MAX_EDITS / 2, (edit) => edit.certainty * Math.abs(changeOf(this.#onLinesOf(edit)))),
    ]);
    return edits.filter((edit) => kept.has(edit));
  }

  #direct(edit: SourceEdit, trails: Trail[], bounds: readonly Trail[], callers: ReadonlySet<TrailNode>): Suspect[] {
    const hasNewCalls = SIDES.some((side) => edit.calls[side].size > 0);
    const onLines = trails.filter(({ nodes }) => nodes.find((node) => node instanceof Definition) === edit.definition);
    const isOwnWork = hasNewCalls || Math.abs(changeOf(onLines)) > Math.abs(changeOf(trails)) / 2;
    const isInCallees = changeOf(trails.filter(({ nodes }) => nodes[0] !== edit.definition)) / changeOf(trails) > 1 / 2;
    const weight = edit.certainty *
      (hasNewCalls ? 1 : !isOwnWork ? WEIGHT.oldCalls : isInCallees ? WEIGHT.oldLibraryCalls : 1);
    const unseen = WEIGHT.unseen * (isCheck(edit.effect) ? WEIGHT.lastResort : 1);
    // A stack may skip the edited function, but then it shows one of the callers.
    const mayHaveSkipped = ({ side, lines }: Trail) =>
      basisOf(this.#comparison) !== "stacks" || lines.length === 0 || callers.has(nodeOf(side, lines[0].definition));
    const guesses = this.#reach.of((side) => [...edit.calls[side].values()].flat())
      // A check that may never have run is held only to what it is sure to call.
      .filter(({ weight }) => weight === 1 || trails.length > 0 || !isCheck(edit.effect))
      .map((guess) => ({ ...guess, trails: guess.trails.filter(mayHaveSkipped) }));
    const inferred = guesses.map((reached): Suspect => ({
      edit,
      link: "line",
      trails: distinct([...trails, ...reached.trails]),
      bounds: distinct([...bounds, ...reached.trails]),
      weight: edit.certainty * WEIGHT.gainedCalls * reached.weight * (trails.length > 0 ? 1 : unseen),
      isInferred: true,
    }));
    if (!hasNewCalls && (isCarried(trails, bounds) || (!isOwnWork && weight < MIN_FOR_OLD_CALLS))) return inferred;
    return [{ edit, link: "line", trails, bounds, weight, isInferred: false }, ...inferred];
  }

  /** By the paths, and by the code: a short function may be on no path. */
  #callersOf(node: TrailNode): TrailNode[] {
    const { matching } = this.#comparison;
    this.#callers ??= this.#findCallers();
    const groups = node instanceof Definition
      ? Array.from(node.copies, (copy) => matching.groupOf(node.side, copy))
      : [node];
    return [
      ...this.#trails.callersOf(node),
      ...node instanceof Definition ? node.inlinedInto : [],
      ...groups.flatMap((group) => [...this.#callers!.get(group as CodeGroup) ?? []]),
    ];
  }

  #findCallers(): Map<CodeGroup, Set<TrailNode>> {
    const callers = new Map<CodeGroup, Set<TrailNode>>();
    for (const group of this.#code.active) {
      for (const fn of group.after) {
        for (let i = 0; i < fn.code.length; i++) {
          const target = callTarget(fn, i);
          if (typeof target !== "object") continue;
          const definition = this.#code.definitions.after.framesAt(fn, i).at(0)?.definition;
          callers.getOrInsertComputed(this.#comparison.matching.groupOf("after", target), () => new Set())
            .add(definition ? nodeOf("after", definition) : group);
        }
      }
    }
    return callers;
  }
}

export function isOnEditedLines({ link, edit }: Suspect): boolean {
  return link === "line" && edit.certainty >= CERTAIN;
}

/** A check that never fails saves nothing, and changes nothing outside its function. It may hinder the optimiser. */
export function isPlausible({ edit, link }: Suspect, change: number): boolean {
  return edit.effect !== "failure" || link === "line" || (link === "function" && change > 0);
}

function hasDroppedCall({ calls, isInText }: SourceEdit): boolean {
  return isInText && calls.after.size === 0 && calls.before.keys().some((name) => !isDestructor(name));
}

function isCarried(inner: readonly Trail[], outer: readonly Trail[]): boolean {
  const [own, all] = [inner, outer].map(costsOf);
  const rest = { before: all.before - own.before, after: all.after - own.after };
  return own.before > 0 && rest.before >= own.before * MIN_CARRIER &&
    (rest.after / rest.before - 1) / (own.after / own.before - 1) >= CARRIED;
}

function sideOf(side: SideName, definition: Definition): Definition {
  return side === "after" ? definition : definition.partner!;
}

function targetsOf(side: SideName, node: TrailNode): CallTarget[] {
  if (side === "before" || (node instanceof Definition && node.side === "before")) return [];
  if (!(node instanceof Definition)) {
    return (node as CodeGroup).after.flatMap((fn) => "code" in fn ? targetsIn(fn) : []);
  }
  return node.lines.values().flatMap(({ calls }) => calls.map(({ target }) => target)).toArray();
}

function distinct(trails: readonly Trail[]): Trail[] {
  return [...new Set(trails)];
}

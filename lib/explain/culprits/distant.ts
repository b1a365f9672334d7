/** How an edit could have changed the cost of code that no call links it to: through a size, a setting or other data. */
import type { Comparison } from "../../diff/comparison.ts";
import { baseName } from "../../run/source_map.ts";
import type { ChangedCode } from "./changed_code.ts";
import { Definition } from "./definitions.ts";
import type { SourceEdit } from "./edits.ts";
import { stateNamesIn } from "./line_text.ts";
import type { Guess } from "./reach.ts";
import { changeOf, costsOf, deviance, nodeOf, type Trail, type Trails } from "./trails.ts";

/** How likely an edit is to act on some code, by what the two have in common. Tuned on the culprit benchmark. */
const RELATION = { state: 0.6, calls: 0.35, file: 0.3, none: 0.2 };
/** The cost of a trail is taken to depend on the data of this many of the user's functions, from its end. */
const NEAREST = 3;
/** A function has a part in the change from this share of it. */
const MIN_PART = 0.03;

export class DistantEffects {
  readonly #comparison: Comparison;
  /** Two views of where the total's change is: in the functions that have it, and under the one that it fits best. */
  readonly #changes: (readonly Trail[])[];
  readonly #stateNames = new Map<Definition, Set<string>>();

  constructor(comparison: Comparison, code: ChangedCode, trails: Trails) {
    this.#comparison = comparison;
    const total = changeOf(trails.all);
    // Code that only one build has is its own cause.
    const shared = trails.all.filter(({ nodes: [node] }) => !(node instanceof Definition) || node.partner);
    const byLeaf = Map.groupBy(shared, ({ nodes }) => nodes[0]);
    const inLeaves = byLeaf.values().filter((own) => changeOf(own) / total > MIN_PART).toArray().flat();
    const subtrees = new Set(inLeaves.flatMap(({ nodes }) => nodes)).values().map((node) => trails.through(node))
      .filter((own) => changeOf(own) / total > 1 / 2)
      .map((own) => ({ own, fit: deviance(costsOf(own).before, costsOf(own).after) })).toArray();
    const best = subtrees.sort((a, b) => b.fit - a.fit).at(0)?.own ?? [];
    this.#changes = code.isWide ? [] : [inLeaves, best].filter(({ length }) => length > 0);
  }

  /** Gives the guesses for each edit of one function. `nearby` are the trails under that function and its callers. */
  from(definition: Definition, nearby: ReadonlySet<Trail>): (edit: SourceEdit) => Guess[] {
    const stem = ({ written }: Definition) => baseName(written.file).replace(/\.\w+$/, "");
    const isInFile = (trail: Trail) => nearestOf(trail).some((own) => stem(own) === stem(definition));
    const byPlace = (trails: readonly Trail[]) =>
      holds(trails, (trail) => nearby.has(trail))
        ? RELATION.calls
        : definition.hasLines && holds(trails, isInFile)
        ? RELATION.file
        : RELATION.none;
    const weights = new Map<readonly Trail[], number>();
    return ({ texts }) => {
      const names = new Set(texts.flatMap(stateNamesIn));
      const usesState = (trail: Trail) => nearestOf(trail).some((own) => !this.#stateOf(own).isDisjointFrom(names));
      return this.#changes.map((trails) => ({
        trails,
        weight: names.size > 0 && holds(trails, usesState)
          ? RELATION.state
          : weights.getOrInsertComputed(trails, byPlace),
      }));
    };
  }

  #stateOf(definition: Definition): ReadonlySet<string> {
    return this.#stateNames.getOrInsertComputed(definition, () => {
      const text = definition.side === "after" && this.#comparison.after.source.file(definition.written.file);
      return new Set(text ? definition.lines.keys().flatMap((line) => stateNamesIn(text.lines[line - 1] ?? "")) : []);
    });
  }
}

/** Whether the trails that pass a test have a good part of the change. */
function holds(trails: readonly Trail[], test: (trail: Trail) => boolean): boolean {
  return changeOf(trails.filter(test)) / changeOf(trails) > 1 / 3;
}

function nearestOf({ side, lines }: Trail): Definition[] {
  return lines.slice(0, NEAREST).map(({ definition }) => nodeOf(side, definition));
}

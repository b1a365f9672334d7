/** What a run's records say about how well they suit its code. */
import type { Binary } from "../binary/binary.ts";
import { firstFew, HotlensError } from "../io/error.ts";
import type { Costs } from "./costs.ts";
import { isMisfit, type Placement } from "./placement.ts";

/** Throws for a profile that is empty or of another build, and warns of a smaller misfit. */
export function checkFit(binary: Binary, { file, shares }: Placement, allowMisfit: boolean | undefined): string[] {
  const misfits = shares.filter(isMisfit).sort((a, b) => b.count - a.count);
  const misfit = misfits.reduce((sum, { count }) => sum + count, 0);
  const placed = shares.find(({ kind, name }) => kind === "placed" && name === binary.file)?.count ?? 0;
  if (placed + misfit === 0) {
    throw new HotlensError(`the profile has no counts in the functions of ${binary.file}`, { file });
  }
  if (misfit === 0) return [];
  const percent = (count: number) => formatPercent(count / (placed + misfit));
  const [{ kind, name }] = misfits;
  const example = kind === "unknown function"
    ? `it has no function ${name}`
    : `offsets in ${name} do not start instructions`;
  if (placed >= misfit || (allowMisfit && placed > 0)) {
    return [`${file}: ${percent(misfit)} of the profile's weight does not fit ${binary.file}; for one, ${example}`];
  }
  const remedy = placed > 0 ? " To use it anyway, pass --allow-misfit (allowMisfit)." : "";
  const reason = `expected a profile of ${binary.file}, but only ${percent(placed)} of its weight fits that binary; ` +
    `for one, ${example}. Is it from another build?${remedy}`;
  throw new HotlensError(reason, { file });
}

function formatPercent(share: number): string {
  return share > 0 && share < 0.0001 ? "under 0.01%" : `${Number((100 * share).toPrecision(3))}%`;
}

/** A smaller share of a recording's branches may lie in code that was not found without a warning. */
const NOTABLE_OUTSIDE = 0.05;

/** Branches without code to be laid on have no cost, however much ran there. */
export function uncountedBranches({ file, shares }: Placement): string[] {
  const all = shares.reduce((sum, { kind, count }) => kind === "memory" ? sum : sum + count, 0);
  const outside = shares.filter(({ kind }) => kind === "kernel" || kind === "other object").sort((a, b) =>
    b.count - a.count
  );
  const share = outside.reduce((sum, { count }) => sum + count, 0) / all;
  if (share < NOTABLE_OUTSIDE) return [];
  return [
    `${file}: ${formatPercent(share)} of its counts are in code that is not at hand, most of them in ${
      outside[0].name
    }; ` +
    "instructions cannot be counted there, so the total leaves them out",
  ];
}

/**
 * BOLT does not instrument functions that it finds hard. Those that take this share of all calls are worth a warning.
 */
const NOTABLE_CALLS = 0.001;

export function skippedFunctions({ hot, placements }: Costs): string[] {
  const calls = hot.reduce((sum, { calls }) => sum + (calls ?? 0), 0);
  const skipped = hot.filter((fn) => (fn.calls ?? 0) > calls * NOTABLE_CALLS && fn.lacksEdges).map(({ name }) => name);
  if (skipped.length === 0) return [];
  const names = firstFew(skipped);
  return [`${placements[0].file}: it has calls to ${names} but no edges inside, so that cost is understated`];
}

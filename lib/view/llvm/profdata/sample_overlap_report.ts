/** The report of `llvm-profdata overlap --sample`. */
import type { Count } from "../../../io/count.ts";
import { NONE } from "../../../profile/sample/node_store.ts";
import type { SampleProfile } from "../../../profile/sample/sample_profile.ts";
import type { SampleFunctionOverlap, SampleOverlap, SideCounts } from "../../../profile_diff/sample_overlap.ts";
import { columns, percent } from "./sample_columns.ts";
import { inTieOrder } from "./sample_order.ts";

/** Which functions of the test profile get a row of their own. */
export interface DetailFilter {
  /** Those whose largest count is at least this. */
  minCount: number;
  /** Those in both profiles that are less alike than this. */
  maxSimilarity: number;
  /** Those in both profiles whose context holds this text. */
  name: string | undefined;
}

const DETAIL_COLUMNS = [0, 15, 30, 43, 53, 67, 81, 96, 111];
// deno-fmt-ignore
const DETAIL_TITLES = [
  "Base weight", "Test weight", "Similarity", "Overlap", "Base unique", "Test unique", "Base samples", "Test samples",
  "Function name",
];

const ratio = (part: Count, whole: Count) => whole > 0 ? Number(part) / Number(whole) : 0;

export function* overlapText(
  base: SampleProfile,
  test: SampleProfile,
  overlap: SampleOverlap,
  filter: DetailFilter,
): Generator<string> {
  const { beforeSum, afterSum } = overlap;
  if (beforeSum === 0) yield `Sum of sample counts for profile ${base.file} is 0.\n`;
  if (afterSum === 0) yield `Sum of sample counts for profile ${test.file} is 0.\n`;
  if (beforeSum === 0 || afterSum === 0) return;
  yield `Profile overlap information for base_profile: ${base.file} and test_profile: ${test.file}\nProgram level:\n`;
  yield `  Whole program profile similarity: ${percent(overlap.similarity, 3)}\n`;
  yield `  Whole program sample overlap: ${percent(ratio(overlap.shared, overlap.union), 3)}\n`;
  yield `    percentage of samples unique in base profile: ${percent(ratio(overlap.onlyBefore, beforeSum), 3)}\n`;
  yield `    percentage of samples unique in test profile: ${percent(ratio(overlap.onlyAfter, afterSum), 3)}\n`;
  yield `    total samples in base profile: ${beforeSum}\n    total samples in test profile: ${afterSum}\n`;
  yield tallyText("Function", "functions", overlap.allFunctions);
  yield tallyText("Hot-function", "hot functions", overlap.hotFunctions);
  yield tallyText("Hot-block", "hot blocks", overlap.hotLines);
  const rows = detailed(test, overlap, filter);
  if (rows.length > 0) yield `Function-level details:\n${columns(DETAIL_COLUMNS, DETAIL_TITLES)}`;
  for (const { before, after, ...fn } of rows) {
    const shares = [
      ratio(before.sum, beforeSum),
      ratio(after.sum, afterSum),
      fn.similarity,
      ratio(fn.shared, fn.union),
      ratio(fn.onlyBefore, before.sum),
      ratio(fn.onlyAfter, after.sum),
    ];
    const name = test.tree.contextText(fn.afterNode);
    yield columns(DETAIL_COLUMNS, [...shares.map((share) => percent(share, 2)), before.sum, after.sum, name]);
  }
}

function tallyText(title: string, things: string, { both, onlyBefore, onlyAfter }: SideCounts): string {
  return `  ${title} overlap: ${percent(ratio(both, both + onlyBefore + onlyAfter), 3)}\n` +
    `    overlap ${things}: ${both}\n` +
    `    ${things} unique in base profile: ${onlyBefore}\n` +
    `    ${things} unique in test profile: ${onlyAfter}\n`;
}

function detailed({ tree }: SampleProfile, overlap: SampleOverlap, filter: DetailFilter): SampleFunctionOverlap[] {
  const chosen = new Map<number, SampleFunctionOverlap>();
  for (const fn of overlap.functions.filter(({ afterNode }) => afterNode !== NONE)) {
    const isNamed = filter.name && tree.contextText(fn.afterNode).includes(filter.name);
    const isPairChosen = fn.beforeNode !== NONE && (fn.similarity < filter.maxSimilarity || isNamed);
    if (isPairChosen || fn.after.max >= filter.minCount) chosen.set(fn.afterNode, fn);
  }
  if (chosen.size === 0) return [];
  return inTieOrder(tree).flatMap((fn) => chosen.get(fn) ?? []).sort((a, b) =>
    Number(b.before.sum) - Number(a.before.sum)
  );
}

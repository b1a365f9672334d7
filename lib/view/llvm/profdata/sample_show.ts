/** The reports of `llvm-profdata show --sample`. */
import type { Count } from "../../../io/count.ts";
import { addWrapping, HOT_CUTOFF } from "../../../profile/contract/summary.ts";
import { bodyParts, vtablesByLocation } from "../../../profile/sample/body_parts.ts";
import type { SampleProfile } from "../../../profile/sample/sample_profile.ts";
import { falling, type SampleTree } from "../../../profile/sample/sample_tree.ts";
import { entryEstimate, lineStatistics } from "../../../profile/sample/statistics.ts";
import { detailedSummaryText } from "./detailed_summary.ts";
import { fixed } from "./printf.ts";
import { columns, percent } from "./sample_columns.ts";
import { inTieOrder } from "./sample_order.ts";

/** What llvm-profdata prints for a function that is not there. */
export const NO_FUNCTION = "Function: : 0, 0, 0 sampled lines\nNo samples collected in the function's body\n" +
  "No inlined callsites in this function\n";

export function* functionsText(
  { tree }: SampleProfile,
  functions: readonly number[] = tree.functions(),
): Generator<string> {
  for (const fn of functions) yield `Function: ${tree.contextText(fn)}: ${bodyText(tree, fn, "")}`;
}

function bodyText(tree: SampleTree, body: number, indent: string): string {
  const parts = bodyParts(tree, body);
  const { lines, callsites } = parts;
  const vtables = vtablesByLocation(tree, parts);
  const named = (node: number) => `${tree.names.printed(tree.name(node))}:${tree.count(node)}`;
  const start = (node: number) => `${indent}  ${tree.location(node)}: `;
  const vtablesAt = (node: number) => {
    const site = vtables?.get(tree.location(node));
    return site ? `${start(node)}vtables: ${site.map(named).join(" ")} \n` : "";
  };
  let text = tree.checksums.has(body) ? `CFG checksum ${tree.checksums.get(body)}\n` : "";
  text += `${tree.count(body)}, ${tree.head(body)}, ${lines.length} sampled lines\n`;
  if (lines.length === 0) text += `${indent}No samples collected in the function's body\n`;
  else {
    text += `${indent}Samples collected in the function's body {\n`;
    for (const line of lines) {
      const calls = tree.children(line).map(named).join(" ");
      text += `${start(line)}${tree.count(line)}${calls && `, calls: ${calls}`}\n${vtablesAt(line)}`;
    }
    text += `${indent}}\n`;
  }
  if (callsites.length === 0) return `${text}${indent}No inlined callsites in this function\n`;
  text += `${indent}Samples collected in inlined callsites {\n`;
  for (const site of callsites) {
    for (const inlinee of site) {
      const name = tree.names.printed(tree.name(inlinee));
      text += `${start(inlinee)}inlined callee: ${name}: ${bodyText(tree, inlinee, `${indent}    `)}`;
    }
    text += vtablesAt(site[0]);
  }
  return `${text}${indent}}\n`;
}

/** `JSON.rawJSON`, which TypeScript does not declare yet, lets all digits of a large count through. */
const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
const exact = (count: Count) => typeof count === "bigint" ? rawJSON(String(count)) : count;

export function* functionsJson({ tree }: SampleProfile): Generator<string> {
  const functions = tree.functions();
  for (const fn of functions) {
    // An array of one function has the right indentation; its brackets are cut off.
    yield (fn === functions[0] ? "[" : ",") + JSON.stringify([bodyJson(tree, fn, tree.head(fn))], null, 2).slice(1, -2);
  }
  yield functions.length > 0 ? "\n]\n" : "[]\n";
}

function bodyJson(tree: SampleTree, body: number, head?: Count): unknown {
  const { lines, callsites } = bodyParts(tree, body);
  const name = (node: number) => tree.names.printed(tree.name(node)).toWellFormed();
  const location = (node: number) => ({ line: tree.line(node), discriminator: tree.discriminator(node) || undefined });
  const unlessEmpty = (list: unknown[]) => list.length > 0 ? list : undefined;
  const calls = (line: number) =>
    tree.children(line).map((target) => ({ function: name(target), samples: exact(tree.count(target)) }));
  return {
    name: name(body),
    total: exact(tree.count(body)),
    head: head && exact(head),
    body: unlessEmpty(
      lines.map((line) => ({ ...location(line), samples: exact(tree.count(line)), calls: unlessEmpty(calls(line)) })),
    ),
    callsites: unlessEmpty(
      callsites.flat().map((inlinee) => ({ ...location(inlinee), samples: [bodyJson(tree, inlinee)] })),
    ),
  };
}

export function* symbolListText(profile: SampleProfile): Generator<string> {
  yield "======== Dump profile symbol list ========\n";
  for (const name of profile.symbolList()) yield `${name}\n`;
}

export function* summaryText(profile: SampleProfile): Generator<string> {
  const { functions, maxFunctionCount, counts, total, cutoffs } = profile.summary();
  yield `Total functions: ${functions}\nMaximum function count: ${maxFunctionCount}\n`;
  // LLVM fills this in for instrumentation profiles only.
  yield "Maximum internal block count: 0\n";
  yield `Total number of blocks: ${counts}\nTotal count: ${total}\n`;
  yield detailedSummaryText(cutoffs, counts);
}

const HOT_COLUMNS = [1, 24, 42, 58];

/** A function is hot if one of its lines is. `limit` 0 lists all that are. */
export function* hotFunctionsText(profile: SampleProfile, limit: number): Generator<string> {
  const { tree } = profile;
  const functions = inTieOrder(tree);
  const threshold = profile.summary().cutoffs.find(({ cutoff }) => cutoff === HOT_CUTOFF)?.minCount ?? 0;
  const hot = functions.map((fn) => ({ fn, total: tree.count(fn), ...lineStatistics(tree, fn, threshold) }))
    .filter(({ max }) => max >= threshold).sort((a, b) => falling(a.total, b.total));
  const sum = (list: readonly number[]) => list.reduce((sum: Count, fn) => addWrapping(sum, tree.count(fn)), 0);
  const all = sum(functions);
  const allHot = sum(hot.map(({ fn }) => fn));
  yield `${hot.length} out of ${functions.length} functions with profile (${
    percent(hot.length / functions.length || 0, 2)
  }) `;
  yield `are considered hot functions (max sample >= ${threshold}).\n`;
  yield `${allHot} out of ${all} profile counts (${
    percent(all > 0 ? Number(allHot) / Number(all) : 0, 2)
  }) are from hot functions.\n`;
  yield columns(HOT_COLUMNS, ["Total sample (%)", "Max sample", "Entry sample", "Function name"]);
  for (const { fn, total, max } of hot.slice(0, limit || undefined)) {
    const share = fixed(all > 0 ? Number(total) * 100 / Number(all) : 0, 2);
    yield columns(HOT_COLUMNS, [`${total} (${share}%)`, max, entryEstimate(tree, fn), tree.contextText(fn)]);
  }
}

import { type FunctionDiff, groupDiffBehind } from "../../api/function_diff.ts";
import type { MemberDiff } from "../../diff/member_diff.ts";
import { noiseOf } from "../../diff/noise.ts";
import { formatCount } from "../../table/numbers.ts";
import { type Column, Table } from "../../table/table.ts";
import { figureOf } from "../graph/figure.ts";
import type { FlowChart } from "../graph/flow.ts";
import { searchBlock } from "../graph/focus.ts";
import { changeLine, type Document, functionHeading, type Part, shortFunctionName } from "../render/document.ts";
import type { ViewOptions } from "../render/options.ts";
import { diffChart } from "./charts.ts";
import { caveatParts, NO_CODE } from "./function_run_view.ts";

/** How many of a family's members are drawn, largest change first. */
const DRAWN_MEMBERS = 3;

const STATUS_SENTENCES = {
  same: "The code is the same.",
  changed: "The code changed.",
  added: "It is new.",
  removed: "It was removed.",
  unknown: "",
};

export function functionDiffDocument(fn: FunctionDiff, options: ViewOptions): Document {
  return [...functionDiffSummary(fn), ...functionDiffGraphs(fn, options)];
}

export function functionDiffSummary(fn: FunctionDiff): Part[] {
  const { scale } = groupDiffBehind(fn).comparison;
  const row = fn.toJSON();
  const [old] = fn.runs.before;
  const calls = [row.beforeCalls ?? 0, row.afterCalls ?? 0].map(formatCount);
  const facts = [
    row.noise && row.delta !== 0 && "That is within noise.",
    STATUS_SENTENCES[row.status],
    row.beforeCalls !== null && `Calls: ${calls[0] === calls[1] ? `${calls[0]} on both sides` : calls.join(" → ")}.`,
    !row.members && old && old.name !== row.name &&
    `It was ${shortFunctionName(old.name, old.symbol)}, matched by ${row.matchedBy}.`,
    scale.hasSeveralModules && `It is in ${fn.module}${row.matchedBy === "moved" ? `, and was in ${old.module}` : ""}.`,
  ];
  return [
    functionHeading({ name: fn.name, symbol: row.symbol ?? row.beforeSymbol }),
    {
      kind: "paragraph",
      text: [...changeLine(row.before, row.after, scale.unit, row.noise), `. ${facts.filter(Boolean).join(" ")}`],
    },
    ...caveatParts([...fn.runs.before, ...fn.runs.after]),
  ];
}

export function functionDiffGraphs(fn: FunctionDiff, options: ViewOptions): Part[] {
  const { comparison, members } = groupDiffBehind(fn);
  if (members.length === 0) return [NO_CODE];
  const blocks = noiseOf(comparison) ? fn.blocks().toArray() : [];
  const chartOf = (member: MemberDiff) => diffChart(member, blocks, options);
  return members.length > 1
    ? familyParts(members, chartOf, comparison.scale.unit, options)
    : [figureOf(chartOf(members[0]), options)];
}

function familyParts(
  members: readonly MemberDiff[],
  chartOf: (member: MemberDiff) => FlowChart,
  unit: string,
  options: ViewOptions,
): Part[] {
  const rows = members.map((member) => {
    const before = member.before?.cost ?? 0;
    const after = member.after?.cost ?? 0;
    return {
      delta: after - before,
      before,
      after,
      beforeName: member.before?.name,
      name: member.after?.name,
      symbol: (member.after ?? member.before!).symbol,
      member,
    };
  }).sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta));
  const columns: Column[] = [
    { key: "delta" },
    { key: "before", format: "cost" },
    { key: "after", format: "cost" },
    { key: "beforeName", label: "was" },
    { key: "name" },
  ];
  const { focus } = options;
  const drawn = focus === undefined
    ? rows.filter(({ before, after }, index) => index === 0 || before + after > 0)
    : [rows.find(({ member }) => searchBlock(chartOf(member), focus) >= 0) ?? rows[0]];
  return [
    { kind: "table", table: new Table(rows, { columns, unit }), limit: options.top },
    ...drawn.slice(0, DRAWN_MEMBERS).flatMap(({ member, name, beforeName, symbol }): Part[] => [
      {
        kind: "paragraph",
        text: [
          { text: shortFunctionName(name ?? beforeName!, symbol), style: "bold" },
          !name ? ", removed" : !beforeName ? ", added" : "",
        ],
      },
      figureOf(chartOf(member), options),
    ]),
  ];
}

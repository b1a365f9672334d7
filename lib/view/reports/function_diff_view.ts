import { type FunctionDiff, groupDiffBehind } from "../../api/function_diff.ts";
import type { MemberDiff } from "../../diff/member_diff.ts";
import { formatCount } from "../../table/numbers.ts";
import { type Column, Table } from "../../table/table.ts";
import { figureOf } from "../graph/figure.ts";
import { changeLine, type Document, type Part } from "../render/document.ts";
import type { ViewOptions } from "../render/options.ts";
import { diffChart } from "./charts.ts";
import { caveatParts, NO_CODE } from "./run_page.ts";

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
  const { comparison: { scale }, members } = groupDiffBehind(fn);
  const row = fn.toJSON();
  const [old] = fn.runs.before;
  const calls = [row.beforeCalls ?? 0, row.afterCalls ?? 0].map(formatCount);
  const facts = [
    STATUS_SENTENCES[row.status],
    row.beforeCalls !== null && `Calls: ${calls[0] === calls[1] ? `${calls[0]} on both sides` : calls.join(" → ")}.`,
    !row.members && old && old.name !== row.name && `It was ${old.name}, matched by ${row.matchedBy}.`,
    scale.hasSeveralModules && `It is in ${fn.module}${row.matchedBy === "moved" ? `, and was in ${old.module}` : ""}.`,
  ];
  return [
    { kind: "heading", text: fn.name },
    {
      kind: "paragraph",
      text: [...changeLine(row.before, row.after, scale.unit), `. ${facts.filter(Boolean).join(" ")}`],
    },
    ...caveatParts([...fn.runs.before, ...fn.runs.after]),
    ...members.length > 1
      ? familyParts(members, scale.unit, options)
      : [members.length > 0 ? figureOf(diffChart(members[0], options), options) : NO_CODE],
  ];
}

function familyParts(members: readonly MemberDiff[], unit: string, options: ViewOptions): Part[] {
  const rows = members.map((member) => {
    const before = member.before?.cost ?? 0;
    const after = member.after?.cost ?? 0;
    return { delta: after - before, before, after, beforeName: member.before?.name, name: member.after?.name, member };
  }).sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta));
  const columns: Column[] = [
    { key: "delta" },
    { key: "before", format: "cost" },
    { key: "after", format: "cost" },
    { key: "beforeName", label: "was" },
    { key: "name" },
  ];
  // A focus names a block of one function, so it is looked for in the first.
  const drawn = rows.filter(({ before, after }, index) =>
    index === 0 || (before + after > 0 && options.focus === undefined)
  );
  return [
    { kind: "table", table: new Table(rows, { columns, unit }), limit: options.top },
    ...drawn.slice(0, DRAWN_MEMBERS).flatMap(({ member, name, beforeName }): Part[] => [
      {
        kind: "paragraph",
        text: [{ text: name ?? beforeName!, style: "bold" }, !name ? ", removed" : !beforeName ? ", added" : ""],
      },
      figureOf(diffChart(member, options), options),
    ]),
  ];
}

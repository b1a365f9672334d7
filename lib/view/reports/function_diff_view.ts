import { FunctionDiff } from "../../diff/function_diff.ts";
import type { MemberDiff } from "../../diff/member_diff.ts";
import { formatCount } from "../../table/numbers.ts";
import { Table } from "../../table/table.ts";
import { figureOf } from "../graph/figure.ts";
import { changeLine, type Document, type Part } from "../render/document.ts";
import type { ViewOptions } from "../render/options.ts";
import { diffChart } from "./charts.ts";
import { caveatParts } from "./run_view.ts";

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
  const row = fn.toJSON();
  const [old] = fn.runs.before;
  const calls = [row.beforeCalls ?? 0, row.afterCalls ?? 0].map(formatCount);
  const facts = [
    STATUS_SENTENCES[row.status],
    row.beforeCalls !== null && `Calls: ${calls[0] === calls[1] ? `${calls[0]} on both sides` : calls.join(" → ")}.`,
    !row.members && old && old.name !== row.name && `It was ${old.name}, matched by ${row.matchedBy}.`,
  ];
  return [
    { kind: "heading", text: fn.name },
    {
      kind: "paragraph",
      text: [...changeLine(row.before, row.after, fn.comparison.scale.unit), `. ${facts.filter(Boolean).join(" ")}`],
    },
    ...caveatParts([...fn.runs.before, ...fn.runs.after]),
    ...(fn.members.length > 1
      ? familyParts(fn.members, options)
      : [figureOf(diffChart(fn.members[0], options), options)]),
  ];
}

function familyParts(members: readonly MemberDiff[], options: ViewOptions): Part[] {
  const rows = members.map((member) => {
    const before = member.before?.cost ?? 0;
    const after = member.after?.cost ?? 0;
    return { delta: after - before, before, after, beforeName: member.before?.name, name: member.after?.name, member };
  }).sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta));
  const columns = [{ key: "delta" }, { key: "before" }, { key: "after" }, { key: "beforeName", label: "was" }, {
    key: "name",
  }];
  // A focus names a block of one function, so it is looked for in the first.
  const drawn = rows.filter(({ before, after }, index) =>
    index === 0 || (before + after > 0 && options.focus === undefined)
  );
  return [
    { kind: "table", table: new Table(rows, { columns }), limit: options.top },
    ...drawn.slice(0, DRAWN_MEMBERS).flatMap(({ member, name, beforeName }): Part[] => [
      {
        kind: "paragraph",
        text: [{ text: name ?? beforeName!, style: "bold" }, !name ? ", removed" : !beforeName ? ", added" : ""],
      },
      figureOf(diffChart(member, options), options),
    ]),
  ];
}

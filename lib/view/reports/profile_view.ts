import { SampleProfile } from "../../profile/sample/sample_profile.ts";
import type { SampleTraits } from "../../profile/sample/sample_tree.ts";
import { ProfileDiff } from "../../profile_diff/profile_diff.ts";
import { sampleTotal } from "../../profile_diff/sample_diff.ts";
import { demangle } from "../../symbols/demangle.ts";
import { formatCount, formatDelta, formatShare, formatShareDelta, plural } from "../../table/numbers.ts";
import { type Column, Table } from "../../table/table.ts";
import { type Document, styleOfDelta, warningParts } from "../render/document.ts";

const SHOWN_ROWS = 10;

const TRAIT_WORDS: Record<keyof SampleTraits, string> = {
  contextSensitive: "context-sensitive",
  probeBased: "probe-based",
  preInlined: "pre-inlined",
  flowSensitive: "flow-sensitive",
  partial: "partial",
};

const HOTTEST_COLUMNS: readonly Column[] = [
  { key: "name", format: "name" },
  { key: "total", format: "count" },
  { key: "share", format: "share" },
  { key: "head", format: "count" },
];

export function sampleProfileDocument(profile: SampleProfile): Document {
  const { tree, traits, symbols } = profile;
  const functions = tree.functions();
  const total = sampleTotal(profile);
  const { hotThreshold, coldThreshold } = profile.summary();
  const noun = traits.contextSensitive ? "context" : "function";
  const facts = [
    profile.format,
    ...Object.entries(TRAIT_WORDS).map(([trait, word]) => traits[trait as keyof SampleTraits] && word),
    tree.names.hashOnlyCount > 0 && "MD5 names",
  ].filter(Boolean);
  const hottest = functions.slice(0, SHOWN_ROWS).map((fn) => ({
    name: traits.contextSensitive ? tree.contextText(fn, "label") : demangle(tree.names.label(tree.name(fn))),
    total: tree.count(fn),
    share: total > 0 ? Number(tree.count(fn)) / total : 0,
    head: tree.head(fn),
  }));
  const rest = functions.length - hottest.length;
  const note = rest > 0 ? `functions() lists these and ${formatCount(rest)} more.` : undefined;
  const list = symbols.size > 0 ? `The symbol list has ${plural(symbols.size, "name")}.` : "There is no symbol list.";
  return [
    {
      kind: "heading",
      text: `LLVM sample profile${profile.file ? ` ${profile.file}` : ""}${
        facts.length ? ` (${facts.join(", ")})` : ""
      }`,
    },
    { kind: "paragraph", text: `${plural(total, "sample")} in ${plural(functions.length, noun)}. ${list}` },
    {
      kind: "paragraph",
      text: `A line is hot from ${formatCount(hotThreshold)} samples, and cold up to ${formatCount(coldThreshold)}.`,
    },
    ...warningParts(profile.warnings),
    { kind: "table", table: new Table(hottest, { columns: HOTTEST_COLUMNS, note }) },
  ];
}

export function profileDiffDocument(diff: ProfileDiff): Document {
  const { before, after, unit } = diff;
  const delta = after - before;
  const functions = diff.functions();
  const change = `${formatDelta(delta)}${before > 0 ? `, ${formatShareDelta(delta / before)}` : ""}`;
  const statuses = Array.from(
    Map.groupBy(functions, (row) => row.status),
    ([status, rows]) => `${formatCount(rows.length)} ${status}`,
  );
  return [
    { kind: "heading", text: `Diff of two LLVM ${diff.kind === "sample" ? "sample" : "instrumentation"} profiles` },
    {
      kind: "paragraph",
      text: [
        `${formatCount(before)} → ${formatCount(after)} ${unit} (`,
        { text: change, style: styleOfDelta(delta) },
        `). Overlap: ${formatShare(diff.overlap)}.`,
      ],
    },
    { kind: "paragraph", text: `Functions: ${statuses.join(", ") || "none"}.` },
    ...warningParts(diff.warnings),
    { kind: "table", table: functions, limit: SHOWN_ROWS },
  ];
}

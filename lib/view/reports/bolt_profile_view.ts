import { BlockProfile } from "../../profile/branch/block_profile.ts";
import { BranchProfile } from "../../profile/branch/branch_profile.ts";
import { demangle } from "../../symbols/demangle.ts";
import { plural } from "../../table/numbers.ts";
import { type Column, Table } from "../../table/table.ts";
import { type Document, warningParts } from "../render/document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";

/** A profile alone has no cost, since it does not say how long a block is: its functions are ranked by counts. */
export function branchProfileDocument(profile: BranchProfile, { top = SUMMARY_ROWS }: ViewOptions): Document {
  const { names, records, memory } = profile.store;
  const counts = new Map<number, number>();
  records.from.forEach((site, i) => counts.set(site, (counts.get(site) ?? 0) + records.counts.approximate(i)));
  const total = counts.values().reduce((sum, count) => sum + count, 0);
  const rows = Array.from(counts, ([site, count]) => {
    return { count, share: count / total, name: readable(names.name(site >> 1)) };
  });
  const facts = [
    `${plural(records.length, "record")} of ${
      profile.mode === "samples" ? plural(total, "sample") : plural(total, "branch", "branches")
    }`,
    memory.length > 0 && plural(memory.length, "memory record"),
    profile.events.length > 0 && `sampled on ${profile.events.join(" and ")}`,
    profile.boltedCollection && "collected on BOLT's output",
  ];
  return [
    { kind: "heading", text: `BOLT profile ${profile.file ?? ""}`.trim() },
    { kind: "paragraph", text: `${facts.filter(Boolean).join(", ")}.` },
    ...warningParts(profile.warnings),
    { kind: "table", table: new Table(rows).top(0), limit: top },
  ];
}

export function blockProfileDocument(profile: BlockProfile, { top = SUMMARY_ROWS }: ViewOptions): Document {
  const rows = profile.functions().top(0).map(({ name, count, blockCount }) => ({
    count,
    blockCount,
    name: readable(name),
  }));
  const columns: Column[] = [{ key: "count", label: "calls" }, { key: "blockCount", label: "blocks" }, { key: "name" }];
  const counted = profile.mode === "samples" ? "plain samples" : "branch counts";
  return [
    { kind: "heading", text: `BOLT YAML profile ${profile.file ?? ""}`.trim() },
    { kind: "paragraph", text: `${plural(rows.length, "function")} with ${counted}.` },
    ...warningParts(profile.warnings),
    { kind: "table", table: new Table(rows, { columns }), limit: top },
  ];
}

/** BOLT tells local symbols apart by `/1` or `/file.c/1` after the name. */
function readable(name: string): string {
  return name.replace(/^[^/@]+/, (symbol) => demangle(symbol));
}

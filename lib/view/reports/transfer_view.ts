import { Transfer } from "../../api/transfer.ts";
import { formatAmount, formatShare, plural } from "../../table/numbers.ts";
import type { Medium } from "../render/display.ts";
import { type Document, warningParts } from "../render/document.ts";
import { PAGE_ROWS, SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";

/** The account of a transfer, without its warnings. */
export function transferReport(transfer: Transfer, limit: number): Document {
  const { run, binary, unit, carried, inferred, dropped } = transfer;
  const { shown, length, methods: used } = transfer.summary(limit);
  const amount = (cost: number) => ({ text: formatAmount(cost, unit), style: "bold" }) as const;
  const share = (cost: number) => ` (${formatShare(cost / run.total)} of the run)`;
  const counts = Map.groupBy(used, (method) => method);
  const methods = (["copied", "fitted", "inferred", "dropped"] as const).filter((method) => counts.has(method))
    .map((method) => `${plural(counts.get(method)!.length, "function")} ${method}`);
  return [
    { kind: "heading", text: `Transfer from ${run.binary.file} to ${binary.file}` },
    {
      kind: "list",
      items: [
        ["Carried: ", amount(carried), share(carried)],
        ["Dropped: ", amount(dropped), share(dropped)],
        ["Inferred: ", amount(inferred), " in blocks that have no partner"],
      ],
    },
    { kind: "paragraph", text: `${methods.join(", ")}.` },
    {
      kind: "table",
      table: { length, columns: shown.columns, unit, note: shown.note, toArray: () => shown.toArray() },
      limit,
    },
  ];
}

export function transferDocument(transfer: Transfer, { top }: ViewOptions, medium: Medium): Document {
  const report = transferReport(transfer, top ?? (medium === "page" ? PAGE_ROWS : SUMMARY_ROWS));
  return report.toSpliced(-1, 0, ...warningParts(transfer.warnings));
}

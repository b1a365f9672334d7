/** Every run of `hotlens report` loads this file, so it imports nothing that only graphs or HTML need. */
import { costsOf, type Run, warningsSoFar } from "../../api/run.ts";
import { formatAmount, plural } from "../../table/numbers.ts";
import { type Document, type Part, warningParts } from "../render/document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";
import { courseParts } from "./course_view.ts";
import { describeProfiles } from "./describe_profiles.ts";
import { type LevelName, runRows } from "./levels.ts";

/** What `hotlens report` prints, and what a run displays as. */
export function runReport(run: Run, { by = "function", top = SUMMARY_ROWS }: ViewOptions = {}): Document {
  const { functions, modules, program, hasSeveralModules } = costsOf(run);
  const rows = runRowParts(run, by, top);
  const total = { text: formatAmount(run.total, run.unit), style: "bold" } as const;
  const spread = hasSeveralModules ? ` of ${plural(modules.filter(({ total }) => total > 0).length, "module")}` : "";
  return [
    { kind: "heading", text: `Run of ${program.module.kind === "other" ? run.profiles[0] : program.module.path}` },
    {
      kind: "paragraph",
      text: [total, ` in ${plural(functions.length, "function")}${spread}, from ${describeProfiles(run)}.`],
    },
    ...courseParts([costsOf(run)]),
    // Reading debug information for the rows may add warnings, so these are read last.
    ...warningParts(warningsSoFar(run)),
    ...rows,
  ];
}

/** The table of one level, under its heading. */
export function runRowParts(run: Run, by: LevelName, limit: number): Part[] {
  const { title, shown, length } = runRows(run, by, limit);
  const { columns, unit, note } = shown;
  return [{ kind: "heading", text: title }, {
    kind: "table",
    table: { length, columns, unit, note, toArray: () => shown.toArray() },
    limit,
  }];
}

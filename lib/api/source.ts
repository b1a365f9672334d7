export type { LineDiffRow, SourceFunctionDiffRow } from "../diff/source_rows.ts";
export type { LineRow, SourceFunctionRow } from "../run/source_rows.ts";

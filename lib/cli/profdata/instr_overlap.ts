import { INSTR_CODECS } from "../../profile/instr/codecs.ts";
import { COUNTERS, programOverlap } from "../../profile_diff/instr_overlap.ts";
import { instrOverlapText } from "../../view/llvm/profdata/instr_overlap.ts";
import type { Flags } from "../framework/flags.ts";
import { printWarnings } from "../framework/terminal.ts";
import { loadAllAs, writeReport } from "./inputs.ts";
import type { INSTR_OVERLAP_FLAGS } from "./instr_flags.ts";
import type { OVERLAP_FLAGS } from "./shared_flags.ts";

export async function overlapInstr(
  flags: Flags<typeof OVERLAP_FLAGS & typeof INSTR_OVERLAP_FLAGS>,
  basePath: string,
  testPath: string,
): Promise<void> {
  const [base, test] = await loadAllAs(INSTR_CODECS, [basePath, testPath]);
  const overlap = programOverlap(base, test, {
    contextSensitive: flags.cs,
    valueCutoff: flags["value-cutoff"],
    nameFilter: flags.function,
  });
  const empty = overlap.base[COUNTERS] === 0 ? basePath : overlap.test[COUNTERS] === 0 ? testPath : undefined;
  if (empty !== undefined) printWarnings([`${empty}: the sum of its counters is 0, so there is nothing to compare`]);
  await writeReport(flags.output, empty === undefined ? [instrOverlapText(overlap, basePath, testPath)] : []);
}

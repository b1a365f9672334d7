import { programOverlap } from "../../diff/instr_overlap.ts";
import { writeOutput } from "../../io/output.ts";
import { instrOverlapText } from "../../view/profdata/instr_overlap.ts";
import type { Flags } from "../flags.ts";
import { loadAs } from "./inputs.ts";
import type { INSTR_OVERLAP_FLAGS } from "./instr_flags.ts";
import type { OVERLAP_FLAGS } from "./shared_flags.ts";

export async function overlapInstr(
  flags: Flags<typeof OVERLAP_FLAGS & typeof INSTR_OVERLAP_FLAGS>,
  basePath: string,
  testPath: string,
): Promise<void> {
  const overlap = programOverlap(await loadAs("instr", basePath), await loadAs("instr", testPath), {
    contextSensitive: flags.cs,
    valueCutoff: flags["value-cutoff"],
    nameFilter: flags.function,
  });
  await writeOutput(flags.output, instrOverlapText(overlap, basePath, testPath));
}

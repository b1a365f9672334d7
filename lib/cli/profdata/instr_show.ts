import { quoted } from "../../io/error.ts";
import { CUTOFF_SCALE } from "../../profile/contract/summary.ts";
import { INSTR_CODECS } from "../../profile/instr/codecs.ts";
import { instrShowText } from "../../view/llvm/profdata/instr_show.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { loadAs, writeReport } from "./inputs.ts";
import type { INSTR_SHOW_FLAGS } from "./instr_flags.ts";
import type { SHOW_FLAGS } from "./shared_flags.ts";

export async function showInstr(
  flags: Flags<typeof SHOW_FLAGS & typeof INSTR_SHOW_FLAGS>,
  path: string,
): Promise<void> {
  if (flags["show-format"] !== "text") {
    throw new UsageError(`${flags["show-format"].toUpperCase()} output is not supported for instr profiles`);
  }
  const cutoffs = flags["detailed-summary-cutoffs"].flatMap((list) => list.split(",")).map(parseCutoff);
  const text = instrShowText(await loadAs(INSTR_CODECS, path), {
    allFunctions: flags["all-functions"],
    function: flags.function,
    counts: flags.counts,
    text: flags.text,
    icTargets: flags["ic-targets"],
    memopSizes: flags["memop-sizes"],
    showVtables: flags["show-vtables"],
    showcs: flags.showcs,
    covered: flags.covered,
    valueCutoff: flags["value-cutoff"],
    listBelowCutoff: flags["list-below-cutoff"],
    topn: flags.topn,
    hotFuncList: flags["hot-func-list"],
    detailedSummary: flags["detailed-summary"],
    detailedSummaryCutoffs: cutoffs.length > 0 ? cutoffs : undefined,
    binaryIds: flags["binary-ids"],
    profileVersion: flags["profile-version"],
    temporalProfileTraces: flags["temporal-profile-traces"],
  });
  await writeReport(flags.output, text);
}

function parseCutoff(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= CUTOFF_SCALE) return Number(text);
  throw new UsageError(`--detailed-summary-cutoffs takes whole numbers up to ${CUTOFF_SCALE}, found ${quoted(text)}`);
}

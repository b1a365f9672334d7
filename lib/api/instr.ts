import "../view/instr_profile_view.ts";

export type { InstrCounterDiffRow, InstrFunctionDiffRow } from "../diff/instr_diff.ts";
export { type InstrFunctionRow, InstrProfile } from "../profile/instr/instr_profile.ts";
export type { InstrFunction, InstrProfileData, InstrTraits, TemporalTrace } from "../profile/instr/plain_data.ts";
export type { InstrSummary } from "../profile/instr/summary.ts";

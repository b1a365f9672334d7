import type { BlockProfile } from "./branch/block_profile.ts";
import type { BranchProfile } from "./branch/branch_profile.ts";
import type { InstrProfile } from "./instr/instr_profile.ts";
import type { SampleProfile } from "./sample/sample_profile.ts";

/** A profile of any kind. Its `kind` field tells which. */
export type Profile = BranchProfile | BlockProfile | SampleProfile | InstrProfile;

import { Explanation } from "../diff/findings.ts";
import { attachDisplay } from "../view/display.ts";
import { explanationParts } from "../view/runs/explanation_view.ts";

attachDisplay(Explanation, explanationParts);

export { Explanation };
export type { Change, Evidence, Finding, FindingKind, FunctionChange, Place } from "../diff/findings.ts";
export type { Verdict } from "../diff/gate.ts";
export type { PairingRow } from "../diff/pairing.ts";
export type { Uncertainty } from "../diff/rows.ts";
export type { DiffSummary } from "../diff/diff.ts";

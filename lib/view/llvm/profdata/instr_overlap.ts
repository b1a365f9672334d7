/** The layout of `llvm-profdata overlap` for instrumentation profiles. */
import type { Overlap, Portion, ProgramOverlap } from "../../../profile_diff/instr_overlap.ts";
import { fixed } from "./printf.ts";

const MEASURE_NAMES = ["Edge", "IndirectCall", "MemOP", "VTable"];
const NOTHING: Portion = { entries: 0, shares: new Float64Array() };

export function instrOverlapText(program: ProgramOverlap, basePath: string, testPath: string): string {
  const functions = program.functions.map((fn) =>
    `Function level:\n  Function: ${fn.name} (Hash=${fn.hash})\n${figures("edge counters", fn)}`
  );
  const heading = `Profile overlap information for base_profile: ${basePath} and test_profile: ${testPath}\n`;
  return `${functions.join("")}${heading}Program level:\n${figures("functions", program)}`;
}

function figures(entries: string, overlap: Overlap & Partial<ProgramOverlap>): string {
  const { base, test, shared, mismatched = NOTHING, onlyInTest = NOTHING } = overlap;
  const lines = [
    `# of ${entries} overlap: ${shared.entries}`,
    mismatched.entries > 0 && `# of ${entries} mismatch: ${mismatched.entries}`,
    onlyInTest.entries > 0 && `# of ${entries} only in test_profile: ${onlyInTest.entries}`,
  ];
  MEASURE_NAMES.forEach((name, i) => {
    if (i > 0 && base[i] < 1 && test[i] < 1) return;
    const percent = ({ shares }: Portion) => `${fixed(shares[i] * 100, 3)}%`;
    lines.push(
      `${name} profile overlap: ${percent(shared)}`,
      mismatched.entries > 0 && `Mismatched count percentage (${name}): ${percent(mismatched)}`,
      onlyInTest.entries > 0 && `Percentage of ${name} profile only in test_profile: ${percent(onlyInTest)}`,
      `${name} profile base count sum: ${fixed(base[i], 0)}`,
      `${name} profile test count sum: ${fixed(test[i], 0)}`,
    );
  });
  return lines.filter(Boolean).map((line) => `  ${line}\n`).join("");
}

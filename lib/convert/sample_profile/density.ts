import type { SampleBody } from "../../profile/sample/sample_data.ts";
import type { SampleProfile } from "../../profile/sample/sample_profile.ts";

/**
 * Whether there were enough samples. A function's density is the mean count of its lines, those of inlinees included;
 * a profile's is the lowest among the densest functions that hold `share` of all counts.
 */
export function densityOf(profile: SampleProfile, share: number): number {
  const functions = Array.from(profile.functions(), (fn) => {
    const counts = lineCounts(fn);
    const sum = counts.reduce((total, count) => total + count, 0);
    return { sum, density: sum / counts.length || 0 };
  }).sort((a, b) => b.density - a.density);
  let left = share * functions.reduce((total, { sum }) => total + sum, 0);
  return functions.find(({ sum }) => (left -= sum) <= 0)?.density ?? 0;
}

function lineCounts({ lines, inlinees = [] }: SampleBody): number[] {
  return [...lines.map(({ count }) => Number(count)), ...inlinees.flatMap(lineCounts)];
}

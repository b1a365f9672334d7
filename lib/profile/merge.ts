import { HotlensError } from "../io/error.ts";
import { isSource, type Source } from "../io/input.ts";
import { ANYTHING, checkOptions } from "../io/options.ts";
import { BlockMerger, BranchMerger } from "./branch/merger.ts";
import { BaseProfile } from "./contract/base_profile.ts";
import type { Merger } from "./contract/merger.ts";
import { InstrMerger } from "./instr/merger.ts";
import { LOAD_OPTIONS, loadParts, type LoadProfileOptions } from "./load.ts";
import type { Profile } from "./profile.ts";
import { SampleMerger } from "./sample/merger.ts";

/** A profile or where to read one, with an optional whole weight that multiplies its counts. */
export type MergeInput = Source | Profile | { profile: Source | Profile; weight?: number };

const MERGERS: Record<Profile["kind"], new () => Merger<Profile>> = {
  branch: BranchMerger,
  block: BlockMerger,
  sample: SampleMerger,
  instr: InstrMerger,
};

/**
 * Adds up profiles of one kind, holding one input at a time. Counts stop at the format's largest value.
 *
 * @example
 * ```ts
 * import { mergeProfiles } from "@hotlens/hotlens";
 *
 * const merged = await mergeProfiles(["examples/demo/v1.fdata", { profile: "examples/demo/v1.fdata", weight: 3 }]);
 * console.log(merged);
 * ```
 */
export async function mergeProfiles(
  inputs: Iterable<MergeInput> | AsyncIterable<MergeInput>,
  options: LoadProfileOptions = {},
): Promise<Profile> {
  checkOptions("mergeProfiles", options, LOAD_OPTIONS);
  let first: { kind: string; description: string; merger: Merger<Profile> } | undefined;
  const warnings: string[] = [];
  const add = (profile: Profile, weight: number) => {
    const { kind, description, file } = profile;
    if (!Number.isSafeInteger(weight) || weight < 1) {
      throw new HotlensError(`a weight is a whole number from 1, found ${weight}`, { file });
    }
    first ??= { kind, description, merger: new MERGERS[kind]() };
    if (kind !== first.kind) {
      const reason = `cannot merge: expected ${first.description}, like the first, found ${description}`;
      throw new HotlensError(reason, { file });
    }
    first.merger.add(profile, weight);
    warnings.push(...profile.warnings);
  };
  if (isSource(inputs) || inputs instanceof BaseProfile) {
    throw new HotlensError("expected a list of profiles or paths, found a single one");
  }
  for await (const input of inputs) {
    const { profile, weight = 1 } = weighted(input);
    if (profile instanceof BaseProfile) add(profile, weight);
    else for await (const part of loadParts(profile, options)) add(part, weight);
  }
  if (!first) throw new HotlensError("there are no profiles to merge");
  const merged = first.merger.finish();
  return Object.assign(merged, { warnings: [...warnings, ...merged.warnings] });
}

function weighted(input: MergeInput): { profile: Source | Profile; weight?: number } {
  if (isSource(input) || input instanceof BaseProfile) return { profile: input };
  if (!input?.profile) throw new HotlensError("an input is a path, a profile, or `{ profile, weight }`");
  checkOptions("an input", input, { profile: ANYTHING, weight: ANYTHING });
  return input;
}

import { HotlensError } from "../../io/error.ts";
import { eventKind } from "../../observation/event_name.ts";
import type { Merger } from "../contract/merger.ts";
import { BlockProfile, BlockProfileSums } from "./block_profile.ts";
import { type BranchHeader, type BranchProfile, BranchProfileBuilder } from "./branch_profile.ts";

function describe({ mode, events = [], boltedCollection }: BranchHeader): string {
  const what = mode === "branches"
    ? "branch records"
    : ["plain samples", ...new Set(events.map(eventKind).sort())].join(" of ");
  return what + (boltedCollection ? " collected on BOLT's output" : "");
}

function unlike(expected: string, found: string, file: string | undefined): HotlensError {
  return new HotlensError(`cannot merge: expected ${expected}, as in the first profile, found ${found}`, { file });
}

export class BranchMerger implements Merger<BranchProfile> {
  #header: BranchHeader | undefined;
  #builder: BranchProfileBuilder | undefined;

  add(profile: BranchProfile, weight: number): void {
    const { mode, events, boltedCollection } = profile;
    const header = this.#header ??= { mode, events, boltedCollection };
    // A profile that names no event may join any.
    if (header.events!.length === 0) header.events = events;
    const found = describe({ mode, boltedCollection, events: events.length > 0 ? events : header.events });
    if (found !== describe(header)) throw unlike(describe(header), found, profile.file);
    (this.#builder ??= new BranchProfileBuilder(header)).addProfile(profile, weight);
  }

  finish(): BranchProfile {
    return this.#builder!.finish();
  }
}

/** The fields of a YAML header that say what hashes and block numbers mean, with BOLT's defaults. */
const BLOCK_CONVENTIONS = { "hash-func": "std-hash", "dfs-order": "false" };

export class BlockMerger implements Merger<BlockProfile> {
  #first: Pick<BlockProfile, "mode" | "header" | "description"> | undefined;
  #events = "";
  readonly #sums = new BlockProfileSums();

  add(profile: BlockProfile, weight: number): void {
    const { mode, header, description } = profile;
    const first = this.#first ??= { mode, header, description };
    if (mode !== first.mode) throw unlike(first.description, description, profile.file);
    for (const [field, fallback] of Object.entries(BLOCK_CONVENTIONS)) {
      const [expected, found] = [first.header, header].map((fields) => `${field} ${fields[field] ?? fallback}`);
      if (found !== expected) throw unlike(expected, found, profile.file);
    }
    const events = mode === "samples" ? header["profile-events"]?.split(",").filter(Boolean) ?? [] : [];
    // A profile that names no event may join any.
    if (events.length > 0) {
      const found = describe({ mode, events });
      if (found !== (this.#events ||= found)) throw unlike(this.#events, found, profile.file);
    }
    for (const fn of profile.functions()) this.#sums.add(fn, weight, profile.file);
  }

  finish(): BlockProfile {
    return new BlockProfile(this.#first!.mode, this.#first!.header, this.#sums.functions);
  }
}

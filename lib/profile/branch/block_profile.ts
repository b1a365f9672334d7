import { addCounts, type Count, multiplyCounts } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";
import { Table } from "../../table/table.ts";
import { BaseProfile } from "../contract/base_profile.ts";

/** A function of a BOLT YAML profile. */
export interface BlockProfileFunction {
  /** As BOLT spells it. */
  name: string;
  /** BOLT's hash of the code, in hex. */
  hash: string;
  /** How often it was entered. */
  count: Count;
  /** How many of those entries came from outside the binary. */
  externalCount: Count;
  /** The number of blocks that BOLT saw, listed or not. */
  blockCount: number;
  /** The blocks that have counts. */
  blocks: BlockProfileBlock[];
}

/** A block of a BOLT YAML profile. */
export interface BlockProfileBlock {
  /** Its place among the function's blocks, in address order. */
  index: number;
  /** The number of instructions in it. */
  instructions: number;
  /** BOLT's hash of the block, in hex. Its low 16 bits are the block's offset. */
  hash: string | null;
  /** Entries from outside the function. */
  entries: Count;
  /** Plain samples. */
  samples: Count;
  /** `offset` is from the block's start, and `entry` numbers the callee's entry points. A `null` callee is unknown. */
  calls: { offset: number; callee: string | null; entry: number; count: Count; mispredicts: Count }[];
  /** The taken successor comes before the fall-through. */
  successors: { index: number; count: Count; mispredicts: Count }[];
}

/**
 * A BOLT profile as YAML holds it: counts by block number, which only mean something beside the binary.
 *
 * @example
 * ```ts
 * import { BlockProfile, loadProfile } from "@hotlens/hotlens";
 *
 * const profile = await loadProfile("examples/bolt/v1.yaml");
 * if (profile instanceof BlockProfile) console.log(profile.functions().top(3));
 * ```
 */
export class BlockProfile extends BaseProfile {
  /** Tells it from the other kinds of profile. */
  readonly kind = "block";
  /** The kind in words. */
  readonly description: string;
  /** Whether it has branch counts or plain samples. */
  readonly mode: "branches" | "samples";
  /** The fields of the file's header, such as `binary-build-id`, less `profile-flags`. */
  readonly header: Readonly<Record<string, string>>;
  readonly #functions: readonly BlockProfileFunction[];

  /** @internal */
  constructor(mode: "branches" | "samples", header: Record<string, string>, functions: BlockProfileFunction[]) {
    super();
    this.mode = mode;
    this.description = `a BOLT YAML profile of ${mode === "branches" ? "branches" : "plain samples"}`;
    this.header = header;
    this.#functions = functions;
  }

  /** The functions, with their blocks. */
  functions(): Table<BlockProfileFunction> {
    const columns = [{ key: "name", format: "name" }, { key: "count", format: "count" }, {
      key: "blockCount",
    }] as const;
    return new Table(this.#functions, { columns, rank: "count" });
  }

  /** The functions' names, as BOLT spells them. */
  symbolNames(): string[] {
    return this.#functions.map(({ name }) => name);
  }

  /** @internal */
  renamed(rename: (name: string) => string): BlockProfile {
    const sums = new BlockProfileSums();
    for (const fn of this.#functions) {
      const blocks = fn.blocks.map((block) => ({
        ...block,
        calls: block.calls.map((call) => ({ ...call, callee: call.callee === null ? null : rename(call.callee) })),
      }));
      sums.add({ ...fn, name: rename(fn.name), blocks }, 1, this.file);
    }
    return new BlockProfile(this.mode, this.header, sums.functions);
  }
}

/** Adds up functions of the same name. Block numbers of different code cannot be added, so that is an error. */
export class BlockProfileSums {
  readonly #functions = new Map<string, BlockProfileFunction>();

  get functions(): BlockProfileFunction[] {
    return [...this.#functions.values()];
  }

  add(fn: BlockProfileFunction, weight: number, file: string | undefined): void {
    const sum = this.#functions.getOrInsert(fn.name, { ...fn, count: 0, externalCount: 0, blocks: [] });
    if (sum.hash !== fn.hash || sum.blockCount !== fn.blockCount) {
      const reason = `${fn.name} has the hash ${fn.hash} and ${fn.blockCount} blocks here, but ${sum.hash} and ` +
        `${sum.blockCount} before: the counts are for different code`;
      throw new HotlensError(reason, { file });
    }
    const accumulate = <Key extends string>(to: Record<Key, Count>, from: Record<Key, Count>, ...keys: Key[]) => {
      for (const key of keys) to[key] = addCounts(to[key], multiplyCounts(from[key], weight));
    };
    const entryOf = <Item>(list: Item[], test: (item: Item) => boolean, empty: Item) =>
      list.find(test) ?? list[list.push(empty) - 1];
    accumulate(sum, fn, "count", "externalCount");
    const blocks = new Map(sum.blocks.map((block) => [block.index, block]));
    for (const block of fn.blocks) {
      const total = blocks.getOrInsert(block.index, { ...block, entries: 0, samples: 0, calls: [], successors: [] });
      accumulate(total, block, "entries", "samples");
      for (const call of block.calls) {
        const same = (other: typeof call) =>
          other.offset === call.offset && other.callee === call.callee && other.entry === call.entry;
        accumulate(entryOf(total.calls, same, { ...call, count: 0, mispredicts: 0 }), call, "count", "mispredicts");
      }
      for (const edge of block.successors) {
        const own = entryOf(total.successors, ({ index }) => index === edge.index, {
          ...edge,
          count: 0,
          mispredicts: 0,
        });
        accumulate(own, edge, "count", "mispredicts");
      }
    }
    sum.blocks = [...blocks.values()].sort((a, b) => a.index - b.index);
  }
}

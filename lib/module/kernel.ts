/** Names the kernel's functions from kallsyms, whose lines are `address type name`, with `[module]` after some. */
import { join } from "node:path";
import { parseCount } from "../io/count.ts";
import { LineReader } from "../io/line_reader.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { lastAtMost } from "../io/search.ts";
import { decodeText, hasPrefix, hexBytes } from "../io/text.ts";
import type { Observation } from "../observation/observation.ts";
import { kernelOffset } from "../observation/places.ts";
import { fragmentParent } from "../symbols/suffix.ts";
import { isSameBuild } from "./identity.ts";
import { cacheEntries, isRunningRelease, type SearchPlaces, underSymfs } from "./search.ts";
import type { Namer } from "./symbol_ranges.ts";

const RUNNING = "/proc/kallsyms";
const TYPE_AT = 17;
const NAME_AT = 19;
const TEXT_TYPES = "tTwW";
/** The list has no sizes, so a function ends where the next symbol starts, or at this size. */
const MAX_FUNCTION_BYTES = 2 ** 18;

/** Nothing, if no list is known to be of the kernel that ran. */
export function kernelNamer({ host, places }: Observation, search: SearchPlaces): Namer | undefined {
  const { buildId } = places.kernel;
  const anchor = host.kernelAnchor;
  if (!anchor || anchor.offset === 0) return undefined;
  const isRunning = buildId ? isRunningBuild(buildId) : isRunningRelease(host);
  const paths = [
    ...underSymfs(search, RUNNING),
    ...buildId ? cacheEntries(search, buildId).map((entry) => join(entry, "kallsyms")) : [],
    ...isRunning ? [RUNNING] : [],
  ];
  let moved: Namer | undefined;
  for (const path of paths) {
    const list = readList(path);
    const listed = list?.offsetOf(anchor.symbol);
    // Those who may not see the addresses get zeros.
    if (!list || !listed) continue;
    if (listed === anchor.offset) return (offset) => list.nameAt(offset, true);
    // Each boot moves the kernel as a whole, and each of its modules apart.
    moved ??= (offset) => list.nameAt(offset - anchor.offset + listed, false);
  }
  return moved;
}

/** The notes of the running kernel hold its build-id after the name of their owner. */
function isRunningBuild(buildId: string): boolean {
  const notes = hexBytes(readOptionalFile("/sys/kernel/notes") ?? new Uint8Array(0));
  return isSameBuild(buildId, /040000001400000003000000474e5500(.{40})/.exec(notes)?.[1]);
}

/** Both sides of a diff, and all their repeats, mostly have one kernel. */
const lists = new Map<string, WeakRef<SymbolList>>();

function readList(path: string): SymbolList | undefined {
  let list = lists.get(path)?.deref();
  if (list) return list;
  const bytes = readOptionalFile(path);
  if (bytes) lists.set(path, new WeakRef(list = new SymbolList(bytes)));
  return list;
}

class SymbolList {
  readonly #bytes: Uint8Array;
  readonly #offsets: number[] = [];
  /** Where the line of each symbol starts and ends. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  /** The indexes of the symbols, by offset. Of the names at one address perf shows the last, and so does this. */
  readonly #order: number[];

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    for (const lines = new LineReader(bytes); lines.next();) {
      const { start, end } = lines;
      const high = parseCount(bytes, start, start + 8, 16);
      const low = parseCount(bytes, start + 8, start + 16, 16);
      if (end <= start + NAME_AT || high === undefined || low === undefined) continue;
      this.#offsets.push(kernelOffset(Number(low), Number(high)));
      this.#starts.push(start);
      this.#ends.push(end);
    }
    const offsets = this.#offsets;
    this.#order = offsets.map((_, index) => index).sort((a, b) =>
      offsets[a] < offsets[b] ? -1 : Number(offsets[a] > offsets[b])
    );
  }

  offsetOf(symbol: string): number | undefined {
    const index = this.#starts.findIndex((start, i) =>
      this.#ends[i] === start + NAME_AT + symbol.length && hasPrefix(this.#bytes, symbol, start + NAME_AT)
    );
    return this.#offsets[index];
  }

  nameAt(offset: number, withModules: boolean): string | undefined {
    const index = this.#order[lastAtMost(this.#order.length, (rank) => this.#offsets[this.#order[rank]], offset)];
    if (index === undefined || offset >= this.#offsets[index] + MAX_FUNCTION_BYTES) return undefined;
    const [type, name, module] = decodeText(this.#bytes, this.#starts[index] + TYPE_AT, this.#ends[index]).split(/\s/);
    if (!name || !TEXT_TYPES.includes(type) || (module && !withModules)) return undefined;
    return fragmentParent(name) ?? name;
  }
}

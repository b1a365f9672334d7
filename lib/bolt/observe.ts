/** From the names and offsets of a BOLT profile to places in its binary. */
import type { Binary } from "../binary/binary.ts";
import type { CountList } from "../io/count.ts";
import { HotlensError } from "../io/error.ts";
import type { NameTable } from "../io/name_table.ts";
import { instructionAt, OUTSIDE } from "../module/addresses.ts";
import { eventKind } from "../observation/event_name.ts";
import { Jumps } from "../observation/facts.ts";
import type { Metric } from "../observation/metric.ts";
import { emptyGroup, type Gap, type Observation } from "../observation/observation.ts";
import { Places } from "../observation/places.ts";
import type { BranchProfile } from "../profile/branch/branch_profile.ts";
import type { Site } from "../profile/branch/record_list.ts";
import { TRANSLATION_SECTION } from "./address_translation.ts";

const PSEUDO_FUNCTION = "__BOLT_PSEUDO_";
/** In place of an address: the record names what the binary does not have. */
const MISFIT = -2;

export function observeFdata(binary: Binary, profile: BranchProfile, file: string): Observation {
  if (profile.boltedCollection && binary.elf.section(TRANSLATION_SECTION)) {
    const reason =
      `it was translated for the binary that BOLT made ${binary.file} from; name that, or give the recording`;
    throw new HotlensError(reason, { file });
  }
  const { names, records, memory } = profile.store;
  const places = new Places(file);
  const module = places.module(binary.file, "link");
  const isBranches = profile.mode === "branches";
  const group = { ...emptyGroup(module, [module.id]), jumps: new Jumps(isBranches ? records.length : 0) };
  const origins = new Origins(binary, names);
  const misfits = new Map<Site, Gap>();
  const addMisfit = (site: Site, count: number) => {
    const origin = origins.of(site);
    const known = misfits.get(site);
    misfits.set(site, {
      kind: origin === null ? "unknown function" : "not an instruction",
      name: known?.name ?? names.name(site >> 1),
      records: (known?.records ?? 0) + 1,
      count: (known?.count ?? 0) + count,
      place: places.locate(module, origin?.address ?? OUTSIDE),
    });
  };
  for (let i = 0; i < records.length; i++) {
    const from = origins.address(records.from[i], records.fromOffsets, i);
    const to = isBranches ? origins.address(records.to[i], records.toOffsets, i) : from;
    if (from === MISFIT || to === MISFIT) {
      const isFrom = from === MISFIT ||
        (origins.of(records.from[i])?.end !== undefined && instructionAt(binary.functionAt(from)!, from) < 0);
      addMisfit((isFrom ? records.from : records.to)[i], records.counts.approximate(i));
    } else if (isBranches) {
      const source = profile.boltedCollection ? translatedSource(binary, from, to) : from;
      group.jumps.add(places.locate(module, source), places.locate(module, to), records.counts.get(i));
    } else group.points.add(places.locate(module, from), records.counts.get(i));
  }
  const gaps = [...misfits.values()];
  if (memory.length > 0) {
    const count = memory.from.reduce((sum, _, i) => sum + memory.counts.approximate(i), 0);
    gaps.push({ kind: "memory", name: "[loads]", records: memory.length, count });
  }
  const eventName = profile.events.join("+");
  return {
    file,
    metric: metricOf(profile),
    eventName,
    places,
    groups: [group],
    gaps,
    host: {},
    warnings: profile.warnings,
  };
}

/** In a translated profile an edge may come from any instruction of its block, even a call. This gives the last. */
function translatedSource(binary: Binary, from: number, to: number): number {
  const fn = binary.functionAt(from);
  if (!fn || fn !== binary.functionAt(to)) return from;
  const { code, graph } = fn;
  const source = code.indexAround(from);
  const target = code.indexAt(to);
  if (source < 0 || target < 0 || (target === 0 && code.isCall(source))) return from;
  const block = graph.blockOf(source);
  const next = graph.blockOf(target);
  const viaJump = block + 1 < graph.blockCount && graph.isJoinedJump(block + 1) && graph.edge(block, next) < 0;
  return graph.starts[next] === target ? code.address(graph.last(viaJump ? block + 1 : block)) : from;
}

function metricOf({ mode, events, store: { records } }: BranchProfile): Metric {
  // Only hardware counts mispredictions, and it samples.
  let sampled = mode === "samples";
  for (let i = 0; !sampled && i < records.length; i++) sampled = records.mispredicts.approximate(i) > 0;
  const event = [...new Set(events.map(eventKind))].sort().join("+") || null;
  return { mode, sampled, event, periodUnit: undefined };
}

/** What a record's offset counts from. */
interface Origin {
  readonly address: number;
  /** Of a symbol, where its fragment ends. */
  readonly end: number | undefined;
}

const ABSOLUTE: Origin = { address: 0, end: undefined };

class Origins {
  readonly #binary: Binary;
  readonly #names: NameTable;
  readonly #known: (Origin | null | undefined)[];

  constructor(binary: Binary, names: NameTable) {
    this.#binary = binary;
    this.#names = names;
    this.#known = new Array(names.size).fill(undefined);
  }

  /** `null` for a name that the binary lacks. */
  of(site: Site): Origin | null {
    if ((site & 1) === 0) return ABSOLUTE;
    const known = this.#known[site >> 1];
    return known === undefined ? this.#known[site >> 1] = this.#find(site >> 1) : known;
  }

  /** The address of one end of a record, which is in a function; or `OUTSIDE`, or `MISFIT`. */
  address(site: Site, offsets: CountList, record: number): number {
    const origin = this.of(site);
    if (origin === null) return MISFIT;
    const sum = origin.address + offsets.approximate(record);
    if (origin.end !== undefined) return sum < origin.end ? sum : MISFIT;
    if (sum === 0) return OUTSIDE;
    const { base } = this.#binary.elf;
    const address = site & 1 || base === 0n ? sum : Number(BigInt(offsets.get(record)) - base);
    return this.#binary.functionAt(address) ? address : OUTSIDE;
  }

  #find(id: number): Origin | null {
    const { symbols, elf } = this.#binary;
    const sole = symbols.soleFragmentIn(this.#names, id);
    if (sole) return { address: sole.address, end: sole.address + sole.size };
    const name = this.#names.name(id);
    const symbol = symbols.resolve(name);
    if (symbol) return { address: symbol.address, end: symbol.fragment.address + symbol.fragment.size };
    // BOLT makes a function of the part of a PLT section that it cannot give to a stub.
    const section = name.startsWith(PSEUDO_FUNCTION) ? elf.section(name.slice(PSEUDO_FUNCTION.length)) : undefined;
    return section ? { address: section.address, end: undefined } : null;
  }
}

import { basename } from "node:path";
import type { Binary } from "../binary/binary.ts";
import { addCounts, type Count } from "../io/count.ts";
import { HotlensError } from "../io/error.ts";
import type { Input } from "../io/input.ts";
import { BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import { eventKind } from "../profile/branch/merger.ts";
import { addTotals, type Totals } from "../recording/perf/aggregate/aggregate.ts";
import { boltEventName, isMemoryEvent } from "../recording/perf/aggregate/event_choice.ts";
import type { RecordedObject } from "../recording/perf/aggregate/locations.ts";
import { OUTSIDE } from "../recording/perf/placement.ts";
import type { Observation, Outside, OutsideReason } from "./observation.ts";
import { NO_FUNCTION } from "./placement.ts";
import { type PlacedRecording, placeRecording, type RecordingOptions } from "./recording_placement.ts";
import { BoltPlaces } from "./recording_places.ts";
import { addTraces } from "./recording_traces.ts";

export type { RecordingOptions };

/** Recordings of the right build have next to no mismatching traces; signals and faults of the hardware cause a few. */
const NOTABLE_MISMATCH = 0.05;

/** Reads a recording in any form, and gives its counts in a binary's functions and what fell elsewhere. */
export async function observeRecording(binary: Binary, input: Input, options: RecordingOptions): Promise<Observation> {
  return observePlaced(new BoltPlaces(binary, false), await placeRecording(binary.elf, input, options));
}

export function observePlaced(places: BoltPlaces, recording: PlacedRecording): Observation {
  const { binary } = places;
  const { aggregate: { file }, event, branches } = recording;
  const warnings = [...recording.warnings];
  const events = branches || event.name === "" ? [] : [boltEventName(recording.aggregate, event)];
  const builder = new BranchProfileBuilder({ mode: branches ? "branches" : "samples", events });
  let periods: Observation["periods"];
  if (branches) {
    const { checked, mismatching } = addTraces(builder, places, recording);
    if (mismatching > checked * NOTABLE_MISMATCH) {
      const percent = Math.round(100 * mismatching / checked);
      warnings.push(
        `${file}: ${percent}% of its traces do not follow the code of ${binary.file}; ` +
          "is it of another build, or was it recorded with a branch filter other than -j any?",
      );
    }
    addAccesses(builder, places, recording);
  } else {
    const sums = addSamples(builder, places, recording);
    if (event.total.period > 0) periods = { unit: periodUnit(event.name), sums };
  }
  const profile = builder.finish();
  if (profile.store.records.length === 0) {
    throw new HotlensError(`nothing in it can be counted in a function of ${binary.file}`, { file });
  }
  return { file, profile, sampled: true, periods, outside: findOutside(binary, recording), warnings };
}

function periodUnit(event: string): string {
  const kind = eventKind(event);
  return kind === "cpu-clock" || kind === "task-clock" ? "nanoseconds" : kind || "events";
}

/** Returns the sum of the periods of each record. */
function addSamples(
  builder: BranchProfileBuilder,
  places: BoltPlaces,
  { event, placement }: PlacedRecording,
): number[] {
  const sums = new Map<number, { count: Count; period: number }>();
  for (const { a, count, extra } of event.samples) {
    const address = placement.address(a);
    if (!places.binary.functionAt(address)) continue;
    const sum = sums.getOrInsert(address, { count: 0, period: 0 });
    sum.count = addCounts(sum.count, count);
    sum.period += Number(extra);
  }
  return [...sums].sort(([a], [b]) => a - b).map(([address, { count, period }]) => {
    builder.addSample(...places.of(address), count);
    return period;
  });
}

/** Like perf2bolt, this keeps only the loads from the binary's own variables. */
function addAccesses(
  builder: BranchProfileBuilder,
  places: BoltPlaces,
  { aggregate, placement }: PlacedRecording,
): void {
  const accesses = aggregate.events.filter(({ name }) => isMemoryEvent(name)).flatMap(({ accesses }) => [...accesses])
    .map(({ a, b, count }) => ({ address: placement.address(a), distance: b, count }))
    .sort((x, y) => x.address - y.address || x.distance - y.distance);
  for (const { address, distance, count } of accesses) {
    const [name, offset] = places.of(address);
    const variable = name === null ? undefined : places.variableAt(address + distance);
    if (variable) builder.addMemory(name, offset, ...variable, count);
  }
}

function findOutside(binary: Binary, { aggregate, event, branches, placement }: PlacedRecording): Outside[] {
  const { locations, programs, events, lost } = aggregate;
  const rows = new Map<string, { reason: OutsideReason; tally: Totals }>();
  const add = ([reason, name]: readonly [OutsideReason, string], tally: Totals) =>
    addTotals(rows.getOrInsert(name, { reason, tally: { samples: 0, period: 0, branches: 0 } }).tally, tally);
  const rowOf = (object: RecordedObject): [OutsideReason, string] => {
    const path = object.path || locations.unknown.path;
    return [
      object === locations.kernel ? "kernel" : "other object",
      path.startsWith("[") ? path : `[${basename(path)}]`,
    ];
  };
  for (const { objects, tallies } of programs) {
    const ranBinary = objects.values().some((id) => placement.isBinary(id));
    for (const [id, tally] of tallies[events.indexOf(event)] ?? []) {
      if (!ranBinary) add(["other process", "[other processes]"], tally);
      else if (!placement.isBinary(id)) add(rowOf(locations.objects[id]), tally);
    }
  }
  for (const { a, b, count, extra } of branches ? event.traces : event.samples) {
    const location = branches ? b : a;
    const id = locations.objectId(location);
    const address = placement.address(location);
    if (!placement.isBinary(id) || binary.functionAt(address)) continue;
    const isElsewhere = address === OUTSIDE && locations.objects[id].path === "";
    const tally = { samples: Number(count), branches: Number(count), period: Number(extra) };
    add(isElsewhere ? rowOf(locations.unknown) : ["no function", NO_FUNCTION], tally);
  }
  // What a lost sample held is unknown: it counts once, and weighs what the others do on average.
  const { total } = event;
  add(["lost", "[lost]"], { samples: lost, branches: lost, period: Math.round(lost * total.period / total.samples) });
  return Array.from(rows, ([name, { reason, tally }]): Outside => {
    if (branches) return { reason, name, count: tally.branches };
    return { reason, name, count: tally.samples, period: total.period > 0 ? tally.period : undefined };
  }).filter(({ count }) => count > 0);
}

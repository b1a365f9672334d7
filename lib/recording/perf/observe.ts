/** From the sums of a perf recording to the observation of one of its events. */
import { isClock, MIN_CLOCK_PERIOD, parseEventName } from "../../observation/event_name.ts";
import type { Metric } from "../../observation/metric.ts";
import {
  emptyGroup,
  type Gap,
  LOST,
  type Observation,
  OTHER_PROCESSES,
  type ProcessGroup,
} from "../../observation/observation.ts";
import { formatShare } from "../../table/numbers.ts";
import type { Aggregate, EventCounts, RecordedEvent, Totals } from "./aggregate/aggregate.ts";
import type { EventChoice } from "./aggregate/event_choice.ts";

/** A smaller share of missing samples is made up for without a word. */
const NOTABLE_LOSS = 0.01;

/** Adds the counts of one event in one group of processes. */
type Filler = (group: ProcessGroup, counts: EventCounts, event: RecordedEvent) => void;

/** The records as they are, each counting once: what BOLT's formats hold. */
export function observeRecords(aggregate: Aggregate, choice: EventChoice): Observation {
  const mode = choice.branches ? "branches" : "samples";
  const metric: Metric = { mode, sampled: true, event: null, periodUnit: undefined };
  return observe(aggregate, choice, metric, (group, counts) => {
    if (choice.branches) addTraces(group, counts);
    else for (const { a, count } of counts.samples) group.points.add(a, count);
  });
}

/**
 * What the run cost. A sample stands for its period of the event. Only where that event is the taken branch are its
 * branch records a fair draw of all branches; otherwise slow code has more than its share, and they make no cost.
 */
export function observeEvent(aggregate: Aggregate, choice: EventChoice): Observation {
  const { event, branches } = choice;
  const { kind } = parseEventName(event.name);
  const hasPeriods = event.total.period > 0;
  const hasWholeStacks = branches && !event.details?.filtersBranches;
  if (hasWholeStacks && kind === "taken-branches") {
    return hasPeriods ? observeTakenBranches(aggregate, choice) : observeRecords(aggregate, choice);
  }
  if (!event.hasPoints || aggregate.format === "preaggregated" && branches) return observeRecords(aggregate, choice);
  return observeSamples(aggregate, choice, hasWholeStacks);
}

function observeSamples(aggregate: Aggregate, choice: EventChoice, alsoBranches: boolean): Observation {
  const { places } = aggregate;
  const { kind } = parseEventName(choice.event.name);
  const hasPeriods = choice.event.total.period > 0;
  const periodUnit = !hasPeriods ? undefined : isClock(kind) ? "nanoseconds" : kind || "events";
  const excludes = exclusionOf(choice.event);
  const metric: Metric = { mode: "samples", sampled: true, event: kind || null, periodUnit, alsoBranches, excludes };
  const leastPeriod = isClock(kind) && isKernelTimer(choice.event) ? MIN_CLOCK_PERIOD : 0;
  const weigh = (samples: number, period: number) => hasPeriods ? Math.max(period, samples * leastPeriod) : samples;
  const observation = observe(aggregate, choice, metric, (group, counts, event) => {
    for (const { a, count, extra } of counts.samples) group.points.add(a, count, weigh(Number(count), Number(extra)));
    if (counts.stacks) group.stacks.push(counts.stacks);
    if (alsoBranches) addTraces(group, counts);
    // What a missing sample held is unknown: each group gets its share, at the weight that its own have on average.
    const missing = missingShare(aggregate, event);
    const samples = sumOf(counts, "samples");
    if (missing * samples === 0) return;
    const weight = missing * weigh(samples, sumOf(counts, "period"));
    const lost = places.locate(places.module(LOST, "none"), 0);
    group.points.add(lost, missing * samples, hasPeriods ? Math.round(weight) : weight);
  });
  const warnings = [...observation.warnings, ...lossWarnings(aggregate, choice)];
  if (!alsoBranches || !hasPeriods) return { ...observation, warnings };
  const period = total(
    choice,
    (event) => weigh(event.total.samples, event.total.period) * (1 + missingShare(aggregate, event)),
  );
  const periodPerCount = period / total(choice, (event) => event.total.branches);
  return { ...observation, branchSampling: { countPerRecord: 1, periodPerCount }, warnings };
}

/** Each trace is counted as often as it ran in the whole run, by the best estimate. */
function observeTakenBranches(aggregate: Aggregate, choice: EventChoice): Observation {
  const metric: Metric = { mode: "branches", sampled: true, event: null, periodUnit: "instructions" };
  const scales = new Map(choice.parts.map((event) => {
    const unshared = aggregate.groups.reduce((sum, { events }) => sum + (events[event.index]?.unshared ?? 0), 0);
    const period = event.total.period - sumOf(aggregate.unwanted.of(event.index), "period");
    return [event, (1 + missingShare(aggregate, event)) * period / (period - unshared)];
  }));
  const countPerRecord = total(choice, ({ total }) => total.period) / total(choice, ({ total }) => total.branches);
  const observation = observe(aggregate, choice, metric, ({ traces }, counts, event) => {
    const scale = scales.get(event)!;
    for (const { a, b, c, count } of counts.traceShares) traces.add(a, b, c, Math.round(Number(count) * scale), 0);
  });
  return {
    ...observation,
    gaps: observation.gaps.map((gap) => ({ ...gap, count: Math.round(gap.count * countPerRecord) })),
    branchSampling: { countPerRecord, periodPerCount: 1 },
    warnings: [...observation.warnings, ...lossWarnings(aggregate, choice)],
  };
}

function observe(aggregate: Aggregate, choice: EventChoice, metric: Metric, fill: Filler): Observation {
  const { file, places, host, course } = aggregate;
  const groups = aggregate.groups.flatMap(({ program, modules, events }) => {
    const parts = choice.parts.filter(({ index }) => events[index]);
    if (parts.length === 0) return [];
    const group = emptyGroup(program, modules);
    for (const event of parts) fill(group, events[event.index], event);
    return group;
  });
  const gaps = gapsOf(aggregate, choice, metric);
  const warnings = [...aggregate.warnings, ...choice.warnings];
  return { file, metric, eventName: choice.event.name, places, groups, gaps, host, course, warnings };
}

function addTraces({ traces }: ProcessGroup, counts: EventCounts): void {
  for (const { a, b, c, count, extra } of counts.traces) traces.add(a, b, c, count, extra);
  for (const branch of counts.returns) traces.returns.add(branch);
}

/** A clock that is read in a group has no timer, and samples that perf inject makes may come faster than any. */
function isKernelTimer({ details }: RecordedEvent): boolean {
  return !details || !details.isCounted && (details.pace === 0 || details.pace > MIN_CLOCK_PERIOD / 2);
}

function exclusionOf({ name, details }: RecordedEvent): Metric["excludes"] {
  return details?.excludes ?? parseEventName(name).excludes;
}

/** Text does not say whose the lost samples were. */
function lostOf({ lost, events }: Aggregate, { details, total }: RecordedEvent): number {
  if (details) return details.isCounted ? 0 : details.lost;
  return lost && lost * total.samples / events.reduce((sum, { total }) => sum + total.samples, 0);
}

/** The samples that an event lacks, for each that it has. The counters of a group are stopped together. */
function missingShare(aggregate: Aggregate, event: RecordedEvent): number {
  const throttled = event.details?.isCounted
    ? Math.max(...aggregate.events.map(({ details }) => details!.isCounted ? details!.throttled : 0))
    : event.details?.throttled ?? 0;
  return (lostOf(aggregate, event) + throttled) / event.total.samples || 0;
}

function lossWarnings(aggregate: Aggregate, choice: EventChoice): string[] {
  const missing = total(choice, (event) => missingShare(aggregate, event) * event.total.samples);
  const share = missing / (missing + total(choice, ({ total }) => total.samples));
  if (!(share >= NOTABLE_LOSS)) return [];
  const isLost = total(choice, (event) => lostOf(aggregate, event)) * 2 >= missing;
  return [
    `${aggregate.file}: ${formatShare(share, 0)} of its samples ${
      isLost ? "were lost" : "were not taken, as the kernel throttled the event"
    }; they are taken to be like the rest. Record at a lower rate`,
  ];
}

function gapsOf(aggregate: Aggregate, choice: EventChoice, { mode }: Metric): Gap[] {
  const { places, groups, unwanted } = aggregate;
  const gap = (kind: Gap["kind"], name: string, count: number) =>
    count > 0 ? [{ kind, name, records: count, count }] : [];
  const others = gap("other process", OTHER_PROCESSES, total(choice, ({ index }) => sumOf(unwanted.of(index), mode)));
  if (mode === "samples") return others;
  // The kernel's branches are counted, but make no traces.
  const inKernel = total(
    choice,
    ({ index }) =>
      groups.reduce((sum, { events }) => sum + (events[index]?.totals.get(places.kernel.id)?.branches ?? 0), 0),
  );
  const lost = total(choice, (event) => lostOf(aggregate, event));
  return [...others, ...gap("kernel", places.kernel.path, inKernel), ...gap("lost", LOST, lost)];
}

function total({ parts }: EventChoice, valueOf: (event: RecordedEvent) => number): number {
  return parts.reduce((sum, event) => sum + valueOf(event), 0);
}

function sumOf({ totals }: EventCounts, field: keyof Totals): number {
  return totals.values().reduce((sum, own) => sum + own[field], 0);
}

/** From the sums of a perf recording to the observation of one of its events. */
import { eventKind, type Metric } from "../../observation/metric.ts";
import {
  emptyGroup,
  type Gap,
  LOST,
  type Observation,
  OTHER_PROCESSES,
  type ProcessGroup,
} from "../../observation/observation.ts";
import type { Aggregate, CountedGroup, EventCounts, Totals } from "./aggregate/aggregate.ts";
import type { EventChoice } from "./aggregate/event_choice.ts";

export function observeEvent(aggregate: Aggregate, choice: EventChoice): Observation {
  const { file, places, host } = aggregate;
  return {
    file,
    metric: metricOf(choice),
    eventName: choice.event.name,
    places,
    groups: aggregate.groups.filter(({ events }) => events[choice.event.index])
      .map((group) => observeGroup(aggregate, group, choice)),
    gaps: gapsOf(aggregate, choice),
    host,
    course: aggregate.course,
    warnings: [...aggregate.warnings, ...choice.warnings],
  };
}

function metricOf({ event, branches }: EventChoice): Metric {
  if (branches) return { mode: "branches", sampled: true, event: null, periodUnit: undefined };
  const kind = eventKind(event.name);
  const unit = kind === "cpu-clock" || kind === "task-clock" ? "nanoseconds" : kind || "events";
  return { mode: "samples", sampled: true, event: kind || null, periodUnit: event.total.period > 0 ? unit : undefined };
}

function observeGroup({ places, lost }: Aggregate, counted: CountedGroup, choice: EventChoice): ProcessGroup {
  const { index, total } = choice.event;
  const counts = counted.events[index];
  const group = emptyGroup(counted.program, counted.modules);
  if (choice.branches) {
    for (const { a, b, c, count, extra } of counts.traces) group.traces.add(a, b, c, count, extra);
    for (const branch of counts.returns) group.traces.returns.add(branch);
    return group;
  }
  for (const { a, count, extra } of counts.samples) {
    group.points.add(a, count, Number(total.period > 0 ? extra : count));
  }
  if (counts.stacks) group.stacks.push(counts.stacks);
  if (lost === 0) return group;
  // What a lost sample held is unknown: each group gets its share, at the weight that the others have on average.
  const share = lost * sumOf(counts, "samples") / total.samples;
  const weight = total.period > 0 ? Math.round(share * total.period / total.samples) : share;
  group.points.add(places.locate(places.module(LOST, "none"), 0), share, weight);
  return group;
}

function gapsOf({ places, groups, unwanted, lost }: Aggregate, { event, branches }: EventChoice): Gap[] {
  const gap = (kind: Gap["kind"], name: string, count: number) =>
    count > 0 ? [{ kind, name, records: count, count }] : [];
  const others = gap(
    "other process",
    OTHER_PROCESSES,
    sumOf(unwanted.of(event.index), branches ? "branches" : "samples"),
  );
  if (!branches) return others;
  // The kernel's branches are counted, but make no traces.
  const inKernel = groups.reduce(
    (sum, { events }) => sum + (events[event.index]?.totals.get(places.kernel.id)?.branches ?? 0),
    0,
  );
  return [...others, ...gap("kernel", places.kernel.path, inKernel), ...gap("lost", LOST, lost)];
}

function sumOf({ totals }: EventCounts, field: keyof Totals): number {
  return totals.values().reduce((sum, own) => sum + own[field], 0);
}

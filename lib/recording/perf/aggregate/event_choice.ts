import { HotlensError, quoted } from "../../../io/error.ts";
import type { Aggregate, RecordedEvent } from "./aggregate.ts";

/** The event to be used, and whether by its branch records. */
export interface EventChoice {
  event: RecordedEvent;
  branches: boolean;
  warnings: string[];
}

/** Events that say where the time went, the best first. */
const PREFERRED = [/(^|[/-])cycles\b/, /^(cpu|task)-clock\b/, /\binstructions\b/];

export function isMemoryEvent(name: string): boolean {
  return name.includes("mem-loads");
}

/** An event's name in BOLT's formats, where it has the colon with which perf script prints it. */
export function boltEventName({ format }: Aggregate, { name }: RecordedEvent): string {
  return name === "" || format === "preaggregated" ? name : `${name.replace(/\s/g, "_")}:`;
}

/**
 * Picks one event. The default does not depend on the order of the events, which differs between the forms of one
 * recording: one with branch records, then cycles, a clock, instructions, and then the one with the most samples.
 */
export function chooseEvent(aggregate: Aggregate, wanted: { event?: string; branches?: boolean }): EventChoice {
  const { file } = aggregate;
  const warnings = [];
  const events = aggregate.events.filter(({ total }) => total.samples > 0 || total.branches > 0);
  if (events.length === 0) throw new HotlensError("the recording holds no samples", { file });
  const rank = (event: RecordedEvent) => {
    const preference = PREFERRED.findIndex((pattern) => pattern.test(event.name));
    const lacksBranches = wanted.branches !== false && !event.hasTraces;
    return (lacksBranches ? 10 : 0) + (preference < 0 ? PREFERRED.length : preference);
  };
  events.sort((a, b) => rank(a) - rank(b) || b.total.samples - a.total.samples);
  const event = wanted.event === undefined ? events[0] : namedEvent(events, wanted.event, file);
  if (wanted.event === undefined && events.length > 1) {
    warnings.push(
      `${file}: using the event ${nameOf(event)}; the recording also has ${listEvents(events.slice(1))}, ` +
        "which the option `event` (--event) selects",
    );
  }
  const branches = wanted.branches ?? event.hasTraces;
  if (branches && !event.hasTraces) {
    throw new HotlensError(`the event ${nameOf(event)} has no branch records; record with -j any,u`, { file });
  }
  if (!branches && !event.hasPoints) throw new HotlensError(noAddresses(aggregate, event), { file });
  if (branches && aggregate.format === "preaggregated" && event.hasPoints) {
    warnings.push(`${file}: the S records are left aside, since there are branch records; -ba takes them instead`);
  }
  return { event, branches, warnings };
}

/** A name stands for itself with any modifiers and any PMU: `cycles` for `cycles:u` and `cpu_core/cycles/`. */
function namedEvent(events: RecordedEvent[], wanted: string, file: string): RecordedEvent {
  const exact = events.filter(({ name }) => name === wanted);
  const found = exact.length > 0
    ? exact.slice(0, 1)
    : events.filter(({ name }) => name.startsWith(`${wanted}:`) || name.split(/[/:,]/).slice(0, 2).includes(wanted));
  if (found.length === 1) return found[0];
  const reason = found.length === 0
    ? `it has no samples of the event ${quoted(wanted)}, only of ${listEvents(events)}`
    : `the event ${quoted(wanted)} may be any of ${listEvents(found)}`;
  throw new HotlensError(reason, { file });
}

function noAddresses({ format }: Aggregate, event: RecordedEvent): string {
  if (format === "preaggregated") return "it has no S records, which plain samples need";
  const remedy = format === "script" ? "; add ip or brstack to perf script's -F" : "";
  return `the samples of ${nameOf(event)} have no addresses${remedy}`;
}

function nameOf({ name }: RecordedEvent): string {
  return name || "(unnamed)";
}

function listEvents(events: RecordedEvent[]): string {
  const SHOWN = 12;
  const list = events.slice(0, SHOWN).map((event) => `${nameOf(event)} (${event.total.samples} samples)`);
  return list.join(", ") + (events.length > SHOWN ? ` and ${events.length - SHOWN} more` : "");
}

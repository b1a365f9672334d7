import { HotlensError, quoted } from "../../../io/error.ts";
import { isClock, parseEventName } from "../../../observation/event_name.ts";
import type { Aggregate, RecordedEvent } from "./aggregate.ts";
import { isContextSwitch } from "./blocking.ts";

/** The event to be used, and whether by its branch records. */
export interface EventChoice {
  event: RecordedEvent;
  /** With the same event on each other kind of core, which perf records apart. */
  parts: RecordedEvent[];
  branches: boolean;
  warnings: string[];
}

/** Events that say where the time went, the best first. */
const PREFERRED: readonly ((kind: string) => boolean)[] = [
  (kind) => kind === "cycles",
  isClock,
  (kind) => kind === "ref-cycles",
  (kind) => kind === "instructions",
];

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
    const preference = PREFERRED.findIndex((isIt) => isIt(parseEventName(event.name).kind));
    const lacksBranches = wanted.branches !== false && !event.hasTraces;
    return (lacksBranches ? 10 : 0) + (preference < 0 ? PREFERRED.length : preference);
  };
  events.sort((a, b) => rank(a) - rank(b) || b.total.samples - a.total.samples);
  const parts = wanted.event === undefined ? onEveryCore(events) : namedEvent(events, wanted.event, file);
  const [event] = parts;
  const others = events.filter((other) =>
    // Samples of context switches are used already, for the stacks of the time spent blocked.
    !parts.includes(other) && !(aggregate.course?.blocked !== undefined && isContextSwitch(other.name))
  );
  if (wanted.event === undefined && others.length > 0) {
    warnings.push(
      `${file}: using the event ${nameOf(event)}; the recording also has ${listEvents(others)}, ` +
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
  return { event, parts, branches, warnings };
}

/** The first event, and those that count the same on the other kinds of core. */
function onEveryCore(events: readonly RecordedEvent[]): RecordedEvent[] {
  const first = parseEventName(events[0].name);
  const byCore = new Map([[first.core, events[0]]]);
  for (const event of first.core ? events : []) {
    const { kind, core, excludes } = parseEventName(event.name);
    if (core && kind === first.kind && excludes === first.excludes) byCore.getOrInsert(core, event);
  }
  return [...byCore.values()];
}

/** A name stands for itself with any modifiers and any PMU: `cycles` for `cycles:u` and `cpu_core/cycles/`. */
function namedEvent(events: RecordedEvent[], wanted: string, file: string): RecordedEvent[] {
  const exact = events.filter(({ name }) => name === wanted);
  const found = exact.length > 0
    ? exact.slice(0, 1)
    : events.filter(({ name }) =>
      name.startsWith(`${wanted}:`) || name.split(/[/:,]/).slice(0, 2).includes(wanted) || isSpellingOf(name, wanted)
    );
  if (found.length > 0 && onEveryCore(found).length === found.length) return found;
  const reason = found.length === 0
    ? `it has no samples of the event ${quoted(wanted)}, only of ${listEvents(events)}`
    : `the event ${quoted(wanted)} may be any of ${listEvents(found)}`;
  throw new HotlensError(reason, { file });
}

function isSpellingOf(name: string, wanted: string): boolean {
  const own = parseEventName(name);
  const { kind, core = own.core, excludes = own.excludes } = parseEventName(wanted);
  return kind === own.kind && core === own.core && excludes === own.excludes;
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

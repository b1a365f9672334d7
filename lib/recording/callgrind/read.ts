/** From callgrind's and cachegrind's files to an observation. */
import { basename } from "node:path";
import { HotlensError, quoted } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import { streamLines } from "../../io/line_reader.ts";
import type { Metric } from "../../observation/metric.ts";
import { emptyGroup, type Observation, type ProcessGroup } from "../../observation/observation.ts";
import { type ObservedModule, Places } from "../../observation/places.ts";
import { CallgrindParser, type CallgrindSink, type CodePosition, type PartHeader, UNKNOWN } from "./parser.ts";

const INSTRUCTIONS = "Ir";
const SYSTEM_CALLS = "sysCount";
/** Events that are measured, and so differ from run to run. All others are counted or simulated. */
const TIME = /time|cpu|wall|sample|\(\d*[mnuµ]?s\)/i;
/** Code without a symbol goes by its address, which another build does not share. */
const NAMELESS = /^(\?\?\?|0x[0-9a-f]+( \[\w+\])?)$/;
/** The depth of recursion and the callers, as in `fib'2'main`. Rust's lifetimes follow a space, `<` or `&`. */
const CONTEXT = /(?<![\s<&(,])'.*$/s;

/**
 * The parts of a file add up, as do files that were joined. With the addresses of instructions and their jumps, it gives
 * blocks and edges. Without addresses it gives functions by name.
 */
export async function readCallgrind(
  input: Input,
  options: { event?: string; branches?: boolean },
): Promise<Observation> {
  const file = input.name;
  const collector = new Collector(file, options.event);
  const parser = new CallgrindParser(collector);
  let endsInsideLine = false;
  for await (const lines of streamLines(input.chunks(), file)) {
    while (lines.next()) {
      try {
        parser.line(lines);
      } catch (error) {
        if (!(error instanceof HotlensError && lines.unterminated && collector.hasCost)) throw error;
        endsInsideLine = true;
      }
    }
  }
  if (!collector.hasCost) throw new HotlensError("it holds no costs", { file });
  const isCutShort = endsInsideLine || parser.isCutShort;
  const observation = collector.finish(options.branches ?? true);
  const warnings = isCutShort ? [`${file}: it is cut short before its total; using what it holds`] : [];
  return { ...observation, course: { ...observation.course, isCutShort }, warnings };
}

/** What one process did, by place. */
class ProcessCounts {
  readonly modules = new Map<string, ObservedModule>();
  readonly costs = new Map<number, number>();
  /** A repeated string instruction counts once for each repetition, and jumps to itself. */
  readonly repetitions = new Map<number, number>();
  readonly transfers: [from: number, to: number, count: number][] = [];

  constructor(readonly pid: number, readonly command: string) {}

  /** The first word of the command may be a script, or a link of another name. */
  get program(): ObservedModule | undefined {
    const files = [...this.modules].filter(([object]) => object !== UNKNOWN).map(([, module]) => module);
    const name = basename(this.command.split(" ")[0]);
    return files.find(({ path }) => basename(path) === name) ?? files.find(({ path }) => !/\.so\b/.test(path));
  }
}

class Collector implements CallgrindSink {
  hasCost = false;
  readonly #file: string;
  readonly #places: Places;
  readonly #processes = new Map<string, ProcessCounts>();
  /** In a file without addresses, the offset that stands for each function. */
  readonly #offsets = new Map<string, number>();
  #event: string | undefined;
  #hasAddresses: boolean | undefined;
  #hasJumps = false;
  #process!: ProcessCounts;
  #column = 0;
  #systemCallColumn = -1;
  #systemCalls = 0;

  constructor(file: string, event: string | undefined) {
    this.#file = file;
    this.#places = new Places(file);
    this.#event = event === "instructions" ? INSTRUCTIONS : event;
  }

  part({ pid, command, events, hasAddresses }: PartHeader): void {
    const file = this.#file;
    this.#event ??= events[0];
    this.#column = events.indexOf(this.#event);
    if (this.#column < 0) {
      throw new HotlensError(`it has no event ${quoted(this.#event)}, only ${events.join(", ")}`, { file });
    }
    if (hasAddresses !== (this.#hasAddresses ??= hasAddresses)) {
      throw new HotlensError("some of its parts have the addresses of instructions, and some do not", { file });
    }
    this.#systemCallColumn = events.indexOf(SYSTEM_CALLS);
    this.#process = this.#processes.getOrInsertComputed(
      `${pid} ${command}`,
      () => new ProcessCounts(this.#processes.size, command),
    );
  }

  cost(at: CodePosition, costs: readonly number[]): void {
    const cost = costs[this.#column] ?? 0;
    this.#systemCalls += costs[this.#systemCallColumn] ?? 0;
    if (cost === 0) return;
    this.hasCost = true;
    addTo(this.#process.costs, this.#locate(at), cost);
  }

  transfer(from: CodePosition, to: CodePosition, count: number, isCall: boolean): void {
    this.#hasJumps ||= !isCall;
    if (count === 0 || !this.#hasAddresses) return;
    const source = this.#locate(from);
    const target = this.#locate(to);
    if (source === target) addTo(this.#process.repetitions, source, count);
    else this.#process.transfers.push([source, target, count]);
  }

  finish(wantsBranches: boolean): Observation {
    const eventName = this.#event!;
    const isInstructions = eventName === INSTRUCTIONS;
    const hasEdges = wantsBranches && isInstructions && this.#hasJumps && this.#hasAddresses!;
    const unit = isInstructions ? "instructions" : eventName;
    const metric: Metric = hasEdges
      ? { mode: "branches", sampled: false, event: null, periodUnit: undefined, hasExecutions: true }
      : { mode: "samples", sampled: TIME.test(eventName), event: unit, periodUnit: unit };
    return {
      file: this.#file,
      metric,
      eventName,
      places: this.#places,
      groups: Array.from(this.#processes.values(), (counts) => groupOf(counts, hasEdges)),
      gaps: [],
      host: {},
      course: this.#systemCallColumn < 0 ? {} : { systemCalls: this.#systemCalls },
      warnings: [],
    };
  }

  #locate({ object, fn, address }: CodePosition): number {
    const module = this.#process.modules.getOrInsertComputed(object, () => this.#moduleOf(object));
    const offset = this.#hasAddresses ? address : this.#offsets.getOrInsert(fn, this.#offsets.size);
    if (!module.labels.has(offset) && !NAMELESS.test(fn)) module.labels.set(offset, fn.replace(CONTEXT, ""));
    return this.#places.locate(module, offset);
  }

  #moduleOf(object: string): ObservedModule {
    const { pid, command } = this.#process;
    if (this.#hasAddresses) {
      return object === UNKNOWN
        ? this.#places.module("", "loose", undefined, pid)
        : this.#places.module(object, "link");
    }
    // Cachegrind and Xdebug name no objects, so all is the command's.
    const hasObjects = object !== UNKNOWN || this.#process.modules.size > 0;
    const whole = hasObjects ? "" : command.split(" ")[0];
    return this.#places.module(object === UNKNOWN ? whole || "[unknown]" : object, "names");
  }
}

function groupOf(counts: ProcessCounts, hasEdges: boolean): ProcessGroup {
  const group = emptyGroup(counts.program, counts.modules.values().map(({ id }) => id));
  for (const [place, cost] of counts.costs) {
    const repetitions = hasEdges ? counts.repetitions.get(place) ?? 0 : 0;
    if (cost > 0) group.points.add(place, Math.max(1, cost - repetitions), cost);
  }
  for (const [from, to, count] of hasEdges ? counts.transfers : []) group.jumps.add(from, to, count);
  return group;
}

function addTo(sums: Map<number, number>, place: number, count: number): void {
  sums.set(place, (sums.get(place) ?? 0) + count);
}

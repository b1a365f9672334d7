/** The syntax of callgrind's files, of which cachegrind's are a subset (Valgrind's manual, "Callgrind Format"). */
import { quoted } from "../../io/error.ts";
import type { LineReader } from "../../io/line_reader.ts";

/** Where a cost lies. The address is 0 in a file that has none. */
export interface CodePosition {
  readonly object: string;
  readonly fn: string;
  readonly address: number;
}

/** What the header of a part says. */
export interface PartHeader {
  creator: string;
  pid: string;
  command: string;
  events: string[];
  hasAddresses: boolean;
}

export interface CallgrindSink {
  /** Before the first cost line under a header. */
  part(header: PartHeader): void;
  /** Self cost, by event. Those that are missing are 0. */
  cost(at: CodePosition, costs: readonly number[]): void;
  /** A call or a taken jump. */
  transfer(from: CodePosition, to: CodePosition, count: number, isCall: boolean): void;
}

/** For an object, a file or a function. */
export const UNKNOWN = "???";

/** The table of names that each key of the body uses. */
const TABLES: ReadonlyMap<string, "object" | "file" | "function"> = new Map([
  ...["ob", "cob"].map((key) => [key, "object"] as const),
  ...["fl", "fi", "fe", "cfi", "cfl", "jfi"].map((key) => [key, "file"] as const),
  ...["fn", "cfn", "jfn"].map((key) => [key, "function"] as const),
]);
const NUMBER = /^(\d+|0x[0-9a-fA-F]+)$/;

export class CallgrindParser {
  readonly #sink: CallgrindSink;
  readonly #header: PartHeader = { creator: "", pid: "", command: "", events: [], hasAddresses: false };
  readonly #names = new Map<string, string>();
  #isInHeader = true;
  /** The positions of the last cost line, one for each column. */
  #positions = [0];
  #object = UNKNOWN;
  #function = UNKNOWN;
  #calledObject: string | undefined;
  #calledFunction: string | undefined;
  #jumpedFunction: string | undefined;
  /** A call or a jump, whose source is on the next line. */
  #pending: { to: CodePosition; count: number; isCall: boolean } | undefined;
  /** Of the first event, since the last stated total. */
  #sum = 0;
  #isClosed = false;

  constructor(sink: CallgrindSink) {
    this.#sink = sink;
  }

  /** Valgrind's tools end each part with its total. Cachegrind alone names no creator, and has descriptions. */
  get isCutShort(): boolean {
    const { creator } = this.#header;
    return this.#pending !== undefined || (!this.#isClosed && /^(callgrind-|cachegrind)/.test(creator));
  }

  line(lines: LineReader): void {
    const text = lines.text();
    if (text.startsWith("#")) return;
    const [, key, separator, value] = /^([a-z]+)([:=]) *(.*)$/s.exec(text) ?? [];
    if (separator === ":") return this.#headerLine(key, value, lines);
    // The rest of a command that has line breaks.
    if (this.#header.events.length === 0 && this.#header.command !== "" && !TABLES.has(key)) return;
    if (this.#isInHeader) this.#beginBody(lines);
    if (separator === "=") this.#bodyLine(key, value, lines);
    else this.#costLine(text, lines);
  }

  #headerLine(key: string, value: string, lines: LineReader): void {
    const header = this.#header;
    if (key === "totals" || (key === "summary" && !this.#isInHeader)) return this.#close(key, value, lines);
    this.#isInHeader = true;
    if (key === "creator") header.creator = value;
    else if (key === "desc") header.creator ||= "cachegrind";
    else if (key === "pid") header.pid = value;
    else if (key === "cmd") header.command = value;
    else if (key === "events") header.events = value.split(/\s+/);
    else if (key === "positions") {
      const columns = value.split(/\s+/);
      header.hasAddresses = columns[0] === "instr";
      this.#positions = columns.map(() => 0);
    }
  }

  /** Callgrind's `summary:` may differ from the sum of the costs, but `totals:` never does. */
  #close(key: string, value: string, lines: LineReader): void {
    const stated = this.#number(value.split(/\s+/)[0] || "0", lines);
    if (key === "totals" && stated !== this.#sum && this.#header.creator.startsWith("callgrind-")) {
      throw lines.error(`the costs add up to ${this.#sum}, not to this total of ${stated}, so some lines are damaged`);
    }
    this.#sum = 0;
    this.#isClosed = true;
  }

  #beginBody(lines: LineReader): void {
    if (this.#header.events.length === 0) {
      throw lines.error("expected a line that starts with `events:` before this one");
    }
    this.#isInHeader = false;
    this.#isClosed = false;
    this.#sink.part({ ...this.#header });
  }

  #bodyLine(key: string, value: string, lines: LineReader): void {
    if (key === "calls" || key === "jump" || key === "jcnd") return this.#transferLine(key, value, lines);
    const table = TABLES.get(key);
    if (!table) throw lines.error(`expected a key such as fn or calls, found ${quoted(key)}`);
    const name = this.#name(table, value, lines);
    if (key === "ob") this.#object = name;
    else if (key === "fn") this.#function = name;
    else if (key === "cob") this.#calledObject = name;
    else if (key === "cfn") this.#calledFunction = name;
    else if (key === "jfn") this.#jumpedFunction = name;
  }

  /** `(7) name` defines an id, and `(7)` uses it. */
  #name(table: string, value: string, lines: LineReader): string {
    const [, id, name] = /^\((\d+)\)\s*(.*)$/s.exec(value) ?? [];
    if (id === undefined) return value || UNKNOWN;
    if (name !== "") this.#names.set(table + id, name);
    const known = this.#names.get(table + id);
    if (known === undefined) throw lines.error(`the ${table} (${id}) has not been named`);
    return known;
  }

  /** Valgrind writes `jcnd=taken/executed`, and its manual `jcnd=executed taken`. */
  #transferLine(key: string, value: string, lines: LineReader): void {
    const fields = value.split(/\s+/);
    if (key === "jcnd" && !fields[0].includes("/")) fields.shift();
    const count = this.#number(fields[0]?.split("/")[0], lines);
    const address = this.#header.hasAddresses ? this.#position(fields[1], 0, lines) : 0;
    const isCall = key === "calls";
    const object = isCall ? this.#calledObject ?? this.#object : this.#object;
    const fn = (isCall ? this.#calledFunction : this.#jumpedFunction) ?? this.#function;
    this.#pending = { to: { object, fn, address }, count, isCall };
    this.#calledObject = this.#jumpedFunction = undefined;
  }

  #costLine(text: string, lines: LineReader): void {
    const fields = text.trimStart().split(/\s+/);
    const positions = this.#positions = this.#positions.map((_, column) =>
      this.#position(fields[column], column, lines)
    );
    const costs = fields.slice(positions.length).map((field) => field === "." ? 0 : this.#signed(field, lines));
    const at = { object: this.#object, fn: this.#function, address: this.#header.hasAddresses ? positions[0] : 0 };
    const pending = this.#pending;
    this.#pending = undefined;
    if (pending) this.#sink.transfer(at, pending.to, pending.count, pending.isCall);
    // The line after a call has the cost of the callee.
    if (pending?.isCall || costs.length === 0) return;
    this.#sum += costs[0];
    this.#sink.cost(at, costs);
  }

  #position(field: string | undefined, column: number, lines: LineReader): number {
    const last = this.#positions[column];
    if (field === "*") return last;
    if (field?.startsWith("+")) return last + this.#number(field.slice(1), lines);
    return field?.startsWith("-")
      ? Math.max(0, last - this.#number(field.slice(1), lines))
      : this.#number(field, lines);
  }

  /** Memory that is freed is a negative cost to Xdebug. */
  #signed(field: string, lines: LineReader): number {
    return field.startsWith("-") ? -this.#number(field.slice(1), lines) : this.#number(field, lines);
  }

  #number(field: string | undefined, lines: LineReader): number {
    if (field !== undefined && NUMBER.test(field) && Number(field) <= 2 ** 64) return Number(field);
    throw lines.error(`expected a number, found ${field === undefined ? "the end of the line" : quoted(field)}`);
  }
}

/**
 * The fields of a sample in `perf script` text. Each may be missing, but their order is fixed:
 *
 *     command pid/tid [cpu] time: period event: data-address address symbol+0xoffset (file)
 *
 * Commands and symbols may hold spaces and look like numbers. What tells the numbers apart is the width of their
 * columns; text whose spaces have been squeezed is read by the order alone.
 */
import { NO_PID } from "../stream/records.ts";

export interface SampleFields {
  /** The pid where both are given; otherwise the one number, which by default is the tid. */
  pid: number;
  tid: number;
  command: string;
  period: number;
  event: string;
  /** What the instruction touched. */
  data: PrintedAddress | undefined;
  place: PrintedAddress | undefined;
}

export interface PrintedAddress {
  /** The address, as two signed words. */
  low: number;
  high: number;
  symbol: string | undefined;
  symbolOffset: number | undefined;
  path: string | undefined;
}

const TIME = /(?:^|\s)\d+\.\d+:(?=\s|$)/;
const PERIOD_AND_EVENT = /^(?:\s+(\d+))??\s+(\S+):(?=\s|$)/;
const EVENT = /(?:^|\s)(\S+):(?=\s+[0-9a-f]+(?:\s|$)|$)/;
/** An address has a column of 16 and a space before it. A pid has at most 7. */
const ADDRESS_COLUMN = 17;
const PERIOD_COLUMN = 10;
const TASK = /(?:^|\s)(-?\d+)(?:\/(-?\d+))?(\s+\[-?\d+\])?(\s+[KUHGgMESp]{1,3})?\s*$/;
/** A C++ symbol may hold brackets too, but no path follows them. */
const LAST_FILE = / \(((?:[/[]|\.+\/).*|[^ ()]+)\)$/;
/** Registers, the instruction's bytes, the physical address and page sizes are printed after the file. */
const FILE_BEFORE_FIELDS = / \(((?:[/[]|\.+\/).*)\)\s[^)]*$/;
/** `-F +dsoff` adds the offset into the file. */
const FILE_SUFFIX = /( \(deleted\))?(\+0x[0-9a-f]+)?$/;

/** Reads a line up to its branches, if it has any. Gives `undefined` if the line is no sample. */
export function parseSampleFields(line: string, hasBranches: boolean): SampleFields | undefined {
  const fields: SampleFields = {
    pid: NO_PID,
    tid: NO_PID,
    command: "",
    period: 0,
    event: "",
    data: undefined,
    place: undefined,
  };
  const time = TIME.exec(line);
  if (time) {
    readTask(line.slice(0, time.index), fields);
    const rest = line.slice(time.index + time[0].length);
    const event = PERIOD_AND_EVENT.exec(rest);
    if (event) {
      fields.period = Number(event[1] ?? 0);
      fields.event = event[2];
      readAfterEvent(rest.slice(event[0].length), fields);
    } else fields.period = Number(/\d+/.exec(readAddresses(rest, fields))?.[0] ?? 0);
    return fields;
  }
  const event = EVENT.exec(line);
  if (event) {
    fields.event = event[1];
    readTaskAndPeriod(line.slice(0, event.index), fields);
    readAfterEvent(line.slice(event.index + event[0].length), fields);
    return fields;
  }
  if (wideAddresses(line).length > 0) readTaskAndPeriod(readAddresses(line, fields), fields);
  else readSqueezed(line, fields);
  return fields.place || fields.pid !== NO_PID || hasBranches ? fields : undefined;
}

/** Reads `address symbol+0xoffset (file)`, from the address on. */
export function parsePlace(text: string): PrintedAddress | undefined {
  const start = /^\s*([0-9a-f]{1,16})(?=\s|$)/.exec(text);
  if (!start) return undefined;
  let rest = text.slice(start[0].length).trimEnd();
  const file = (rest.endsWith(")") ? LAST_FILE : FILE_BEFORE_FIELDS).exec(rest);
  if (file) rest = rest.slice(0, file.index);
  const plus = rest.lastIndexOf("+0x");
  const symbolOffset = plus < 0 ? undefined : parseInt(rest.slice(plus + 3), 16) || 0;
  // Without an offset or a file after it, the text may as well be another field.
  const name = plus >= 0 ? rest.slice(0, plus).trim() : file ? rest.trim() : "";
  const symbol = name === "" || name === "[unknown]" ? undefined : name;
  const low = parseInt(start[1].slice(-8), 16) | 0;
  const high = parseInt(start[1].slice(0, -8), 16) | 0;
  return { low, high, symbol, symbolOffset, path: file?.[1].replace(FILE_SUFFIX, "") };
}

function readTask(text: string, fields: SampleFields): void {
  const task = TASK.exec(text);
  fields.pid = Number(task?.[1] ?? NO_PID) | 0;
  fields.tid = Number(task?.[2] ?? fields.pid) | 0;
  fields.command = text.slice(0, task?.index).trim();
}

/** Without a time between them, a period is told from a pid by its wider column. */
function readTaskAndPeriod(text: string, fields: SampleFields): void {
  const last = /(?<!\s)(\s*)(?<!\d)(\d+)\s*$/.exec(text);
  const before = text.slice(0, last?.index);
  const isPeriod = last && !before.endsWith("/") &&
    (last[1].length + last[2].length >= PERIOD_COLUMN || /(\d\/\d+|\[\d+\])$/.test(before));
  if (isPeriod) fields.period = Number(last[2]);
  readTask(isPeriod ? before : text, fields);
}

/** Where each address column starts. */
function wideAddresses(text: string): number[] {
  const starts = [];
  for (const word of text.matchAll(/(?<!\s)\s+[0-9a-f]{1,16}(?=\s|$)/g)) {
    if (word[0].length >= ADDRESS_COLUMN) starts.push(word.index);
  }
  return starts;
}

/** Most samples repeat an earlier one's place, and looking its text up takes a fraction of parsing it. */
const recentPlaces = new Map<string, Pick<SampleFields, "data" | "place">>();
const RECENT_PLACES = 1 << 14;
const RECENT_LENGTH = 500;

function readAfterEvent(text: string, fields: SampleFields): void {
  const recent = recentPlaces.get(text);
  if (recent) return void Object.assign(fields, recent);
  readAddresses(text, fields);
  if (recentPlaces.size === RECENT_PLACES) recentPlaces.clear();
  if (text.length < RECENT_LENGTH) recentPlaces.set(text, { data: fields.data, place: fields.place });
}

/** Reads the data address and the place, and returns the text before them. */
function readAddresses(text: string, fields: SampleFields): string {
  const starts = wideAddresses(text);
  if (starts.length === 0) {
    const pair = /^\s+([0-9a-f]+)(?=\s+(?=[a-f]*\d)[0-9a-f]{4,16}(\s|$))/.exec(text);
    if (pair && fields.event !== "") fields.data = parsePlace(pair[1]);
    fields.place = parsePlace(text.slice(pair?.[0].length));
    return pair?.[0] ?? "";
  }
  if (starts.length > 1) fields.data = parsePlace(text.slice(starts[0]));
  fields.place = parsePlace(text.slice(starts.at(-1)));
  return text.slice(0, starts[0]);
}

/** A line with no time, no event and no wide column: a task, perhaps with an address. */
function readSqueezed(line: string, fields: SampleFields): void {
  const task = /^(.*?(?:^|\s)\d+(?:\/\d+)?)\s+(?=[0-9a-f]{6,16}(?:\s|$))/.exec(line);
  if (task) fields.place = parsePlace(line.slice(task[0].length));
  readTaskAndPeriod(task?.[1] ?? line, fields);
}

import type { ByteReader } from "../../../io/byte_reader.ts";
import { decodeText } from "../../../io/text.ts";
import type { Privilege } from "../../../observation/event_name.ts";
import { joinWords } from "../stream/records.ts";

const PERF_SAMPLE_IP = 1 << 0;
const PERF_SAMPLE_TID = 1 << 1;
const PERF_SAMPLE_TIME = 1 << 2;
const PERF_SAMPLE_ADDR = 1 << 3;
const PERF_SAMPLE_READ = 1 << 4;
const PERF_SAMPLE_CALLCHAIN = 1 << 5;
const PERF_SAMPLE_ID = 1 << 6;
const PERF_SAMPLE_CPU = 1 << 7;
const PERF_SAMPLE_PERIOD = 1 << 8;
const PERF_SAMPLE_STREAM_ID = 1 << 9;
const PERF_SAMPLE_RAW = 1 << 10;
const PERF_SAMPLE_BRANCH_STACK = 1 << 11;
const PERF_SAMPLE_REGS_USER = 1 << 12;
const PERF_SAMPLE_STACK_USER = 1 << 13;
const PERF_SAMPLE_IDENTIFIER = 1 << 16;
const PERF_SAMPLE_BRANCH_ANY = 1 << 3;
const PERF_SAMPLE_BRANCH_CALL_STACK = 1 << 11;
const PERF_SAMPLE_BRANCH_HW_INDEX = 1 << 17;
/** The bits that each choose one kind of branch: ANY_CALL, ANY_RETURN, IND_CALL, COND, IND_JUMP and CALL. */
const BRANCH_KINDS = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 10 | 1 << 12 | 1 << 13;
const PERF_FORMAT_TOTAL_TIME_ENABLED = 1;
const PERF_FORMAT_TOTAL_TIME_RUNNING = 2;
const PERF_FORMAT_ID = 4;
const PERF_FORMAT_GROUP = 8;
const PERF_FORMAT_LOST = 16;
const INHERIT = 1 << 1;
const EXCLUDE_USER = 1 << 4;
const EXCLUDE_KERNEL = 1 << 5;
const FREQ = 1 << 10;
const SAMPLE_ID_ALL = 1 << 18;
const PERF_ATTR_SIZE_VER0 = 64;
const PERF_ATTR_SIZE_VER2 = 80;
const PERF_ATTR_SIZE_VER3 = 96;
const PERF_ATTR_SIZE_VER5 = 112;
const PERF_MAX_STACK_DEPTH = 127;

/** The fields of fixed size with which a sample begins, in their order. */
const LEADING_FIELDS = [
  PERF_SAMPLE_IDENTIFIER,
  PERF_SAMPLE_IP,
  PERF_SAMPLE_TID,
  PERF_SAMPLE_TIME,
  PERF_SAMPLE_ADDR,
  PERF_SAMPLE_ID,
  PERF_SAMPLE_STREAM_ID,
  PERF_SAMPLE_CPU,
  PERF_SAMPLE_PERIOD,
];
/** The fields with which other records end, from the end backwards. */
const TRAILING_FIELDS = [
  PERF_SAMPLE_IDENTIFIER,
  PERF_SAMPLE_CPU,
  PERF_SAMPLE_STREAM_ID,
  PERF_SAMPLE_ID,
  PERF_SAMPLE_TIME,
];

/** perf's names for the events of PERF_TYPE_HARDWARE and PERF_TYPE_SOFTWARE, by their `config`. */
const GENERIC_NAMES = [
  "cycles instructions cache-references cache-misses branches branch-misses bus-cycles stalled-cycles-frontend " +
  "stalled-cycles-backend ref-cycles",
  "cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults major-faults alignment-faults " +
  "emulation-faults dummy",
].map((names) => names.split(" "));

/** Where the counter values of a sample lie (PERF_SAMPLE_READ). */
export interface ReadLayout {
  /** A group starts with the number of its values. */
  isGroup: boolean;
  /** The bytes before the first value. */
  headerSize: number;
  valueSize: number;
  /** From a value to the id of its event; 0 if there is none. */
  idAt: number;
}

/** What the samples of an event have of their callers. */
export interface StackLayout {
  /** The kernel cuts a chain at this many addresses, and does not say so. */
  maxDepth: number;
  /** The bytes before the first open call; 0 unless the branch stack holds those. */
  callsHeaderSize: number;
  /** Whether they have the user's registers and a copy of the stack. */
  hasCopy: boolean;
  registerMask: number;
  registerCount: number;
}

/** One event of a perf.data file, from its `perf_event_attr`. Offsets count from a record's start; 0 means absent. */
export class DataEvent {
  name: string;
  /** The period of samples that do not carry their own. */
  readonly fixedPeriod: number;
  readonly excludes: Privilege | undefined;
  /** Whether each thread has counters of its own, under one id. */
  readonly isInherited: boolean;
  readonly filtersBranches: boolean;
  readonly ipAt: number;
  readonly pidAt: number;
  readonly timeAt: number;
  readonly dataAt: number;
  readonly idAt: number;
  readonly periodAt: number;
  /** Where the fields of varying size begin. */
  readonly fixedSize: number;
  readonly read: ReadLayout | undefined;
  readonly hasCallChain: boolean;
  readonly stack: StackLayout | undefined;
  readonly hasRaw: boolean;
  /** The bytes before the first branch; 0 if there are no branches that follow the flow of control. */
  readonly branchHeaderSize: number;
  /** From the time of any other record to that record's end. */
  readonly timeFromEnd: number;
  readonly idFromEnd: number;
  readonly endsWithId: boolean;

  constructor(readonly index: number, attr: ByteReader) {
    const type = attr.u32();
    const config = Number(attr.seek(8).u64());
    const period = Number(attr.u64());
    const fields = attr.u32();
    const readFormat = attr.seek(32).u32();
    const flags = attr.seek(40).u32();
    const branchFilter = attr.bytes.length >= PERF_ATTR_SIZE_VER2 ? attr.seek(72).u32() : 0;
    const leading = LEADING_FIELDS.filter((field) => fields & field);
    const at = (field: number) => 8 * (leading.indexOf(field) + 1);
    const excluded = flags & (EXCLUDE_USER | EXCLUDE_KERNEL);
    this.name = (GENERIC_NAMES[type]?.[config] ?? `event-${type}-0x${config.toString(16)}`) +
      (excluded === EXCLUDE_KERNEL ? ":u" : excluded === EXCLUDE_USER ? ":k" : "");
    this.excludes = excluded === EXCLUDE_KERNEL ? "kernel" : excluded === EXCLUDE_USER ? "user" : undefined;
    this.isInherited = (flags & INHERIT) !== 0;
    this.filtersBranches = (branchFilter & BRANCH_KINDS) !== 0 && !(branchFilter & PERF_SAMPLE_BRANCH_ANY);
    this.fixedPeriod = flags & FREQ ? 0 : period;
    this.ipAt = at(PERF_SAMPLE_IP);
    this.pidAt = at(PERF_SAMPLE_TID);
    this.timeAt = at(PERF_SAMPLE_TIME);
    this.dataAt = at(PERF_SAMPLE_ADDR);
    this.idAt = at(PERF_SAMPLE_IDENTIFIER) || at(PERF_SAMPLE_ID);
    this.periodAt = at(PERF_SAMPLE_PERIOD);
    this.fixedSize = 8 + 8 * leading.length;
    this.read = fields & PERF_SAMPLE_READ ? readLayout(readFormat) : undefined;
    this.hasCallChain = (fields & PERF_SAMPLE_CALLCHAIN) !== 0;
    this.hasRaw = (fields & PERF_SAMPLE_RAW) !== 0;
    // With --call-graph lbr the branch stack holds the open calls, not the latest branches.
    const hasBranches = fields & PERF_SAMPLE_BRANCH_STACK && !(branchFilter & PERF_SAMPLE_BRANCH_CALL_STACK);
    this.branchHeaderSize = !hasBranches ? 0 : branchFilter & PERF_SAMPLE_BRANCH_HW_INDEX ? 16 : 8;
    this.stack = stackLayout(attr, fields, branchFilter);
    const trailing = flags & SAMPLE_ID_ALL ? TRAILING_FIELDS.filter((field) => fields & field) : [];
    this.timeFromEnd = 8 * (trailing.indexOf(PERF_SAMPLE_TIME) + 1);
    this.idFromEnd = 8 * (trailing.findIndex((field) => field & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) + 1);
    this.endsWithId = trailing[0] === PERF_SAMPLE_IDENTIFIER;
  }
}

function stackLayout(attr: ByteReader, fields: number, branchFilter: number): StackLayout | undefined {
  const { length } = attr.bytes;
  const hasCalls = fields & PERF_SAMPLE_BRANCH_STACK && branchFilter & PERF_SAMPLE_BRANCH_CALL_STACK;
  if (!(fields & PERF_SAMPLE_CALLCHAIN) && !hasCalls) return undefined;
  const mask = fields & PERF_SAMPLE_REGS_USER && length >= PERF_ATTR_SIZE_VER3 ? attr.seek(80).bigU64() : 0n;
  return {
    maxDepth: (length >= PERF_ATTR_SIZE_VER5 && attr.seek(108).u16()) || PERF_MAX_STACK_DEPTH,
    callsHeaderSize: !hasCalls ? 0 : branchFilter & PERF_SAMPLE_BRANCH_HW_INDEX ? 16 : 8,
    hasCopy: mask !== 0n && (fields & PERF_SAMPLE_STACK_USER) !== 0,
    registerMask: Number(BigInt.asUintN(48, mask)),
    registerCount: mask.toString(2).replaceAll("0", "").length,
  };
}

function readLayout(format: number): ReadLayout {
  const size = (...fields: number[]) => 8 * fields.filter((field) => format & field).length;
  const times = size(PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING);
  const isGroup = (format & PERF_FORMAT_GROUP) !== 0;
  const idAt = isGroup ? 8 : 8 + times;
  return {
    isGroup,
    headerSize: isGroup ? 8 + times : 0,
    valueSize: idAt + size(PERF_FORMAT_ID, PERF_FORMAT_LOST),
    idAt: format & PERF_FORMAT_ID ? idAt : 0,
  };
}

/** The events of a perf.data file, and the ids by which its records refer to them. */
export class DataEvents {
  readonly list: DataEvent[] = [];
  readonly #byId = new Map<number, DataEvent>();

  /** Reads a `perf_event_attr`, which states its own size. */
  add(reader: ByteReader): DataEvent {
    const start = reader.position;
    const size = reader.seek(start + 4).u32() || PERF_ATTR_SIZE_VER0;
    const event = new DataEvent(this.list.length, reader.seek(start).section(size, "an event's attributes"));
    this.list.push(event);
    return event;
  }

  /** Takes the rest of `ids` as the event's. */
  addIds(event: DataEvent, ids: ByteReader): void {
    while (ids.remaining >= 8) this.#byId.set(wideNumber(ids.view, ids.skip(8)), event);
  }

  /** Records that perf made up itself have the id 0, and belong to the first event. */
  withId(id: number): DataEvent | undefined {
    return this.list.length === 1 || id === 0 ? this.list[0] : this.#byId.get(id);
  }

  /** Takes the names from HEADER_EVENT_DESC. */
  readNames(reader: ByteReader): void {
    const count = reader.u32();
    const attrSize = reader.u32();
    for (let index = 0; index < count; index++) {
      reader.skip(attrSize);
      const idCount = reader.u32();
      const name = paddedString(reader.take(reader.u32()));
      const ids = reader.skip(idCount * 8);
      const event = (idCount > 0 && this.#byId.get(wideNumber(reader.view, ids))) || this.list[index];
      if (event && name !== "") event.name = name;
    }
  }
}

/** A 64-bit field as the nearest double. */
export function wideNumber(view: DataView, at: number): number {
  return joinWords(view.getInt32(at, true), view.getInt32(at + 4, true));
}

/** The text before the first NUL. */
export function paddedString(bytes: Uint8Array): string {
  const end = bytes.indexOf(0);
  return decodeText(bytes, 0, end < 0 ? bytes.length : end);
}

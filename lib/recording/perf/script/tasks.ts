/** The lines that `--show-mmap-events` and `--show-task-events` add to script text, read and written. */
import type { LineReader } from "../../../io/line_reader.ts";
import { deviceNumber, mappedOffset, type TaskRecord } from "../stream/records.ts";

export const RECORD_PREFIX = "PERF_RECORD_";

const NUMBER = "(0x[0-9a-f]+|0)";
const MMAP = new RegExp(
  String
    .raw`^MMAP2? (-?\d+)/(-?\d+): \[${NUMBER}\(${NUMBER}\) @ ${NUMBER}(?: <([0-9a-f]*)>| ([0-9a-f]+):([0-9a-f]+) (\d+))?[^\]]*\]: (\S+) ?(.*)$`,
  "s",
);
const COMM = /^COMM( exec)?: (.*):(-?\d+)\/(-?\d+)$/s;
const FORK_OR_EXIT = /^(FORK|EXIT)\((-?\d+):(-?\d+)\):\((-?\d+):(-?\d+)\)$/;

/** Reads a line from after `PERF_RECORD_`. Gives `undefined` for a record that tells nothing about code. */
export function parseTaskLine(text: string, lines: LineReader): TaskRecord | undefined {
  const type = /^(MMAP2?|COMM|FORK|EXIT)\b/.exec(text)?.[1];
  if (type === undefined) return undefined;
  const match = (type === "COMM" ? COMM : type.startsWith("MMAP") ? MMAP : FORK_OR_EXIT).exec(text);
  if (!match) throw lines.error(`the ${RECORD_PREFIX}${type} line is malformed`);
  const id = (group: number) => Number(match[group]) | 0;
  if (type === "COMM") return { kind: match[1] ? "exec" : "name", pid: id(3), tid: id(4), command: match[2] };
  if (type === "EXIT") return { kind: "exit", pid: id(2), tid: id(3) };
  if (type === "FORK") {
    return { kind: "fork", pid: id(2), tid: id(3), parent: id(4), parentThread: id(5), inherits: true };
  }
  const [start, size, offset, buildId, major = "0", minor = "0", inode = 0, protection, path] = match.slice(3);
  if (!protection.includes("x")) return undefined;
  return {
    kind: "map",
    pid: id(1),
    tid: id(2),
    start: Number(start),
    size: Number(size),
    fileOffset: mappedOffset(BigInt(offset)),
    device: deviceNumber(parseInt(major, 16), parseInt(minor, 16)),
    inode: Number(inode),
    path,
    buildId: buildId || undefined,
  };
}

/** A record as perf prints it after the time. */
export function formatTask(record: TaskRecord): string {
  const { pid, tid } = record;
  const hex = (value: number) => value === 0 ? "0" : `0x${value.toString(16)}`;
  switch (record.kind) {
    case "map": {
      const range = `${hex(record.start)}(${hex(record.size)}) @ ${hex(record.fileOffset)}`;
      return `${RECORD_PREFIX}MMAP2 ${pid}/${tid}: [${range} 00:00 0 0]: r-xp ${oneLine(record.path)}`;
    }
    case "fork": {
      // The text cannot say that nothing is inherited, so such a process gets a parent that has nothing.
      const parent = record.inherits || record.parent === pid ? record.parent : 0;
      return `${RECORD_PREFIX}FORK(${pid}:${tid}):(${parent}:${parent})`;
    }
    case "exit":
      return `${RECORD_PREFIX}EXIT(${pid}:${tid}):(${pid}:${tid})`;
    default:
      return `${RECORD_PREFIX}COMM${record.kind === "exec" ? " exec" : ""}: ${oneLine(record.command)}:${pid}/${tid}`;
  }
}

export function oneLine(name: string): string {
  return name.replace(/[\r\n]/g, "?");
}

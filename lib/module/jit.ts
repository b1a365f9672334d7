/** Names JIT code from the map that a runtime writes for perf, whose lines are `start size name`, in hex. */
import { LineReader } from "../io/line_reader.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { besideRecording, type SearchPlaces, underSymfs } from "./search.ts";
import { type Namer, rangeNamer } from "./symbol_ranges.ts";

const ENTRY = /^(?:0x)?([0-9a-f]{1,16})\s+(?:0x)?([0-9a-f]{1,16})\s+(.+)$/is;

export function jitMapPath(pid: number): string {
  return `/tmp/perf-${pid}.map`;
}

/** Nothing, if the process left no map. */
export function jitNamer(pid: number, search: SearchPlaces): Namer | undefined {
  const path = jitMapPath(pid);
  for (const candidate of [...underSymfs(search, path), besideRecording(search, path), path]) {
    const bytes = readOptionalFile(candidate);
    if (bytes) return readJitMap(bytes, candidate);
  }
  return undefined;
}

/** Threads of a runtime may write over each other's lines, and the last may be unfinished. Those are passed over. */
export function readJitMap(bytes: Uint8Array, file: string): Namer {
  const starts: number[] = [];
  const ends: number[] = [];
  const names: string[] = [];
  for (const lines = new LineReader(bytes, file); lines.next();) {
    const [, start, size, name] = ENTRY.exec(lines.text()) ?? [];
    if (!name) continue;
    starts.push(parseInt(start, 16));
    ends.push(parseInt(start, 16) + parseInt(size, 16));
    names.push(name);
  }
  return rangeNamer(starts, ends, (index) => names[index]);
}

import { splitLines } from "../../io/line_reader.ts";
import { decodeText } from "../../io/text.ts";

const HEADER = /^(version|creator|pid|cmd|part|thread|desc|positions|events?|summary):/;
/** A command line may hold line breaks, so the header need not be well-formed up to its events. */
const EVENTS = /^events: *\S/;

/** Whether a file that starts with these bytes is callgrind's or cachegrind's. Only the first has a marker, at times. */
export function isCallgrind(head: Uint8Array): boolean {
  const lines = splitLines(decodeText(head.subarray(0, 1 << 14))).filter((line) => line.trim() !== "");
  if (lines[0]?.startsWith("# callgrind format")) return true;
  return HEADER.test(lines.find((line) => !line.startsWith("#")) ?? "") && lines.some((line) => EVENTS.test(line));
}

import { splitLines } from "../../../io/line_reader.ts";
import { decodeText, hasPrefix } from "../../../io/text.ts";

/** The four forms that a recording comes in. */
export type RecordingFormat = "perf.data" | "script" | "perftext" | "preaggregated";

const PLACE = String.raw`(\w+:)?(0x)?(-[123]|[0-9a-fA-F]+)`;
const PREAGGREGATED = new RegExp(String.raw`^(E\s+\S+|[TRBFfrS](\s+${PLACE}){1,3}(\s+\d+){1,2})$`);
const FDATA = /^(no_lbr|boltedcollection|[0-5] \S.* [0-9a-f]+ \d+$)/;
/** What `-F brstacksym` prints. */
export const SYMBOLIC_BRANCH = /\S\/[PM-]N?\/[X-]\/[A-]\/\d/;
const SCRIPT_SIGNS = [
  /(^|\s)PERF_RECORD_[A-Z]/,
  // A branch entry.
  /(^|\s)0x[0-9a-f]+(\([^()]*\))?\/0x[0-9a-f]+(\([^()]*\))?\/[PM-]/,
  SYMBOLIC_BRANCH,
  // A time stamp, then a period, an event or an address.
  /(^|\s)\d+\.\d{6,9}:(\s+[0-9a-f]+(\s|$)|\s+\S+:(\s|$)|$)/,
  // An event between a number and an address.
  /(^|\s)\d+\s+[a-z]\S*:(\s+[0-9a-f]{4,16}(\s|$)|$)/,
  // An address in a column that is 16 wide.
  /[ \t](?=[ 0-9a-f]{16}(\s|$)) *[0-9a-f]{4,16}(\s|$)/,
  // A process and an address.
  /^\s*\d+(\/\d+)?\s+[0-9a-f]{6,16}$/,
];

/** What perf itself writes to standard error, which `2>&1` puts among its output. */
export const PERF_MESSAGE =
  /^(\[ perf record: .*\]|Warning:|Processed \d+ (events|samples) and lost .*|Check IO\/CPU overload!|\d+ out of order events recorded\.|Failed to open .*, continuing without symbols|no symbols found in .*|BFD: .*|addr2line.*: .*)$/;
/** A task, a time and an event or a record: no other text has that by chance. */
const SURE_SAMPLE = /\d\s+(\[\d+\]\s+)?\d+\.\d{6,9}:\s+(PERF_RECORD_[A-Z]|(\d+\s+)?\S+:(\s|$))/;

/** No sign lies further into a line, and the patterns are slow on a long one. */
function headLines(head: Uint8Array): string[] {
  return splitLines(decodeText(head.subarray(0, 1 << 16))).map((line) => line.slice(0, 1000).trimEnd());
}

function isTelling(line: string): boolean {
  // A sample may be a bare pid, with no branches or with its addresses on the lines below.
  const isBarePid = /^\s*\d+(\/\d+)?$/.test(line) && line.length <= 16;
  return line !== "" && !line.startsWith("#") && !isBarePid && !PERF_MESSAGE.test(line);
}

function isScriptLine(line: string): boolean {
  return SCRIPT_SIGNS.some((sign) => sign.test(line));
}

/** The lines above script text that are not of it, such as what the recorded program printed. */
export function preambleOf(head: Uint8Array): string[] {
  const lines = headLines(head);
  if (isScriptLine(lines.find(isTelling) ?? "")) return [];
  return lines.slice(0, Math.max(lines.findIndex((line) => SURE_SAMPLE.test(line)), 0));
}

/** The form of the recording that starts with these bytes, or `undefined` if they are something else. */
export function recordingFormat(head: Uint8Array): RecordingFormat | undefined {
  if (hasPrefix(head, "PERFILE2") || hasPrefix(head, "2ELIFREP")) return "perf.data";
  if (hasPrefix(head, "PERFTEXT")) return "perftext";
  const start = head.subarray(0, 1 << 16);
  if (start.includes(0)) return undefined;
  if (/^\s*# =+\s+# captured on/.test(decodeText(start))) return "script";
  const lines = headLines(head).filter((line) => line !== "" && !line.startsWith("#"));
  if (lines.length === 0 || FDATA.test(lines[0])) return undefined;
  if (PREAGGREGATED.test(lines[0].trimStart())) return "preaggregated";
  if (/^\w+;(\w+=\w+;)*(MMAP|MAIN)=/.test(lines[0])) return "perftext";
  return isScriptLine(lines.find(isTelling) ?? "") || lines.some((line) => SURE_SAMPLE.test(line))
    ? "script"
    : undefined;
}

/** Whether a file that starts with these bytes is a perf recording in any of its forms. */
export function isRecording(head: Uint8Array): boolean {
  return recordingFormat(head) !== undefined;
}

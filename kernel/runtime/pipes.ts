/** The evaluator's side of its pipes to the front. All of it is synchronous. */
import { concatBytes } from "../../lib/io/text.ts";
import { encodeEvent, type EvaluatorEvent, INTERRUPTED_INPUT, type StreamName } from "../events.ts";

// Taken now, since a cell may declare variables of these names.
const { stdin, stdout, stderr } = Deno;
const encoder = new TextEncoder();
const decoder = new TextDecoder();
const NEWLINE = 10;

export function send(event: EvaluatorEvent, stream: StreamName = "stdout"): void {
  for (const piece of encodeEvent(event)) {
    const bytes = encoder.encode(piece);
    const pipe = stream === "stdout" ? stdout : stderr;
    for (let at = 0; at < bytes.length;) at += pipe.writeSync(bytes.subarray(at));
  }
}

export function reply(id: string, outcome: { value?: unknown; error?: string } = {}): void {
  send({ kind: "reply", id, ...outcome });
  send({ kind: "reply", id }, "stderr");
}

/** Asks the notebook's user. Null if the client cannot ask. */
export function askUser(prompt: string): string | null {
  send({ kind: "input", prompt });
  const chunks: Uint8Array[] = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const chunk = new Uint8Array(1 << 16);
    const size = stdin.readSync(chunk);
    if (size === null) return null;
    chunks.push(chunk.subarray(0, size));
  }
  const line = decoder.decode(concatBytes(chunks)).trim();
  // An exception could be caught, so an interrupted cell waits here for the front to terminate it.
  while (line === INTERRUPTED_INPUT) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  return JSON.parse(line);
}

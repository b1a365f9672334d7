/**
 * What the evaluator tells the front. Events travel on its standard output among the printed text: a write there is
 * synchronous, so they arrive in order and at once, even from a cell that never yields.
 */
import type { Fields } from "./wire.ts";

export type StreamName = "stdout" | "stderr";

/** Keyed by MIME type. */
export type MimeBundle = Record<string, unknown>;

/** A place in the cell with this id. Lines count from 1. */
export interface CellLine {
  cell: number;
  line: number;
}

/** A thrown value. */
export interface Failure {
  name: string;
  message: string;
  /** The `at …` lines of its stack. */
  frames: string[];
  /** The `throw` or `await` that it last passed, for a value whose stack names no cell. */
  place?: CellLine;
  cause?: Failure;
  /** What the user can do about it. */
  advice?: string;
}

export type EvaluatorEvent =
  | { kind: "text"; stream: StreamName; text: string }
  | { kind: "result"; data: MimeBundle }
  /** `buffers` are in base64. */
  | { kind: "broadcast"; type: string; content: Fields; metadata?: Fields; buffers?: string[] }
  | { kind: "uncaught"; failure: Failure }
  /** The evaluator now blocks until a line of JSON, a string or null, comes on its standard input. */
  | { kind: "input"; prompt: string }
  /** Ends a request, or the cell with this id. It is sent on both streams, so all that was written before has arrived. */
  | { kind: "reply"; id: string; value?: unknown; error?: string };

/** The line that answers an `input` event when the cell has been interrupted. */
export const INTERRUPTED_INPUT = "interrupted";

const MARK = "\x1e\x00hotlens\x00";
/** A write of up to 4,096 bytes to a pipe is atomic, so a subprocess that prints cannot cut into a piece. */
const PIECE = 4000;

/** The lines to write, each in one call. They are ASCII. */
export function encodeEvent(event: EvaluatorEvent): string[] {
  const json = JSON.stringify(event)
    .replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const count = Math.ceil(json.length / PIECE);
  return Array.from(
    { length: count },
    (_, i) => `${MARK}${i + 1}/${count}:${json.slice(i * PIECE, (i + 1) * PIECE)}\n`,
  );
}

/** Splits what comes on one stream into text and events, however it is cut into chunks. */
export class EventDecoder {
  readonly #stream: StreamName;
  #pending = "";
  #json = "";

  constructor(stream: StreamName) {
    this.#stream = stream;
  }

  *decode(chunk: string): Generator<EvaluatorEvent> {
    let rest = this.#pending + chunk;
    for (;;) {
      const mark = rest.indexOf(MARK);
      const textEnd = mark < 0 ? startOfCutMark(rest) : mark;
      if (textEnd > 0) yield { kind: "text", stream: this.#stream, text: rest.slice(0, textEnd) };
      const lineEnd = mark < 0 ? -1 : rest.indexOf("\n", mark);
      if (lineEnd < 0) {
        this.#pending = rest.slice(textEnd);
        return;
      }
      yield* this.#addPiece(rest.slice(mark + MARK.length, lineEnd));
      rest = rest.slice(lineEnd + 1);
    }
  }

  *#addPiece(piece: string): Generator<EvaluatorEvent> {
    const [, index, count, json] = /^(\d+)\/(\d+):(.*)/.exec(piece) ?? [];
    // A first piece discards those of an event that an interrupt cut short.
    this.#json = index === "1" ? json : this.#json + json;
    if (index !== count) return;
    let event: EvaluatorEvent;
    try {
      event = JSON.parse(this.#json);
    } catch {
      event = { kind: "text", stream: "stderr", text: "A display was lost among the output of a subprocess.\n" };
    }
    yield event;
  }
}

function startOfCutMark(text: string): number {
  const at = text.lastIndexOf(MARK[0]);
  return at >= 0 && MARK.startsWith(text.slice(at)) ? at : text.length;
}

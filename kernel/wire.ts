/** Jupyter's messages as ZeroMQ frames: routing ids, a delimiter, a signature, four JSON objects, then buffers. */
import { createHmac, timingSafeEqual } from "node:crypto";
import { HotlensError } from "../lib/io/error.ts";
import type { Connection } from "./connection.ts";

export const PROTOCOL_VERSION = "5.3";
const DELIMITER = "<IDS|MSG>";
/** As many as Jupyter's own sessions remember. */
const REMEMBERED_SIGNATURES = 1 << 16;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export type Fields = Record<string, unknown>;

/** A message whose signature has been checked. */
export interface Request {
  /** Where a reply must be routed. */
  identities: Uint8Array[];
  type: string;
  header: Fields;
  content: Fields;
}

export interface Outgoing {
  type: string;
  content: Fields;
  metadata?: Fields;
  buffers?: Uint8Array[];
}

/** Signs, and checks signatures, for one kernel session. */
export class Wire {
  readonly #signing: Pick<Connection, "key" | "hash">;
  readonly #session = crypto.randomUUID();
  readonly #seen = new Set<string>();

  constructor(signing: Pick<Connection, "key" | "hash">) {
    this.#signing = signing;
  }

  encode(identities: readonly Uint8Array[], message: Outgoing, parent: Fields): Uint8Array[] {
    const header = {
      msg_id: crypto.randomUUID(),
      session: this.#session,
      username: "hotlens",
      date: new Date().toISOString(),
      msg_type: message.type,
      version: PROTOCOL_VERSION,
    };
    const parts = [header, parent, message.metadata ?? {}, message.content].map(encodeJson);
    const signature = encoder.encode(this.#sign(parts));
    return [...identities, encoder.encode(DELIMITER), signature, ...parts, ...message.buffers ?? []];
  }

  /** Throws a `HotlensError` for a message that is malformed, badly signed or replayed. */
  decode(frames: readonly Uint8Array[]): Request {
    const at = frames.findIndex((frame) => frame.length === DELIMITER.length && decoder.decode(frame) === DELIMITER);
    if (at < 0 || frames.length < at + 6) throw new HotlensError("frames are missing");
    const parts = frames.slice(at + 2, at + 6);
    if (this.#signing.key) this.#authenticate(frames[at + 1], parts);
    const header = decodeObject(parts[0], "header");
    const content = decodeObject(parts[3], "content");
    if (typeof header.msg_type !== "string") throw new HotlensError("its header has no msg_type");
    return { identities: frames.slice(0, at), type: header.msg_type, header, content };
  }

  #authenticate(given: Uint8Array, parts: readonly Uint8Array[]): void {
    const signature = this.#sign(parts);
    const expected = encoder.encode(signature);
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      throw new HotlensError("its signature is wrong");
    }
    if (this.#seen.has(signature)) throw new HotlensError("it was sent before");
    this.#seen.add(signature);
    if (this.#seen.size > REMEMBERED_SIGNATURES) this.#seen.delete(this.#seen.values().next().value!);
  }

  #sign(parts: readonly Uint8Array[]): string {
    if (!this.#signing.key) return "";
    const hmac = createHmac(this.#signing.hash, this.#signing.key);
    for (const part of parts) hmac.update(part);
    return hmac.digest("hex");
  }
}

/** Python reads a lone surrogate from JSON, and then fails to write the notebook. */
function encodeJson(fields: Fields): Uint8Array {
  return encoder.encode(JSON.stringify(fields, (_, value) => typeof value === "string" ? value.toWellFormed() : value));
}

function decodeObject(frame: Uint8Array, part: string): Fields {
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(frame));
  } catch {
    throw new HotlensError(`its ${part} is not JSON`);
  }
  if (!isFields(value)) throw new HotlensError(`its ${part} is not an object`);
  return value;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

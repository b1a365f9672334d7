import { getHashes } from "node:crypto";
import { HotlensError, quoted } from "../lib/io/error.ts";
import { readInput } from "../lib/io/input.ts";
import { decodeText } from "../lib/io/text.ts";

export const CHANNELS = ["shell", "control", "stdin", "iopub", "hb"] as const;
export type Channel = typeof CHANNELS[number];

/** What Jupyter tells a kernel that it starts. */
export interface Connection {
  /** ZeroMQ endpoints. */
  addresses: Record<Channel, string>;
  /** An empty key turns signing off. */
  key: string;
  /** The HMAC's hash function, such as "sha256". */
  hash: string;
}

export async function readConnection(file: string): Promise<Connection> {
  const { name, bytes } = await readInput(file);
  return parseConnection(decodeText(bytes), name);
}

export function parseConnection(text: string, file: string): Connection {
  const wrong = (reason: string) => new HotlensError(`not a Jupyter connection file: ${reason}`, { file });
  let fields: Record<string, unknown>;
  try {
    fields = { transport: "tcp", signature_scheme: "hmac-sha256", ...JSON.parse(text) };
  } catch {
    throw wrong("it is not JSON");
  }
  const [transport, ip, key, scheme] = ["transport", "ip", "key", "signature_scheme"].map((name) => {
    const value = fields[name];
    if (typeof value !== "string") throw wrong(`"${name}" must be a string`);
    return value;
  });
  if (transport !== "tcp" && transport !== "ipc") throw wrong(`unknown transport ${quoted(transport)}`);
  const hash = scheme.replace(/^hmac-/, "");
  if (hash === scheme || !getHashes().includes(hash)) throw wrong(`unknown signature scheme ${quoted(scheme)}`);

  const addresses = CHANNELS.map((channel) => {
    const port = fields[`${channel}_port`];
    if (!Number.isInteger(port) || Number(port) < 1) throw wrong(`"${channel}_port" must be a port number`);
    // ZeroMQ binds to addresses and interfaces, not to host names.
    const host = ip === "localhost" ? "127.0.0.1" : ip.includes(":") ? `[${ip}]` : ip;
    return [channel, transport === "ipc" ? `ipc://${ip}-${port}` : `tcp://${host}:${port}`];
  });
  return { addresses: Object.fromEntries(addresses), key, hash };
}

/** `Deno.jupyter`, which Deno itself offers only in its own kernel. */
import { Buffer } from "node:buffer";
import { HotlensError } from "../../lib/io/error.ts";
import { hasPrefix } from "../../lib/io/text.ts";
import type { MimeBundle } from "../events.ts";
import { type Fields, isFields } from "../wire.ts";
import { send } from "./pipes.ts";

const $display = Symbol.for("Jupyter.display");
const IMAGE_MAGICS = { "image/png": "\x89PNG", "image/jpeg": "\xff\xd8", "image/gif": "GIF8" };

export function inspectValue(value: unknown): string {
  return Deno.inspect(value, { colors: false, breakLength: 100 });
}

/** Every bundle has a plain-text form, for clients that show nothing else. */
export async function format(value: unknown): Promise<MimeBundle> {
  const hook = (value as { [$display]?: unknown } | undefined)?.[$display];
  if (typeof hook !== "function") return { "text/plain": inspectValue(value) };
  const bundle: unknown = await hook.call(value);
  if (!isFields(bundle)) throw new TypeError("Jupyter.display must return an object whose keys are MIME types");
  return "text/plain" in bundle ? bundle : { "text/plain": `[${Object.keys(bundle).join(", ")}]`, ...bundle };
}

export function publish(
  type: string,
  content: Fields,
  extra: { metadata?: Fields; buffers?: Uint8Array[] } = {},
): void {
  if (typeof type !== "string" || !isFields(content)) throw new TypeError("expected a message type and an object");
  // A notebook whose display lacks `metadata` is not valid.
  if (type.endsWith("display_data")) content = { metadata: {}, ...content };
  const buffers = extra.buffers?.map((bytes) => Buffer.from(bytes).toString("base64"));
  send({ kind: "broadcast", type, content, metadata: extra.metadata, buffers });
}

async function display(value: unknown, { raw, update, display_id }: Deno.jupyter.DisplayOptions = {}): Promise<void> {
  if (update && !display_id) throw new TypeError("an update needs a display_id");
  if (raw && !isFields(value)) throw new TypeError("a raw display must be an object whose keys are MIME types");
  const data = raw ? value : await format(value);
  publish(update ? "update_display_data" : "display_data", { data, transient: display_id ? { display_id } : {} });
}

function displayable(type: string, content: string): object {
  return { [$display]: () => ({ [type]: content }) };
}

function templateTag(type: string): (strings: TemplateStringsArray, ...values: unknown[]) => object {
  return (strings, ...values) => displayable(type, String.raw({ raw: strings }, ...values));
}

function image(source: string | Uint8Array): object {
  const bytes = typeof source === "string" ? Deno.readFileSync(source) : source;
  const [type] = Object.entries(IMAGE_MAGICS).find(([, magic]) => hasPrefix(bytes, magic)) ?? [];
  if (!type) throw new HotlensError("expected a PNG, JPEG or GIF image");
  return displayable(type, Buffer.from(bytes).toString("base64"));
}

export const jupyter = {
  $display,
  format,
  display,
  broadcast: (...args: Parameters<typeof publish>): Promise<void> => Promise.resolve(publish(...args)),
  md: templateTag("text/markdown"),
  html: templateTag("text/html"),
  svg: templateTag("image/svg+xml"),
  image,
};

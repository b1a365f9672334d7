/** The forms that any input may come in. Each wraps pre-aggregated text, which is streamed and costs little itself. */
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { seededRandom } from "../fuzz/mutate.ts";
import { demo, HOTLENS, scratch } from "../support/process.ts";
import { scaling } from "./measure.ts";

const FORMS: Record<string, (text: string) => Uint8Array> = {
  "gzip": (text) => gzipSync(text, { level: 1 }),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "lines that end in CR": (text) => Buffer.from(text.replaceAll("\n", "\r")),
};

export async function bench() {
  using folder = scratch();
  const random = seededRandom(1);
  const text = Array.from({ length: 300_000 }, () => `S ${(0x1000 + random(4096)).toString(16)} ${random(999)}\n`).join(
    "",
  );
  const convert = (
    name: string,
    content: Uint8Array,
  ) => [...HOTLENS, "perf2bolt", demo("v1"), "-p", folder.file(name, content), "-o", "/dev/null"];
  for (const [name, encode] of Object.entries(FORMS)) {
    await scaling(name, convert("usual", encode(text)), convert("tenfold", encode(text.repeat(10))));
  }
}

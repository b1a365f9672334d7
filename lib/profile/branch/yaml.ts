/** BOLT's YAML format, as `llvm-bolt -w` writes it. */
import { dump, FAILSAFE_SCHEMA, load, YAMLException } from "npm:js-yaml@5.6.1";
import { type Count, hex, MAX_U64, toCount } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { LineReader } from "../../io/line_reader.ts";
import { decodeText, encodeText } from "../../io/text.ts";
import type { Codec, CodecContext } from "../contract/codec.ts";
import { BlockProfile, type BlockProfileBlock, type BlockProfileFunction } from "./block_profile.ts";

export const BOLT_YAML: Codec<BlockProfile> = {
  name: "yaml",
  kind: "block",
  detect(head) {
    const start = head.subarray(0, 4096);
    return !start.includes(0) && /^header:\s[^]*profile-version:/m.test(decodeText(start));
  },
  read: readYaml,
  write: writeYaml,
};

/** YAML forbids the lone surrogates that stand for bytes outside UTF-8, so they cross the library as plane 16. */
const STRAY_BYTE_SHIFT = 0x10ff00 - 0xdc00;
const hideStrayBytes = (text: string) =>
  text.replace(/[\udc80-\udcff]/gu, (unit) => String.fromCodePoint(unit.charCodeAt(0) + STRAY_BYTE_SHIFT));
const restoreStrayBytes = (text: string) =>
  text.replace(/[\u{10ff80}-\u{10ffff}]/gu, (point) => String.fromCharCode(point.codePointAt(0)! - STRAY_BYTE_SHIFT));

/** Formatters close a list right below its key, which LLVM accepts and the YAML specification does not. */
const LONE_BRACKET = /^ *\]$/gm;

/** A mapping in the file, whose fields are checked as they are read. */
class YamlMapping {
  readonly fields: Record<string, unknown>;
  readonly #fail: (reason: string) => HotlensError;

  constructor(value: unknown, fail: (reason: string) => HotlensError) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) throw fail("expected a mapping");
    this.fields = value as Record<string, unknown>;
    this.#fail = fail;
  }

  text(key: string): string {
    const value = this.fields[key];
    if (typeof value !== "string") throw this.#fail(`the field ${key} is missing`);
    return restoreStrayBytes(value);
  }

  count(key: string, fallback?: number): Count {
    if (fallback !== undefined && !(key in this.fields)) return fallback;
    const text = this.text(key);
    if (/^\d{1,15}$/.test(text)) return Number(text);
    if (/^(\d{1,20}|0x[\da-f]{1,16})$/i.test(text) && BigInt(text) <= MAX_U64) return toCount(BigInt(text));
    throw this.#fail(`expected a number in ${key}, found ${quoted(text)}`);
  }

  list(key: string): YamlMapping[] {
    const items = this.fields[key] || [];
    if (!Array.isArray(items)) throw this.#fail(`expected a list in ${key}`);
    return items.map((item) => new YamlMapping(item, this.#fail));
  }
}

/** Parses one function at a time: that bounds the size of strings and trees, and gives each error a line. */
function* pieces(bytes: Uint8Array, file: string): Generator<YamlMapping> {
  const lines = new LineReader(bytes, file);
  let start = 0;
  let firstLine = 1;
  let itemIndent = -1;
  let inFunctions = false;
  let prefix = "";
  const parse = (end: number): YamlMapping => {
    const line = firstLine;
    const fail = (reason: string) => new HotlensError(reason, { file, line });
    try {
      const text = prefix + hideStrayBytes(decodeText(bytes, start, end)).replace(LONE_BRACKET, " $&");
      return new YamlMapping(load(text, { schema: FAILSAFE_SCHEMA, maxAliases: 0 }), fail);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      throw new HotlensError(error.reason, { file, line: line + (error.mark?.line ?? 0) - (prefix ? 1 : 0) });
    }
  };
  while (lines.next()) {
    let indent = 0;
    while (bytes[lines.start + indent] === 32) indent++;
    const isItem = bytes[lines.start + indent] === 45 && bytes[lines.start + indent + 1] === 32;
    if (indent === 0 && !isItem) inFunctions = lines.text() === "functions:";
    if (!inFunctions || !isItem) continue;
    if (itemIndent < 0) itemIndent = indent;
    if (indent !== itemIndent) continue;
    yield parse(lines.start);
    start = lines.start;
    firstLine = lines.number;
    prefix = "functions:\n";
  }
  yield parse(bytes.length);
}

function readYaml(bytes: Uint8Array, { file, warn }: CodecContext): BlockProfile {
  const header: Record<string, string> = {};
  const functions: BlockProfileFunction[] = [];
  const names = new Map<Count, string>();
  const calleeIds = new Map<BlockProfileBlock["calls"][number], Count>();
  let mode: BlockProfile["mode"] = "branches";
  let hasProbes = false;
  for (const piece of pieces(bytes, file)) {
    hasProbes ||= "pseudo_probe_desc" in piece.fields;
    if (piece.fields.header !== undefined) {
      const stored = new YamlMapping(
        piece.fields.header,
        (reason) => new HotlensError(`in the header: ${reason}`, { file }),
      );
      if (String(stored.fields["profile-flags"]).includes("sample")) mode = "samples";
      for (const key of Object.keys(stored.fields)) if (key !== "profile-flags") header[key] = stored.text(key);
    }
    for (const fn of piece.list("functions")) {
      names.set(fn.count("fid"), fn.text("name"));
      functions.push({
        name: fn.text("name"),
        hash: hex(fn.count("hash")),
        count: fn.count("exec"),
        externalCount: fn.count("extern", 0),
        blockCount: Number(fn.count("nblocks")),
        blocks: fn.list("blocks").map((block) => readBlock(block, calleeIds)),
      });
    }
  }
  if (header["profile-version"] !== "1") {
    throw new HotlensError(`expected profile-version 1, found ${header["profile-version"] ?? "none"}`, { file });
  }
  if (functions.length === 0) throw new HotlensError("the profile has no functions", { file });
  if (hasProbes) warn("pseudo probes are not read, and will be missing if the profile is saved");
  for (const [call, id] of calleeIds) call.callee = names.get(id) ?? null;
  return new BlockProfile(mode, header, functions);
}

function readBlock(block: YamlMapping, calleeIds: Map<object, Count>): BlockProfileBlock {
  const counts = (edge: YamlMapping) => ({ count: edge.count("cnt"), mispredicts: edge.count("mis", 0) });
  return {
    index: Number(block.count("bid")),
    instructions: Number(block.count("insns")),
    hash: block.count("hash", 0) === 0 ? null : hex(block.count("hash")),
    entries: block.count("exec", 0),
    samples: block.count("events", 0),
    calls: block.list("calls").map((stored) => {
      const call = {
        offset: Number(stored.count("off")),
        callee: null,
        entry: Number(stored.count("disc", 0)),
        ...counts(stored),
      };
      calleeIds.set(call, stored.count("fid"));
      return call;
    }),
    successors: block.list("succ").map((edge) => ({ index: Number(edge.count("bid")), ...counts(edge) })),
  };
}

function writeYaml(profile: BlockProfile): Uint8Array {
  const ids = new Map(profile.symbolNames().map((name, index) => [name, index + 1]));
  const unlessZero = (key: string, value: Count | null) => value ? { [key]: String(value) } : {};
  const counts = (edge: { count: Count; mispredicts: Count }) => ({
    cnt: `${edge.count}`,
    ...unlessZero("mis", edge.mispredicts),
  });
  const functions = profile.functions().toArray().map((fn) => ({
    name: hideStrayBytes(fn.name),
    fid: `${ids.get(fn.name)}`,
    hash: fn.hash,
    exec: `${fn.count}`,
    ...unlessZero("extern", fn.externalCount),
    nblocks: `${fn.blockCount}`,
    blocks: fn.blocks.map((block) => ({
      bid: `${block.index}`,
      insns: `${block.instructions}`,
      ...(block.hash === null ? {} : { hash: block.hash }),
      ...unlessZero("exec", block.entries),
      ...unlessZero("events", block.samples),
      calls: block.calls.map((call) => ({
        off: hex(call.offset),
        fid: `${call.callee === null ? 0 : ids.get(call.callee) ?? 0}`,
        ...unlessZero("disc", call.entry),
        ...counts(call),
      })),
      succ: block.successors.map((edge) => ({ bid: `${edge.index}`, ...counts(edge) })),
    })),
  }));
  const header = { ...profile.header, "profile-flags": [profile.mode === "branches" ? "lbr" : "sample"] };
  const text = dump({ header, functions }, { schema: FAILSAFE_SCHEMA, flowLevel: 5, lineWidth: -1 });
  return encodeText(`---\n${restoreStrayBytes(text)}...\n`);
}

/**
 * The layout of perf.data. In file mode: a header, the events' attributes, the records, and a table of feature
 * sections. In pipe mode: a short header and records, some of which stand in for the attributes and the features.
 */
import { ByteReader } from "../../../io/byte_reader.ts";
import { HotlensError } from "../../../io/error.ts";
import { wrongContent } from "../../../io/identify.ts";
import type { Input } from "../../../io/input.ts";
import { concatBytes, hasPrefix } from "../../../io/text.ts";
import { ChunkCursor } from "../stream/chunk_cursor.ts";
import type { RecordingFacts, RecordSink } from "../stream/records.ts";
import { fileRange, Spool } from "../stream/spool.ts";
import type { DataEvents } from "./events.ts";
import { RecordSplitter } from "./record_splitter.ts";
import { RecordDecoder, WANTED_FEATURES } from "./records.ts";
import { ZstdStream } from "./zstd_stream.ts";

const PIPE_HEADER_BYTES = 16;
const FILE_HEADER_BYTES = 104;
const SECTION_BYTES = 16;
const HEADER_DIR_FORMAT = 24;
/** The most that the attributes or one feature may take. A thousand events on a thousand processors take 8 MiB. */
const MAX_METADATA_BYTES = 64 * 2 ** 20;

interface FileSection {
  offset: number;
  size: number;
}

interface FileHeader {
  attrSize: number;
  attrs: FileSection;
  data: FileSection;
  /** The numbers of the features that the file has, rising. */
  features: number[];
}

/** Streams perf.data into a sink. A file that is cut short gives what it holds, and a warning. */
export async function readPerfData(input: Input, sink: RecordSink): Promise<RecordingFacts> {
  const file = input.name;
  if (!hasPrefix(input.head, "PERFILE2")) throw wrongContent("a little-endian perf.data recording", input.head, file);
  let cursor = new ChunkCursor(input.chunks());
  const decoder = new RecordDecoder(file, sink);
  const header = readHeader(new ByteReader(input.head, { file, what: "the header" }));
  if (header) await readAttributes(header, input, cursor, decoder.events);
  else await cursor.skipTo(PIPE_HEADER_BYTES);
  // perf fills in the size of the data when it ends in good order.
  const end = header?.data.size ? header.data.offset + header.data.size : Infinity;
  // Stacks are unwound as they pass, by the files that the build-ids at the end name. Pipe mode has no such table.
  using resources = new DisposableStack();
  if (sink.takesStacks && (!header || decoder.events.list.some(({ stack }) => stack?.hasCopy))) {
    if (header && end < Infinity) cursor = await readAhead(header, input, cursor, decoder, resources);
    await sink.expectCopies?.(decoder.facts);
  }
  const endsInsideRecord = await readRecords(cursor, end, decoder, file);
  let problem: string | undefined;
  if (header?.data.size === 0) problem = "the recording was never finished, as when perf record is killed";
  else if (header ? cursor.position < end : endsInsideRecord || cursor.isCutShort) {
    problem = `the recording is cut short at byte ${cursor.position}`;
  } else if (endsInsideRecord) problem = "the last record is cut short";
  const isCutShort = problem !== undefined;
  if (header && cursor.position === end && !await readFeatures(header, cursor, decoder, file)) {
    problem = `the recording is cut short at byte ${cursor.position}, after its samples and before its build-ids`;
  }
  if (cursor.isCutShort) problem ??= "the gzip data is cut short after the samples, so its checksum is missing";
  const facts = decoder.finish();
  facts.course.isCutShort = isCutShort;
  if (problem) facts.warnings.unshift(`${file}: ${problem}; using what it holds`);
  return facts;
}

/** Gives `undefined` in pipe mode. */
function readHeader(reader: ByteReader): FileHeader | undefined {
  const size = reader.seek(8).u64();
  if (size === PIPE_HEADER_BYTES) return undefined;
  if (size !== FILE_HEADER_BYTES) {
    throw reader.error(`expected a header of ${PIPE_HEADER_BYTES} or ${FILE_HEADER_BYTES} bytes, found ${size}`, 8);
  }
  const attrSize = Number(reader.u64());
  const attrs = readSection(reader);
  const data = readSection(reader);
  reader.skip(SECTION_BYTES);
  const bits = reader.take(32);
  const features = Array.from({ length: 256 }, (_, bit) => bit).filter((bit) => bits[bit >> 3] >> (bit & 7) & 1);
  if (features.includes(HEADER_DIR_FORMAT)) {
    throw reader.error(
      "it is one part of a recording made with --threads; use the text of: perf script -i FOLDER",
      72,
    );
  }
  if (attrSize <= SECTION_BYTES || attrs.size % attrSize !== 0 || attrs.size > MAX_METADATA_BYTES) {
    throw reader.error(`${attrs.size} bytes cannot be the attributes of events, at ${attrSize} bytes each`, 16);
  }
  if (data.offset < FILE_HEADER_BYTES || data.offset > MAX_METADATA_BYTES) {
    throw reader.error(`the records cannot start at byte ${data.offset}`, 40);
  }
  return { attrSize, attrs, data, features };
}

function readSection(reader: ByteReader): FileSection {
  return { offset: Number(reader.u64()), size: Number(reader.u64()) };
}

/** Leaves the cursor at the first record. */
async function readAttributes(header: FileHeader, input: Input, cursor: ChunkCursor, events: DataEvents) {
  const file = input.name;
  const start = await cursor.take(header.data.offset);
  let budget = MAX_METADATA_BYTES * 2;
  const section = ({ offset, size }: FileSection, what: string) => {
    if ((budget -= size) < 0) throw new HotlensError(`${what} cannot take ${size} bytes`, { file, offset });
    if (size === 0 || offset < header.data.offset) {
      return new ByteReader(start, { file }).seek(size && offset).section(size, what);
    }
    // perf inject puts the attributes last when it turns a pipe into a file.
    if (input.path === undefined || offset + size > input.size!) {
      const remedy = input.path === undefined
        ? "so it must be read from a plain file"
        : "and the file ends before them";
      throw new HotlensError(`${what} lie after the records, ${remedy}`, { file, offset });
    }
    const parts = Array.from(fileRange(input.path, offset, size), (part) => part.slice());
    return new ByteReader(concatBytes(parts), { file, what, base: offset });
  };
  const attrs = section(header.attrs, "the events' attributes");
  while (attrs.remaining > 0) {
    const event = events.add(attrs.section(header.attrSize - SECTION_BYTES, "an event's attributes"));
    events.addIds(event, section(readSection(attrs), "an event's ids"));
  }
}

/** Reads the features first, and gives a cursor at the first record. An input that cannot seek is set aside for that. */
async function readAhead(
  header: FileHeader,
  { path, size, name }: Input,
  cursor: ChunkCursor,
  decoder: RecordDecoder,
  resources: DisposableStack,
): Promise<ChunkCursor> {
  const { offset, size: dataSize } = header.data;
  const end = offset + dataSize;
  if (path !== undefined) {
    const features = resources.use(fileRange(path, Math.min(end, size!), Math.max(size! - end, 0)));
    await readFeatures(header, new ChunkCursor(features, end), decoder, name);
    return cursor;
  }
  const spool = resources.use(new Spool());
  for await (const chunk of cursor.until(Infinity)) spool.write(chunk);
  await readFeatures(header, new ChunkCursor(spool.chunks(dataSize), end), decoder, name);
  return Object.assign(new ChunkCursor(spool.chunks(), offset), { isCutShort: cursor.isCutShort });
}

/** Says whether the last record was cut short. */
async function readRecords(cursor: ChunkCursor, end: number, decoder: RecordDecoder, file: string): Promise<boolean> {
  const stored = new RecordSplitter(file, cursor.position);
  const unpacked = new RecordSplitter(file, 0);
  const decodeUnpacked = (plain: Uint8Array) => {
    unpacked.feed(plain);
    if (decoder.decode(unpacked)) throw unpacked.error("a compressed record holds another");
  };
  using resources = new DisposableStack();
  let zstd: ZstdStream | undefined;
  for await (const chunk of cursor.until(end)) {
    stored.feed(chunk);
    for (let packed; (packed = decoder.decode(stored));) {
      zstd ??= resources.use(new ZstdStream(decodeUnpacked));
      unpacked.fixedOffset = stored.offset;
      await zstd.write(packed, { file, offset: stored.offset });
    }
  }
  return stored.isInsideRecord || unpacked.isInsideRecord;
}

/** Says whether all that was needed is there. */
async function readFeatures({ features }: FileHeader, cursor: ChunkCursor, decoder: RecordDecoder, file: string) {
  const base = cursor.position;
  const table = new ByteReader(await cursor.take(features.length * SECTION_BYTES), { file, base });
  if (table.remaining < features.length * SECTION_BYTES) return false;
  const sections = features.map((feature) => ({ feature, ...readSection(table) }))
    .filter(({ feature, size }) => size > 0 && WANTED_FEATURES.includes(feature))
    .sort((a, b) => a.offset - b.offset);
  for (const { feature, offset, size } of sections) {
    if (offset < cursor.position || size > MAX_METADATA_BYTES) {
      throw table.error(`feature ${feature} cannot lie at byte ${offset} and take ${size} bytes`, 0);
    }
    await cursor.skipTo(offset);
    const bytes = await cursor.take(size);
    if (bytes.length < size) return false;
    decoder.readFeature(feature, new ByteReader(bytes, { file, what: `feature ${feature}`, base: offset }));
  }
  // A program that writes into our pipe would fail if it were closed early.
  await cursor.skipTo(Infinity);
  return true;
}

/** A record's value sites, as the raw and the indexed format both store them. */
import type { ByteReader } from "../../io/byte_reader.ts";
import type { ByteWriter } from "../../io/byte_writer.ts";
import { type Records, VALUE_KINDS } from "./records.ts";

const HEADER_BYTES = 8;
const VALUE_BYTES = 16;

export function paddingTo8(size: number): number {
  return (8 - size % 8) % 8;
}

/** Adds the sites of the block at the reader's position to the last record. */
export function readValueBlock(reader: ByteReader, records: Records, bigEndian = false): void {
  const start = reader.position;
  const size = reader.u32();
  const kinds = reader.u32();
  if (kinds !== 0) readSites(reader, records, kinds, start, bigEndian);
  const used = reader.position - start;
  if (size % 8 !== 0 || size < used) {
    throw reader.error(`a block of values states ${size} bytes, and has ${used}`, start);
  }
  reader.skip(size - used);
}

function readSites(reader: ByteReader, records: Records, kinds: number, start: number, bigEndian: boolean): void {
  const record = records.length - 1;
  if (kinds > VALUE_KINDS) throw reader.error(`expected at most ${VALUE_KINDS} kinds of value, found ${kinds}`, start);
  for (let i = 0; i < kinds; i++) {
    const at = reader.position;
    const kind = reader.u32();
    const sites = reader.u32();
    if (kind >= VALUE_KINDS) throw reader.error(`unknown kind of value ${kind}`, at);
    if (records.siteCount(record, kind) > 0) throw reader.error(`a function has values of kind ${kind} twice`, at);
    const lengths = reader.skip(sites + paddingTo8(sites));
    for (let site = 0; site < sites; site++) {
      records.beginSite(kind);
      for (let left = reader.bytes[lengths + site]; left > 0; left--) {
        const first = reader.i32();
        const second = reader.i32();
        records.pushValue(bigEndian ? second : first, bigEndian ? first : second, reader.u64());
      }
    }
  }
}

/** The size of the block with the sites of the first `kinds` kinds. */
export function valueBlockSize(records: Records, record: number, kinds: number): number {
  let size = HEADER_BYTES;
  for (let kind = 0; kind < kinds && records.hasSites(record); kind++) {
    const sites = records.siteCount(record, kind);
    if (sites > 0) size += HEADER_BYTES + sites + paddingTo8(sites);
    for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
      size += VALUE_BYTES * records.valueCount(site);
    }
  }
  return size;
}

export function writeValueBlock(writer: ByteWriter, records: Records, record: number, kinds: number): void {
  if (records.hasSites(record)) writeSites(writer, records, record, kinds);
  else writer.u32(HEADER_BYTES).u32(0);
}

function writeSites(writer: ByteWriter, records: Records, record: number, kinds: number): void {
  let present = 0;
  for (let kind = 0; kind < kinds; kind++) {
    if (records.siteCount(record, kind) > 0) present++;
  }
  writer.u32(valueBlockSize(records, record, kinds)).u32(present);
  for (let kind = 0; kind < kinds && present > 0; kind++) {
    const first = records.firstSite(record, kind);
    const end = records.endSite(record, kind);
    if (first === end) continue;
    writer.u32(kind).u32(end - first);
    for (let site = first; site < end; site++) writer.u8(records.valueCount(site));
    writer.reserve(paddingTo8(end - first));
    for (let site = first; site < end; site++) {
      for (let i = records.firstValue(site); i < records.endValue(site); i++) {
        writer.u32(records.values.low(i)).u32(records.values.high(i)).u64(records.valueCounts.get(i));
      }
    }
  }
}

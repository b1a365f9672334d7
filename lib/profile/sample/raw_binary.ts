/** The raw binary format, and the compact one, which differs in having hashed names and a table of offsets. */
import { ByteReader } from "../../io/byte_reader.ts";
import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError } from "../../io/error.ts";
import type { CodecContext } from "../contract/codec.ts";
import { FunctionReader, MAGICS, readHeader, readTotals } from "./binary_reader.ts";
import { FunctionWriter, writeHeader, writeTotals } from "./binary_writer.ts";
import { lossesOf, SampleProfile } from "./sample_profile.ts";

export function readRawBinary(bytes: Uint8Array, { file, warn }: CodecContext): SampleProfile {
  const reader = new ByteReader(bytes, { file });
  const functions = new FunctionReader(bytes.length);
  readHeader(reader, MAGICS.binary);
  const storedTotals = readTotals(reader);
  functions.readNames(reader, "strings");
  functions.readFunctions(reader);
  const found = functions.tree.functions().length;
  if (found < storedTotals.functions) {
    throw reader.error(`the file is cut short: its summary counts ${storedTotals.functions} functions, found ${found}`);
  }
  lossesOf(functions.tree).forEach((loss) => warn(loss));
  return new SampleProfile(functions.tree, { storedTotals });
}

export function readCompactBinary(bytes: Uint8Array, { file, warn }: CodecContext): SampleProfile {
  const reader = new ByteReader(bytes, { file });
  const functions = new FunctionReader(bytes.length);
  readHeader(reader, MAGICS.compact);
  const storedTotals = readTotals(reader);
  functions.readNames(reader, "uleb hashes");
  const tableStart = reader.u64();
  if (tableStart < reader.position || tableStart >= bytes.length) {
    throw reader.error(
      `the offset table is said to be at ${tableStart}, in ${bytes.length} bytes`,
      reader.position - 8,
    );
  }
  functions.readFunctions(reader.section(Number(tableStart) - reader.position, "the list of functions"));
  for (let entries = reader.checkedCount(reader.uleb(), 2, "offsets"); entries > 0; entries--) {
    functions.readName(reader);
    reader.uleb();
  }
  lossesOf(functions.tree).forEach((loss) => warn(loss));
  return new SampleProfile(functions.tree, { storedTotals });
}

export function writeRawBinary({ tree }: SampleProfile, context: CodecContext): Uint8Array {
  const { contextSensitive, probeBased } = tree.traits;
  if (contextSensitive || probeBased) {
    const kind = contextSensitive ? "context-sensitive" : "probe-based";
    throw new HotlensError(`raw binary cannot hold a ${kind} profile; write ExtBinary or text`, { file: context.file });
  }
  if (tree.attributes.size + tree.checksums.size > 0) {
    context.warn("attributes and checksums are left out of raw binary");
  }
  const writer = new FunctionWriter(tree, context, false);
  const out = writer.writeNames(writeTotals(writeHeader(new ByteWriter(), MAGICS.binary), tree));
  for (const fn of tree.functions()) writer.writeFunction(out, fn);
  return out.finish();
}

import { ByteReader } from "../../io/byte_reader.ts";
import { HotlensError } from "../../io/error.ts";

const VARINT = 0;
const LENGTH_DELIMITED = 2;
/** The fields of `Profile` in profile.proto, by the wire type that they may have. */
const MESSAGES = [1, 2, 3, 4, 5, 6, 11, 13];
const NUMBERS = [7, 8, 9, 10, 12, 13, 14, 15];
/** Text may pass for a field or two. */
const TELLING_FIELDS = 4;

/** The format has no magic number: its start must be fields of a profile, with bytes that text does not have. */
export function isPprof(head: Uint8Array): boolean {
  const reader = new ByteReader(head);
  try {
    for (let i = 0; i < TELLING_FIELDS; i++) if (!skipField(reader)) return false;
  } catch (error) {
    if (error instanceof HotlensError) return false;
    throw error;
  }
  return head.subarray(0, reader.position).some((byte) => byte <= 8);
}

/** Says whether it is one that a profile has. Throws if it is cut short. */
export function skipField(reader: ByteReader): boolean {
  const tag = Number(reader.uleb());
  const type = tag % 8;
  if (type !== VARINT && type !== LENGTH_DELIMITED) return false;
  const value = reader.uleb();
  if (type === LENGTH_DELIMITED) reader.skip(value);
  return (type === VARINT ? NUMBERS : MESSAGES).includes((tag - type) / 8);
}

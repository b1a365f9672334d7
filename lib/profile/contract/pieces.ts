import { ByteWriter } from "../../io/byte_writer.ts";
import type { BaseProfile } from "./base_profile.ts";
import type { Codec } from "./codec.ts";

/** Small enough to stay in the processor's cache until it is written. */
export const PIECE_BYTES = 1 << 19;

/** Both ways of writing, for a format that is written in pieces. */
export function writtenInPieces<Model extends BaseProfile>(
  writePieces: NonNullable<Codec<Model>["writePieces"]>,
): Pick<Codec<Model>, "write" | "writePieces"> {
  return {
    writePieces,
    write(profile, context, options) {
      const whole = new ByteWriter();
      for (const piece of writePieces(profile, context, options)) whole.bytes(piece);
      return whole.finish();
    },
  };
}

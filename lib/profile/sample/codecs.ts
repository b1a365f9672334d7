import { HotlensError } from "../../io/error.ts";
import { hasPrefix } from "../../io/text.ts";
import type { Codec, CodecContext, WriteOptions } from "../contract/codec.ts";
import { MAGICS } from "./binary_reader.ts";
import { readExtBinary } from "./extbinary_reader.ts";
import { writeExtBinary } from "./extbinary_writer.ts";
import { GCC_MAGIC, readGcc } from "./gcc.ts";
import { readCompactBinary, readRawBinary, writeRawBinary } from "./raw_binary.ts";
import type { SampleProfile } from "./sample_profile.ts";
import { isSampleText, readSampleText } from "./text_reader.ts";
import { writeSampleText } from "./text_writer.ts";

type Write = NonNullable<Codec<SampleProfile>["write"]>;

const kind = "sample";
const startingWith = (magic: string) => (head: Uint8Array) => hasPrefix(head, magic);

/** ExtBinary is first, as the default for writing. */
export const SAMPLE_CODECS: readonly Codec<SampleProfile>[] = [
  {
    name: "extbinary",
    kind,
    detect: startingWith(MAGICS.extbinary),
    read: readExtBinary,
    write: withSizeLimit(writeExtBinary),
  },
  {
    name: "binary",
    kind,
    detect: startingWith(MAGICS.binary),
    read: readRawBinary,
    write: withSizeLimit(withoutSections(writeRawBinary)),
  },
  { name: "compact", kind, detect: startingWith(MAGICS.compact), read: readCompactBinary },
  {
    name: "gcc",
    kind,
    // A text profile may begin with a function whose name starts like the magic number.
    detect: (head) => hasPrefix(head, GCC_MAGIC) && !isSampleText(head),
    read: readGcc,
  },
  {
    name: "text",
    kind,
    detect: isSampleText,
    read: readSampleText,
    write: withSizeLimit(withoutSections(writeSampleText)),
  },
];

/** Warns of all that only ExtBinary has room for. */
function withoutSections(write: Write): Write {
  return (profile, context, options) => {
    const bytes = write(profile, context, options);
    const { traits } = profile;
    const lost = [
      profile.symbols.size > 0 && "the profile symbol list is lost",
      traits.partial && "the mark of a partial profile is lost",
      traits.flowSensitive && "the mark of flow-sensitive discriminators is lost",
      (options.compress || options.compressSymbolList) && "compression is ignored",
      options.md5 && "MD5 names are ignored",
      options.splitLayout && write === writeRawBinary && "the split layout is ignored",
    ];
    for (const what of lost) if (what) context.warn(`${what}: only ExtBinary has that`);
    return bytes;
  };
}

function withSizeLimit(write: Write): Write {
  return (profile: SampleProfile, { file, warn }: CodecContext, options: WriteOptions) => {
    const limit = options.sizeLimit || Infinity;
    const all = profile.tree.functions();
    for (let kept = all.length, part = profile;; part = profile.select(all.slice(0, kept))) {
      const warnings: string[] = [];
      const bytes = write(part, { file, warn: (message) => warnings.push(message) }, options);
      if (bytes.length <= limit) {
        if (kept < all.length) {
          warnings.push(`the ${all.length - kept} coldest functions are left out for the size limit`);
        }
        warnings.forEach((message) => warn(message));
        return bytes;
      }
      // Cold functions are small, so more must go than the excess suggests. The square is llvm-profdata's guess.
      const ratio = limit / bytes.length;
      kept = Math.min(kept - 1, Math.round(kept * ratio * ratio));
      if (kept <= 0) throw new HotlensError(`no function fits in the size limit of ${limit} bytes`, { file });
    }
  };
}

import { SAMPLE_CODECS } from "../../../lib/profile/sample/codecs.ts";
import { gccProfile, profileOf2019, sampleFixture } from "../../sample/files.ts";
import type { FuzzTarget } from "../mutate.ts";

const context = { file: "fuzz", warn() {} };

const SEEDS: Record<string, FuzzTarget["seeds"]> = {
  text: () => ["plain.prof", "contexts.prof", "contexts.nest.txt"].map(sampleFixture),
  extbinary: () => [
    ...["plain.extbinary", "plain.md5", "contexts.extbinary"].map(sampleFixture),
    profileOf2019(["main", "foo"], true),
  ],
  binary: () => [sampleFixture("plain.binary")],
  compact: () => [sampleFixture("plain.compact")],
  gcc: () => [gccProfile()],
};

export const targets = SAMPLE_CODECS.map((codec): FuzzTarget => ({
  name: `sample profile, ${codec.name}`,
  seeds: SEEDS[codec.name],
  parse(bytes) {
    const profile = codec.read(bytes, context);
    const writers = SAMPLE_CODECS.filter(({ name }) => name === "text" || name === "extbinary");
    return [profile.toJSON(), profile.nest().flatten(), ...writers.map(({ write }) => write!(profile, context, {}))];
  },
}));

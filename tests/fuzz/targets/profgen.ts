import { RangeCounts } from "../../../lib/convert/sample_profile/range_counts.ts";
import { symbolize } from "../../../lib/convert/sample_profile/symbolize.ts";
import { readUnsymbolized } from "../../../lib/convert/sample_profile/unsymbolized.ts";
import { loadBinary } from "../../../mod.ts";
import { fixture } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const binary = await loadBinary(fixture("profgen/shop"));

export const targets: FuzzTarget[] = [{
  name: "counts of ranges and branches",
  seeds: () => [Deno.readFileSync(fixture("profgen/shop.ranges"))],
  parse(bytes) {
    const counts = new RangeCounts(binary);
    readUnsymbolized(bytes, "fuzz", "code", counts);
    return symbolize(counts, {}, []).toJSON();
  },
}];

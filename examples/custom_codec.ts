/** A format of your own: a CSV of link-time addresses and sample counts, as a simulator or a tracer might write. */
import { BranchProfile, type Codec, HotlensError, loadRun } from "../mod.ts";

const HEADER = "address,count";

export const ADDRESS_CSV: Codec<BranchProfile> = {
  name: "address-csv",
  detect: (head) => new TextDecoder().decode(head.subarray(0, HEADER.length)) === HEADER,
  read(bytes, { file }) {
    const lines = new TextDecoder().decode(bytes).split("\n").map((line) => line.trim());
    const samples = lines.flatMap((line, index) => {
      if (index === 0 || line === "") return [];
      const fields = /^(0x[\da-f]+),(\d+)$/i.exec(line);
      if (!fields) throw new HotlensError("expected a hex address and a count", { file, line: index + 1 });
      // Without a symbol, the offset is an address, and `loadRun` finds its function.
      return { symbol: null, offset: fields[1], count: BigInt(fields[2]) };
    });
    return BranchProfile.from({ samples });
  },
};

if (import.meta.main) {
  const example = (path: string) => new URL(path, import.meta.url);
  const run = await loadRun(example("demo/v1"), example("csv/v1.csv"), { codecs: [ADDRESS_CSV] });
  for (const { name, cost } of run.functions()) console.log(`${cost} of ${run.total} ${run.unit}: ${name}`);
}

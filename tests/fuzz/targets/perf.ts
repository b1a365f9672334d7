import { readAddressTranslation } from "../../../lib/bolt/address_translation.ts";
import { ByteReader } from "../../../lib/io/byte_reader.ts";
import { encodeText } from "../../../lib/io/text.ts";
import { RecordingBuilder } from "../../perf/recording_builder.ts";
import { convert, KERNEL, LIBC, map, PIE, runOf, walk } from "../../perf/tiny.ts";
import { translationNote } from "../../perf/translation_note.ts";
import type { FuzzTarget } from "../mutate.ts";

function recording(hasCounters = false) {
  const builder = new RecordingBuilder(["cycles:u", "mem-loads"], hasCounters).buildId(PIE.path, "22".repeat(8));
  const main = map(builder.exec(100), PIE);
  const counters = hasCounters ? [5, 7] : [];
  builder.mmap("/lib/libc.so.6", LIBC, 0x2000, 0, { old: true }).fork(101, 100).round().lost(2);
  builder.lostSamples(1, 3).throttle(2000, 3000);
  builder.sample({ ip: main, branches: walk(main), counters }).sample({ pid: 101, ip: KERNEL, counters });
  return builder.sample({ event: 1, ip: main + 0x20, data: main + 0x20c8, counters }).exit(101);
}

const SCRIPTS = [
  "my app 100 1.000000: PERF_RECORD_MMAP2 100/100: [0x55d000022000(0x1000) @ 0x1000 <2222222222222222>]: r-xp /opt/a\n" +
  "my app 100 1.000001: PERF_RECORD_FORK(101:101):(100:100)\n" +
  "  101  0x55d000022096/0x55d000022077/P/-/-/0/  0x55d000022072/0x55d000022090/M/-/-/0/ \n",
  "app 100/100 [001] 2.000000:  5 cycles:u:      55d000022072 main+0x2 (/opt/tiny-pie)\n" +
  "app 100 2.000000:  5 cycles:u: \n\t            1090 get (inlined)\n\t            1090 leaf+0x0 (/opt/tiny-pie)\n\n",
];
const PREAGGREGATED =
  "E cycles\nT 2207d 22077 -1 4 1\nR X:0 22077 22079 4\nB 22072 22090 9 2\nf 22077 2207d 4\nS ab:12 7\n";

const parse = async (bytes: Uint8Array) => (await runOf(PIE, bytes)).coverage();

export const targets: FuzzTarget[] = [
  {
    name: "perf.data",
    seeds: () => [recording().bytes(), recording(true).bytes({ pipe: true }), recording().bytes({ zstd: 83 })],
    parse,
  },
  { name: "perf script", seeds: () => SCRIPTS.map(encodeText), parse },
  {
    name: "PERFTEXT",
    seeds: async () => [encodeText((await convert(PIE, recording(), { format: "perftext" })).text)],
    parse,
  },
  {
    name: "BOLT's address translation",
    seeds: () => [translationNote()],
    parse: (bytes) => readAddressTranslation(new ByteReader(bytes)).forEach((table) => table.crossings(0, 0x20)),
  },
  { name: "pre-aggregated text", seeds: () => [encodeText(PREAGGREGATED)], parse },
];

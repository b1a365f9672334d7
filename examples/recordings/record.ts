/** Records the demo pair again: `deno run -A examples/recordings/record.ts BRANCH_RECORDER`. See README.md. */
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";

const FEATURE_BITS = 72;
const HEADER_BUILD_ID = 2;
const HEADER_EVENT_DESC = 12;
/** As long as the folder that the programs run in, so that one can take the other's place in the records. */
const SHOWN_FOLDER = "/opt/examples";

function run(program: string, ...args: string[]): void {
  const { success } = new Deno.Command(program, { args, stdout: "null", stderr: "inherit" }).outputSync();
  if (!success) throw new Error(`${program} failed`);
}

/** Drops the features that describe the machine, such as its name, and the folder's name. */
function anonymize(recording: Buffer, folder: string): Buffer {
  const dataEnd = Number(recording.readBigUInt64LE(40) + recording.readBigUInt64LE(48));
  const present = [...Array(256).keys()].filter((bit) => recording[FEATURE_BITS + (bit >> 3)] >> (bit & 7) & 1);
  const kept = present.filter((bit) => bit === HEADER_BUILD_ID || bit === HEADER_EVENT_DESC);
  const table = Buffer.alloc(kept.length * 16);
  let end = dataEnd + table.length;
  const sections = kept.map((bit, index) => {
    const entry = dataEnd + present.indexOf(bit) * 16;
    const size = recording.readBigUInt64LE(entry + 8);
    const offset = Number(recording.readBigUInt64LE(entry));
    table.writeBigUInt64LE(BigInt(end), index * 16);
    table.writeBigUInt64LE(size, index * 16 + 8);
    end += Number(size);
    return recording.subarray(offset, offset + Number(size));
  });
  recording.fill(0, FEATURE_BITS, FEATURE_BITS + 32);
  for (const bit of kept) recording[FEATURE_BITS + (bit >> 3)] |= 1 << (bit & 7);
  const whole = Buffer.concat([recording.subarray(0, dataEnd), table, ...sections]);
  return Buffer.from(whole.toString("latin1").replaceAll(folder, SHOWN_FOLDER), "latin1");
}

const folder = `/tmp/${crypto.randomUUID().slice(0, 8)}`;
const output = `${folder}/perf.data`;
Deno.mkdirSync(folder);
try {
  const recorded = () => anonymize(Buffer.from(Deno.readFileSync(output)), folder);
  for (const version of ["v1", "v2"]) {
    const program = `${folder}/${version}`;
    Deno.copyFileSync(new URL(`../demo/${version}`, import.meta.url), program);
    run("perf", "record", "-N", "-e", "cpu-clock:u", "-F", "20000", "-o", output, "--", program);
    Deno.writeFileSync(new URL(`${version}.perf.data`, import.meta.url), recorded());
    run(Deno.args[0], "-i", "20", "-n", "2000", "-o", output, "--", program);
    Deno.writeFileSync(new URL(`${version}.branches.data.gz`, import.meta.url), gzipSync(recorded()));
  }
} finally {
  Deno.removeSync(folder, { recursive: true });
}

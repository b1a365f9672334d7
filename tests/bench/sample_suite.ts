import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { corpus, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";
import { race, scaling } from "./measure.ts";

const ours = (...args: string[]) => [...HOTLENS, "profdata", ...args];
const peer = (...args: string[]) => [llvm("llvm-profdata"), ...args];

export async function bench() {
  const profiles = await corpus("profiles");
  const text = `${profiles}/sample0.txt`;
  const shards = [0, 1, 2, 3].map((shard) => `${profiles}/sample${shard}.extbinary`);
  using folder = scratch();
  const ourFile = folder.file("ours");
  const theirFile = folder.file("theirs");
  const jobs = {
    "sample text to ExtBinary": ["merge", "--sample", text],
    "merge four ExtBinary shards": ["merge", "--sample", ...shards],
    "ExtBinary to text": ["merge", "--sample", "--text", shards[0]],
    "overlap of two shards": ["overlap", "--sample", shards[0], shards[1]],
  };
  for (const [job, args] of Object.entries(jobs)) {
    await race(job, ours(...args, "-o", ourFile), peer(...args, "-o", theirFile));
    await mustRun(["cmp", ourFile, theirFile]);
  }

  const whole = Deno.readFileSync(text);
  const tenth = whole.subarray(0, whole.lastIndexOf(10, whole.length / 10) + 1);
  const texts = [folder.file("tenth", tenth), text];
  const converted = async (version: number, flag: string) => {
    const files = texts.map((_, i) => folder.file(`${i}${flag}`));
    for (const i of files.keys()) {
      await mustRun([llvm("llvm-profdata", version), "merge", "--sample", flag, texts[i], "-o", files[i]]);
    }
    return files;
  };
  const inputs = {
    "sample text": texts,
    "ExtBinary": await converted(22, "--extbinary"),
    "raw binary": await converted(22, "--binary"),
    "compact binary": await converted(14, "--compbinary"),
    "GCC's format": [10_000, 100_000].map((functions) => folder.file(`gcc${functions}`, gccProfile(functions))),
  };
  for (const [format, files] of Object.entries(inputs)) {
    const [usual, tenfold] = files.map((file) => ours("merge", "--sample", "--use-md5", file));
    await scaling(format, usual, tenfold);
  }
}

function gccProfile(functions: number) {
  const LINES = 12;
  const out = new ByteWriter().text("adcg*704").u32(0).u32(0xaa000000).u32(0).u32(functions);
  for (let fn = 0; fn < functions; fn++) out.u32(4).text(`function${fn}`.padEnd(16, "\0"));
  out.u32(0xac000000).u32(0).u32(functions);
  for (let fn = 0; fn < functions; fn++) {
    out.u64(1).u32(fn).u32(LINES).u32(0);
    for (let line = 0; line < LINES; line++) out.u32(line << 16).u32(0).u64(fn % 1000 + line);
  }
  return out.finish();
}

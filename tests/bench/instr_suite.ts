import { INSTR_INDEXED } from "../../lib/profile/instr/codecs.ts";
import { saveProfile } from "../../mod.ts";
import { corpus, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";
import { race, scaling } from "./measure.ts";

const ours = (...args: string[]) => [...HOTLENS, "profdata", ...args];
const peer = (...args: string[]) => [llvm("llvm-profdata"), ...args];

export async function bench() {
  const profiles = await corpus("profiles");
  const text = `${profiles}/instr0.proftext`;
  const shards = [0, 1, 2, 3].map((shard) => `${profiles}/instr${shard}.profdata`);
  const raw = `${profiles}/clang22-frontend-1.profraw`;
  using folder = scratch();
  const ourFile = folder.file("ours");
  const theirFile = folder.file("theirs");
  const jobs = {
    "merge four indexed shards": ["merge", ...shards],
    "instrumentation text to indexed": ["merge", text],
    "indexed to text": ["merge", "--text", shards[0]],
    "overlap of two indexed shards": ["overlap", shards[0], shards[1]],
    "merge 500 raw profiles": ["merge", "-f", folder.file("list", `${raw}\n`.repeat(500))],
  };
  for (const [job, args] of Object.entries(jobs)) {
    await race(job, ours(...args, "-o", ourFile), peer(...args, "-o", theirFile));
    // With threads, llvm-profdata's order of merging, and so that of equal values, is not fixed.
    await mustRun(peer(...args, "-o", theirFile, ...args[0] === "merge" ? ["-j", "1"] : []));
    await mustRun(["cmp", ourFile, theirFile]);
  }

  const whole = INSTR_INDEXED.read(Deno.readFileSync(shards[0]), { file: shards[0], warn: console.error });
  let kept = 0;
  const tenth = whole.filter(() => kept++ % 10 === 0);
  for (const format of ["text", "indexed"]) await saveProfile(tenth, folder.file(format), { format });
  const rawBytes = Deno.readFileSync(raw);
  const repeated = (times: number) => {
    const bytes = new Uint8Array(times * rawBytes.length);
    for (let i = 0; i < times; i++) bytes.set(rawBytes, i * rawBytes.length);
    return folder.file(`raw${times}`, bytes);
  };
  const inputs = {
    "instrumentation text": [folder.file("text"), text],
    "indexed": [folder.file("indexed"), shards[0]],
    "raw": [repeated(25), repeated(250)],
  };
  for (const [format, [usual, tenfold]] of Object.entries(inputs)) {
    await scaling(format, ours("merge", usual), ours("merge", tenfold));
  }
}

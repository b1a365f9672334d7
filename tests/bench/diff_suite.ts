/** `hotlens diff` beside llvm-boltdiff, as whole processes. */
import { corpus, llvm } from "../support/peers.ts";
import { demo, HOTLENS, scratch } from "../support/process.ts";
import { describe, measure, measureInTurn, printRace, scaling } from "./measure.ts";

const diffOf = (
  before: string,
  after: string,
  ...flags: string[]
) => [
  ...HOTLENS,
  "diff",
  before,
  after,
  "--before-profile",
  `${before}.fdata`,
  "--after-profile",
  `${after}.fdata`,
  ...flags,
];

export async function bench() {
  console.log(`the demo: ${describe(await measure(diffOf(demo("v1"), demo("v2"))))}`);
  for (const entry of ["lua", "sqlite", "python", "llvm"]) {
    const folder = await corpus(entry);
    const a = `${folder}/a`;
    const b = `${folder}/b`;
    const peer = [llvm("llvm-boltdiff"), a, b, "--data", `${a}.fdata`, "--data2", `${b}.fdata`];
    using output = scratch();
    const further = {
      "every function as JSON": diffOf(a, b, "--top", "0", "--format", "json"),
      "by block": diffOf(a, b, "--by", "block"),
      "a page with every row": diffOf(a, b, "--top", "0", "--format", "html"),
      "transfer": [...HOTLENS, "transfer", a, b, "--profile", `${a}.fdata`, "-o", output.file("guess.fdata")],
    };
    const jobs = { [entry]: diffOf(a, b), ...entry === "llvm" && further };
    const [them, ...ours] = await measureInTurn([peer, ...Object.values(jobs)]);
    Object.keys(jobs).forEach((job, i) => printRace(job, ours[i], them));
  }
  await benchReaders();
}

/** fdata and YAML grow by repeating their records under new names; ELF by going from `sqlite` to `llvm`. */
async function benchReaders() {
  using folder = scratch();
  const evaluate = (
    code: string,
  ) => [Deno.execPath(), "eval", `import * as hotlens from "${import.meta.resolve("../../mod.ts")}"; ${code}`];
  const load = (path: string) => evaluate(`await hotlens.loadProfile(${JSON.stringify(path)})`);
  const repeated = (count: number, line: (i: number) => string) =>
    Array.from({ length: count }, (_, i) => line(i)).join("");
  const fdata = (count: number) =>
    folder.file(
      `${count}.fdata`,
      repeated(count, (i) => `1 function_${i >> 4} ${i & 15} 1 function_${i >> 4} 20 0 ${i}\n`),
    );
  await scaling("fdata", load(fdata(300_000)), load(fdata(3_000_000)));
  const yaml = (count: number) => {
    const entry = (i: number) =>
      `  - { name: f${i}, fid: ${
        i + 1
      }, hash: 0x1, exec: 9, nblocks: 2, blocks: [{ bid: 0, insns: 3, succ: [{ bid: 1, cnt: 9 }] }] }\n`;
    return folder.file(
      `${count}.yaml`,
      `header:\n  profile-version: 1\n  profile-flags: [lbr]\nfunctions:\n${repeated(count, entry)}`,
    );
  };
  await scaling("BOLT YAML", load(yaml(15_000)), load(yaml(150_000)));
  const binary = async (entry: string) =>
    evaluate(`await hotlens.loadBinary(${JSON.stringify(`${await corpus(entry)}/b`)})`);
  await scaling("ELF (from 2 MB to 103 MB, so fifty times)", await binary("sqlite"), await binary("llvm"));
}

import assert from "node:assert/strict";
import { Flow } from "../../lib/arch/instructions.ts";
import { loadBinary } from "../../lib/binary/binary.ts";
import { compareFiles } from "../../mod.ts";
import { corpus } from "../support/peers.ts";
import { HOTLENS, hotlens, scratch } from "../support/process.ts";
import { describe, measure, scaling } from "./measure.ts";

const compare = (...files: string[]) => [...HOTLENS, "compare", ...files];

export async function bench() {
  using folder = scratch();
  const llvm = await corpus("llvm");
  const original = `${llvm}/b`;
  const bytes = Deno.readFileSync(original);

  const copy = folder.file("copy", bytes);
  const tiny = folder.file("tiny", "x");
  const options = { repeats: 9 };
  const whole = await measure(compare(original, copy), options);
  const startUp = await measure(compare(tiny, tiny), options);
  const cmp = await measure(["cmp", original, copy], options);
  const times = [];
  for (let i = 0; i < options.repeats; i++) {
    const start = performance.now();
    assert.ok((await compareFiles(original, copy)).equal);
    times.push((performance.now() - start) / 1000);
  }
  const inProcess = times.sort((a, b) => a - b)[options.repeats >> 1];
  const beside = (seconds: number) => `${seconds.toFixed(3)} s, ${(seconds / cmp.seconds).toFixed(2)} of cmp's time`;
  console.log(`equal copies of llvm/b (target: twice cmp's ${cmp.seconds.toFixed(3)} s)`);
  console.log(
    `  command less its start-up  ${beside(whole.seconds - startUp.seconds)}\n  library call  ${beside(inProcess)}`,
  );

  // A call's displacement, which the hash of the code does not see, in the largest function that makes calls.
  const binary = await loadBinary(original);
  const fn = binary.all.toSorted((a, b) => b.size - a.size).find((fn) => fn.callees().length > 10)!;
  const { code } = fn;
  const call = [...Array(code.length).keys()].findLast((i) => code.flow(i) === Flow.Call)!;
  bytes[code.fileOffset(call) + 1] ^= 1;
  const changed = folder.file("changed", bytes);
  const { stdout } = await hotlens(["compare", original, changed]);
  assert.ok(stdout.includes(`Functions: 1 changed\nchanged: ${fn.name}`));
  assert.match(stdout, new RegExp(`! \\+0x${(code.address(call) - fn.start).toString(16)} +call`));
  console.log(
    `one byte of llvm/b traced (target: 2 s)\n  ${describe(await measure(compare(original, changed), { status: 1 }))}`,
  );
  const apart = await measure(compare(`${llvm}/a`, original), { status: 1, repeats: 1 });
  console.log(`llvm/a against llvm/b\n  ${describe(apart)}`);

  const records = Deno.readTextFileSync(`${llvm}/b.fdata`).trimEnd().split("\n");
  const reordered = (name: string, lines: string[]) =>
    compare(folder.file(`${name}.1`, lines.join("\n")), folder.file(`${name}.2`, lines.toReversed().join("\n")));
  await scaling(
    "fdata in two orders",
    reordered("part", records.slice(0, records.length / 10)),
    reordered("all", records),
  );
  const timings = (
    calls: number,
  ) => [
    ...HOTLENS,
    "bolt-wrapper",
    "timings",
    folder.file(`${calls}.log`, "app; 1.50; 1000; 1.25; 900\n".repeat(calls)),
  ];
  await scaling("timing log", timings(10_000), timings(100_000));
  const logs = (lines: number) =>
    compare(...["a", "b"].map((word) => folder.file(`${word}${lines}`, `${word} line of a log\n`.repeat(lines))));
  await scaling("texts that differ throughout", logs(500_000), logs(5_000_000), { status: 1 });
}

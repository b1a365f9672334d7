/** `worker.ts TARGET FIRST ROUNDS` fuzzes one target, and prints each round's number before it, for main.ts to watch. */
import { allTargets, fuzz } from "./mutate.ts";

declare function gc(): void;

const [name, first, rounds] = Deno.args;
const target = (await allTargets()).find((target) => target.name === name)!;
await fuzz(target, Number(first), Number(rounds), (round) => {
  // Each zstd decoder that has failed holds megabytes that V8 does not know of, and they would add up to the cap.
  if (round % 200 === 0) gc();
  console.log(String(round));
});

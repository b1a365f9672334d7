/** `worker.ts TARGET FIRST ROUNDS` fuzzes one target, and prints each round's number before it, for main.ts to watch. */
import { allTargets, fuzz } from "./mutate.ts";

const [name, first, rounds] = Deno.args, target = (await allTargets()).find((target) => target.name === name)!;
await fuzz(target, Number(first), Number(rounds), (round) => console.log(String(round)));

/**
 * `deno task fuzz [ROUNDS] [TARGET] [FIRST]` fuzzes every target whose name contains TARGET. Each has a process of its
 * own, so that a hang or an allocation without bound is found too, and named by its round.
 */
import { capped, inRepository } from "../support/process.ts";
import { allTargets } from "./mutate.ts";

const MEGABYTES = 2048;
const SECONDS_A_ROUND = 20;

/** Gives the round in which the target failed, if it did. The worker has then printed the error. */
async function failingRound(name: string, first: number, rounds: number) {
  const deno = [Deno.execPath(), "run", "-A", "--v8-flags=--expose-gc"];
  const worker = [...deno, inRepository("tests/fuzz/worker.ts"), name, `${first}`, `${rounds}`];
  const [program, ...args] = capped(worker, { megabytes: MEGABYTES });
  const child = new Deno.Command(program, { args, stdout: "piped" }).spawn();
  const watch = () =>
    setTimeout(() => {
      console.error(`one round has taken ${SECONDS_A_ROUND} s`);
      child.kill("SIGKILL");
    }, SECONDS_A_ROUND * 1000);
  let watchdog = watch();
  let printed = `${first}\n`;
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    printed = (printed + text).slice(-100);
    clearTimeout(watchdog);
    watchdog = watch();
  }
  clearTimeout(watchdog);
  return (await child.status).success ? undefined : printed.trimEnd().split("\n").at(-1);
}

const [rounds = "20000", part = "", first = "0"] = Deno.args;
const all = (await allTargets()).map(({ name }) => name);
const chosen = all.includes(part) ? [part] : all.filter((name) => name.includes(part));
if (chosen.length === 0 || !/^\d+ \d+$/.test(`${rounds} ${first}`)) {
  console.error(`Usage: deno task fuzz [ROUNDS] [TARGET] [FIRST]\nTargets:\n  ${all.join("\n  ")}`);
  Deno.exit(2);
}
for (const name of chosen) {
  const start = performance.now();
  const round = await failingRound(name, Number(first), Number(rounds));
  if (round === undefined) console.log(`ok      ${name} (${((performance.now() - start) / 1000).toFixed(1)} s)`);
  else {
    console.log(`FAILED  ${name}; repeat it with: deno task fuzz 1 "${name}" ${round}`);
    Deno.exitCode = 1;
  }
}

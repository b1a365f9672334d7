import { filesIn } from "../kernel/analyses.ts";
import { interruptTrial } from "../kernel/interrupt_trial.ts";
import { terminationTrial } from "../kernel/termination.ts";
import { installedKernel } from "../support/jupyter.ts";
import { corpus } from "../support/peers.ts";

const STARTS = 200;
const LINES = 100_000;
/** For each pair of the corpus. Each number is tried twice: as the machine is, and with its cores kept busy. */
const INTERRUPTS = { lua: 150, sqlite: 75, python: 25 };

export async function bench() {
  await benchStarts();
  await benchInterrupts();
}

async function benchInterrupts() {
  for (const [pair, count] of Object.entries(INTERRUPTS)) {
    const files = filesIn(await corpus(pair), "a", "b");
    for (const loops of [0, navigator.hardwareConcurrency]) {
      await using load = new AsyncDisposableStack();
      for (let i = 0; i < loops; i++) {
        load.use(new Deno.Command(Deno.execPath(), { args: ["eval", "for (;;);"] }).spawn());
      }
      const delays = await interruptTrial(files, count, loops);
      console.log(`${pair}, beside ${loops} busy loops: ${count} interrupts did no harm; ${spread(delays)}`);
    }
    const { wrong, terminations } = await terminationTrial(files, 3);
    if (wrong.length > 0) throw new Error(`${pair}: wrong after a termination: ${wrong.join("; ")}`);
    console.log(`${pair}: ${terminations} terminations in the middle of the library did no harm`);
  }
}

async function benchStarts() {
  using jupyter = await installedKernel();
  const [printing] = await jupyter.start(1, `for (let i = 0; i < ${LINES}; i++) console.log(String(i))`);
  const expected = Array.from({ length: LINES }, (_, i) => `${i}\n`).join("");
  if (printing.printed !== expected) throw new Error("printed lines were lost or out of order");
  console.log(`${LINES} printed lines arrived in order, ${printing.cell.toFixed(2)} s after the kernel's start`);

  const starts = await jupyter.start(STARTS, "1 + 1");
  console.log(`${starts.length} starts in a row under jupyter_client, with no stall`);
  console.log(`  reply to kernel_info   ${spread(starts.map(({ info }) => info))}`);
  console.log(`  end of the first cell  ${spread(starts.map(({ cell }) => cell))}`);
}

function spread(times: number[]) {
  const seconds = times.toSorted((a, b) => a - b);
  return `median ${seconds[seconds.length >> 1].toFixed(2)} s, slowest ${seconds.at(-1)!.toFixed(2)} s`;
}

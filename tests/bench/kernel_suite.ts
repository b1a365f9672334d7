import { installedKernel, type KernelStart } from "../support/jupyter.ts";

const STARTS = 200;
const LINES = 100_000;

export async function bench() {
  using jupyter = await installedKernel();
  const [printing] = await jupyter.start(1, `for (let i = 0; i < ${LINES}; i++) console.log(String(i))`);
  const expected = Array.from({ length: LINES }, (_, i) => `${i}\n`).join("");
  if (printing.printed !== expected) throw new Error("printed lines were lost or out of order");
  console.log(`${LINES} printed lines arrived in order, ${printing.cell.toFixed(2)} s after the kernel's start`);

  const starts = await jupyter.start(STARTS, "1 + 1");
  console.log(`${starts.length} starts in a row under jupyter_client, with no stall`);
  console.log(`  reply to kernel_info   ${spread(starts, "info")}`);
  console.log(`  end of the first cell  ${spread(starts, "cell")}`);
}

function spread(starts: KernelStart[], moment: "info" | "cell") {
  const seconds = starts.map((start) => start[moment]).sort((a, b) => a - b);
  return `median ${seconds[seconds.length >> 1].toFixed(2)} s, slowest ${seconds.at(-1)!.toFixed(2)} s`;
}

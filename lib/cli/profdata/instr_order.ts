import { HotlensError } from "../../io/error.ts";
import { INSTR_CODECS } from "../../profile/instr/codecs.ts";
import { orderFunctions, pageFaultArea } from "../../profile/instr/function_order.ts";
import { functionOrderText } from "../../view/llvm/profdata/function_order.ts";
import type { Flags } from "../framework/flags.ts";
import { printWarnings } from "../framework/terminal.ts";
import { loadAs, writeReport } from "./inputs.ts";
import type { ORDER_FLAGS } from "./instr_flags.ts";

export async function orderInstr(flags: Flags<typeof ORDER_FLAGS>, path: string): Promise<void> {
  const { contents: { names, traces }, file } = await loadAs(INSTR_CODECS, path);
  const tests = flags["num-test-traces"];
  if (tests > 0 && tests >= traces.length) {
    throw new HotlensError(`--num-test-traces must be less than its ${traces.length} traces, found ${tests}`, { file });
  }
  if (traces.length === 0) {
    printWarnings([`${file}: it has no temporal traces; build with -mllvm -pgo-temporal-instrumentation`]);
  }
  const order = orderFunctions(traces.slice(0, traces.length - tests));
  const area = tests > 0 ? pageFaultArea(order, traces.slice(-tests)) : undefined;
  await writeReport(flags.output, functionOrderText(order.map((md5) => names.nameOf(md5) ?? ""), area));
}

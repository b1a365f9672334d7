import { ElfFile } from "../../elf/elf_file.ts";
import { hex } from "../../io/count.ts";
import { readInput } from "../../io/input.ts";
import { type Correlation, correlationByBinary, correlationByDebugInfo } from "../../profile/instr/correlation.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { writeReport } from "./inputs.ts";
import type { SHOW_FLAGS } from "./shared_flags.ts";

const READERS = { "debug-info": correlationByDebugInfo, "binary-file": correlationByBinary };

/** Reads the file that one of the two flags names. */
export async function loadCorrelation(flag: keyof typeof READERS, path: string): Promise<Correlation> {
  const { name, bytes } = await readInput(path);
  return READERS[flag](new ElfFile(bytes, name));
}

export async function showCorrelation(flags: Flags<typeof SHOW_FLAGS>, path: string): Promise<void> {
  if (flags["show-format"] !== "text") throw new UsageError("--debug-info is shown only as text");
  const { size, functions } = await loadCorrelation("debug-info", path);
  const details = flags["detailed-summary"] ? [`Counters section size: ${hex(size)} bytes\n`] : [];
  await writeReport(flags.output, details, [`Found ${functions.length} functions\n`]);
}

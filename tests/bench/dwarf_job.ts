/**
 * The measured processes of the DWARF suite, each of which starts as cold as a user's does.
 *   dwarf_job.ts lines OLD OLD_PROFILE NEW NEW_PROFILE   prints the seconds that `lines()` adds to a diff
 *   dwarf_job.ts frames BINARY                           looks up every fourth byte of code
 */
import process from "node:process";
import { diff, loadBinary, loadRun } from "../../mod.ts";

const [job, ...paths] = Deno.args;
if (job === "lines") {
  const result = diff(await loadRun(paths[0], paths[1]), await loadRun(paths[2], paths[3]));
  const start = performance.now();
  const usage = process.cpuUsage();
  result.lines();
  const { user, system } = process.cpuUsage(usage);
  console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 }));
} else {
  const { elf, debugInfo } = await loadBinary(paths[0]);
  const text = elf.section(".text")!;
  for (let offset = 0; offset < text.size; offset += 4) debugInfo.frames(text.address + offset);
}

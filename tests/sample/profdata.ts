import { UsageError } from "../../lib/cli/framework/flags.ts";
import { command } from "../../lib/cli/profdata.ts";
import { HotlensError } from "../../lib/io/error.ts";
import { scratch } from "../support/process.ts";

/** Runs `hotlens profdata` in this process, which is quick enough for thousands of comparisons. */
export async function profdata(...args: string[]) {
  using folder = scratch();
  const output = folder.file("output", "");
  const { writeSync } = Deno.stderr;
  const decoder = new TextDecoder();
  let stderr = "";
  let code = 0;
  Deno.stderr.writeSync = (bytes) => (stderr += decoder.decode(bytes), bytes.length);
  try {
    code = await command([args[0], "-o", output, ...args.slice(1)], "profdata");
  } catch (error) {
    if (!(error instanceof HotlensError || error instanceof UsageError)) throw error;
    stderr += `error: ${error.message}\n`;
    code = error instanceof UsageError ? 2 : 1;
  } finally {
    Deno.stderr.writeSync = writeSync;
  }
  const bytes = Deno.readFileSync(output);
  return { code, bytes, stdout: decoder.decode(bytes), stderr };
}

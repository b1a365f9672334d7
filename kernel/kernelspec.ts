import { posix, win32 } from "node:path";
import { HotlensError, systemError } from "../lib/io/error.ts";
import { writeOutput } from "../lib/io/output.ts";

const NAME = "hotlens";
/** Settings of Deno that Jupyter's environment may lack. */
const CARRIED_VARIABLES = ["DENO_DIR"];

/** Where Jupyter looks for the user's kernelspec of our name. */
export function kernelspecFolder(
  os: typeof Deno.build.os = Deno.build.os,
  variable: (name: string) => string | undefined = Deno.env.get,
): string {
  const { join } = os === "windows" ? win32 : posix;
  const inHome = (...path: string[]) => {
    const home = variable(os === "windows" ? "USERPROFILE" : "HOME");
    if (!home) throw new HotlensError("cannot find the home folder: set JUPYTER_DATA_DIR");
    return join(home, ...path);
  };
  const dataFolder = () => {
    if (os === "darwin") return inHome("Library", "Jupyter");
    if (os !== "windows") return join(variable("XDG_DATA_HOME") || inHome(".local", "share"), "jupyter");
    const appData = variable("APPDATA");
    return appData ? join(appData, "jupyter") : inHome(".jupyter", "data");
  };
  return join(variable("JUPYTER_DATA_DIR") || dataFolder(), "kernels", NAME);
}

/** Writes the kernelspec. Jupyter will run Deno with `denoArguments` and the path of a connection file. */
export async function installKernelspec(folder: string, denoArguments: readonly string[]): Promise<void> {
  let deno: string;
  try {
    await Deno.mkdir(folder, { recursive: true });
    deno = await lastingDeno(await Deno.realPath(folder));
  } catch (error) {
    throw systemError(error, "write", folder);
  }
  const spec = {
    argv: [deno, ...denoArguments, "{connection_file}"],
    display_name: NAME,
    language: "typescript",
    interrupt_mode: "message",
    env: Object.fromEntries(CARRIED_VARIABLES.map((name) => [name, Deno.env.get(name)])),
  };
  await writeOutput(`${folder}/kernel.json`, `${JSON.stringify(spec, null, 2)}\n`);
}

/** False if there was none. */
export async function removeKernelspec(folder: string): Promise<boolean> {
  try {
    await Deno.remove(folder, { recursive: true });
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw systemError(error, "remove", folder);
  }
}

/** A Deno that came through npx lies in a cache that npm may clear, so the kernelspec keeps its own. */
async function lastingDeno(folder: string): Promise<string> {
  const running = Deno.execPath();
  const isWindows = Deno.build.os === "windows";
  if (!/[\\/]_npx[\\/]/.test(running)) return running;
  const kept = isWindows ? win32.join(folder, "deno.exe") : posix.join(folder, "deno");
  await Deno.remove(kept).catch(() => {});
  await Deno.link(running, kept).catch(() => Deno.copyFile(running, kept));
  return kept;
}

import { HOTLENS, inRepository, mustRun, scratch } from "./process.ts";

/** Debian's, which has python3-nbclient. */
const PYTHON = "/usr/bin/python3";

export interface KernelStart {
  /** Seconds from the start of the process to the reply to `kernel_info`. */
  info: number;
  /** And to the end of the first cell. */
  cell: number;
  printed: string;
}

/** A scratch folder with a Jupyter data folder, into which the given command has installed its kernel. */
export async function installedKernel(hotlens: string[] = HOTLENS) {
  const folder = scratch();
  const options = { cwd: folder.path, env: { JUPYTER_DATA_DIR: folder.file("jupyter data") } };
  await mustRun([...hotlens, "kernel", "install"], options);
  const python = (...args: string[]) => mustRun([PYTHON, "-B", ...args], options);
  return {
    ...folder,
    options,
    /** Runs Python in the folder, where Jupyter finds the kernel. */
    python,
    /** Starts the kernel `count` times in a row, and runs `code` in each. */
    async start(count: number, code: string): Promise<KernelStart[]> {
      return JSON.parse((await python(inRepository("tests/peers/kernel_starts.py"), String(count), code)).stdout);
    },
  };
}

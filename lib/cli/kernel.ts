import { fileURLToPath } from "node:url";
import { readConnection } from "../../kernel/connection.ts";
import { RUNTIME_URL } from "../../kernel/evaluator.ts";
import { installKernelspec, kernelspecFolder, removeKernelspec } from "../../kernel/kernelspec.ts";
import { PACKAGE_FLAGS } from "../../kernel/session_flags.ts";
import { decodeText } from "../io/text.ts";
import { type Command, defineCommand, defineGroup } from "./framework/command.ts";
import { print, printWarnings } from "./framework/terminal.ts";

const MAIN = fileURLToPath(import.meta.resolve("./main.ts"));

const install = defineCommand({
  usage: "",
  description: "Adds the kernel 'hotlens' to Jupyter, for this user. JUPYTER_DATA_DIR chooses another place.",
  examples: ["hotlens kernel install"],
  positional: [0, 0],
  flags: {},
  async run() {
    const folder = kernelspecFolder();
    await installKernelspec(folder, ["run", "--quiet", "--allow-all", ...PACKAGE_FLAGS, MAIN, "kernel", "start"]);
    // Jupyter gives up on a kernel that is slow to answer, so the downloads are done now.
    const args = ["cache", "--quiet", ...PACKAGE_FLAGS, MAIN, RUNTIME_URL];
    const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).output();
    if (!success) printWarnings([`the kernel will have to fetch its packages when it starts:\n${decodeText(stderr)}`]);
    await print(`Installed the kernel 'hotlens' in ${folder}\n`);
  },
});

const uninstall = defineCommand({
  usage: "",
  description: "Removes the kernel 'hotlens' from Jupyter.",
  examples: ["hotlens kernel uninstall"],
  positional: [0, 0],
  flags: {},
  async run() {
    const folder = kernelspecFolder();
    await print(await removeKernelspec(folder) ? `Removed ${folder}\n` : `There is no kernel in ${folder}\n`);
  },
});

const start = defineCommand({
  usage: "CONNECTION_FILE",
  description: "Runs the kernel on the addresses in a connection file. Jupyter does this for each notebook.",
  examples: ["hotlens kernel start kernel-1234.json"],
  positional: [1, 1],
  flags: {},
  async run(_, [file]) {
    const connection = await readConnection(file);
    await (await import("../../kernel/server.ts")).serveKernel(connection);
  },
});

export const command: Command = defineGroup({
  description: "The Jupyter kernel: TypeScript cells with the hotlens API loaded.",
  examples: ["hotlens kernel install"],
  commands: {
    install: { summary: "add the kernel to Jupyter", load: () => install },
    uninstall: { summary: "remove it again", load: () => uninstall },
    start: { summary: "run it, as Jupyter does", load: () => start },
  },
});

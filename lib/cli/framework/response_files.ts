import { HotlensError } from "../../io/error.ts";
import { readText } from "../../io/input.ts";
import { decodeText } from "../../io/text.ts";
import type { Command } from "./command.ts";

/** Lets `@FILE` stand for the arguments in that file, as build systems pass long lists to LLVM's tools. */
export function withResponseFiles(command: Command): Command {
  const run = async (args: readonly string[], path: string) => await command(await expanded(args, []), path);
  return Object.assign(run, { spec: command.spec });
}

/** As in LLVM, an argument that names no file stays as it is, and paths in a file count from the working folder. */
async function expanded(args: readonly string[], within: readonly string[]): Promise<string[]> {
  const parts = [];
  for (const arg of args) {
    const path = arg.slice(1);
    const exists = arg.startsWith("@") && await Deno.stat(path).then(() => true, () => false);
    if (exists && within.includes(path)) throw new HotlensError("the response file includes itself", { file: path });
    if (!exists) parts.push([arg]);
    else {
      const { bytes } = await readText(path, "a response file");
      parts.push(await expanded(splitArguments(decodeText(bytes), path), [...within, path]));
    }
  }
  return parts.flat();
}

/** GCC's rules: white space separates, either kind of quotes groups, and a backslash escapes, also within quotes. */
export function splitArguments(text: string, file: string): string[] {
  const args = [];
  let arg = "";
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\" && at + 1 < text.length) arg += text[++at];
    else if (character === quote) quote = "";
    else if (quote === "" && "\"'".includes(character)) quote = character;
    else if (quote === "" && " \t\r\n".includes(character)) {
      args.push(arg);
      arg = "";
    } else arg += character;
  }
  if (quote !== "") {
    throw new HotlensError(`a ${quote} is never closed`, { file, line: text.trimEnd().split("\n").length });
  }
  return [...args, arg].filter((word) => word !== "");
}

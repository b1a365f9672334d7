import { existsSync } from "node:fs";
import { HotlensError } from "../../io/error.ts";
import { MAX_NESTING } from "../../io/limits.ts";
import { decodeText } from "../../io/text.ts";
import type { OutputArgument } from "../commands/workspace.ts";
import type { WrapperSettings } from "./config.ts";

export type BoltMode = "bolt" | "perf2bolt" | "boltdiff" | "heatmap";

/** A call of one of BOLT's programs, restated as arguments for `llvm-bolt` or `llvm-bolt-heatmap`. */
export interface BoltCall {
  mode: BoltMode;
  /** With the mode's flags, and without a first argument `heatmap`. */
  args: (string | OutputArgument)[];
  /** The value of `-o`. */
  output: string | undefined;
  /** Whether BOLT will note its command line in the binary that it writes. */
  writesBoltInfo: boolean;
}

/** Flags that name a file to be written. Left alone, both builds would write the same one at once. */
const OUTPUT_FLAGS = ["o", "w", "heatmap", "dump-cg", "generate-function-order", "generate-link-sections", "log-file"];

/** `name` is what the program was called: like BOLT, the wrapper goes by its start, so `perf2bolt-22` counts. */
export function planBoltCall(name: string, given: readonly string[], settings: Partial<WrapperSettings>): BoltCall {
  const all = expandResponseFiles(given);
  const subcommand = all[0] === "heatmap";
  const end = all.includes("--") ? all.indexOf("--") : all.length;
  const { args, flags } = scanFlags(all.slice(subcommand ? 1 : 0, end));
  // An output flag without its value stays last, where BOLT refuses it; otherwise it would take an added flag as a name.
  const last = args.at(-1);
  const lacksValue = typeof last === "string" && OUTPUT_FLAGS.includes(/^--?(.*)/.exec(last)?.[1] ?? "");
  const rest = [...lacksValue ? args.splice(-1) : [], ...all.slice(end)];
  const isOn = (flag: string) => flags.has(flag) && !/^(0|false)$/i.test(flags.get(flag) ?? "");
  const add = (flag: string, ...spelling: string[]) => flags.has(flag) || args.push(...spelling);

  let mode: BoltMode = "bolt";
  if (subcommand || name.startsWith("llvm-bolt-heatmap")) mode = "heatmap";
  else if (name.startsWith("perf2bolt")) mode = "perf2bolt";
  else if (name.startsWith("llvm-boltdiff") || isOn("diff-only")) mode = "boltdiff";
  else if (isOn("aggregate-only")) mode = "perf2bolt";

  if (mode === "perf2bolt") {
    add("aggregate-only", "-aggregate-only");
    add("ignore-build-id", "-ignore-build-id");
  } else if (mode === "boltdiff") {
    add("diff-only", "-diff-only");
    add("o", "-o", "/dev/null");
    // With threads, llvm-boltdiff's report changes from run to run.
    if (settings.compare_output) add("no-threads", "--no-threads");
  }
  if (mode !== "heatmap" && !settings.no_minimize) add("bolt-info", "-bolt-info=0");
  const output = flags.get("o") ?? (mode === "boltdiff" ? "/dev/null" : undefined);
  const writesBoltInfo = mode === "bolt" &&
    (flags.has("bolt-info") ? isOn("bolt-info") : settings.no_minimize === true);
  return { mode, args: [...args, ...rest], output, writesBoltInfo };
}

/** Marks the outputs, in each spelling that LLVM takes: one dash or two, and the value attached by `=` or next. */
function scanFlags(given: readonly string[]): { args: BoltCall["args"]; flags: Map<string, string | undefined> } {
  const args: BoltCall["args"] = [];
  const flags = new Map<string, string | undefined>();
  for (let i = 0; i < given.length; i++) {
    const [, dashed, name, attached] = /^(--?([^=]+))(?:=(.*))?$/s.exec(given[i]) ?? [];
    const output: string | undefined = OUTPUT_FLAGS.includes(name) ? attached ?? given[i + 1] : undefined;
    if (name) flags.set(name, output ?? attached);
    // A log holds the version, paths and timings.
    const uncompared = name === "log-file";
    if (output === undefined) args.push(given[i]);
    else if (attached === undefined) args.push(given[i++], { output, uncompared });
    else args.push({ prefix: `${dashed}=`, output, uncompared });
  }
  return { args, flags };
}

/** LLVM reads more arguments from `@FILE`, and `-o` may be among them. One that names no file stays as it is. */
function expandResponseFiles(args: readonly string[], open: readonly string[] = []): string[] {
  return args.flatMap((arg) => {
    const file = arg.slice(1);
    if (!arg.startsWith("@") || !existsSync(file) || !Deno.statSync(file).isFile) return [arg];
    if (open.includes(file) || open.length > MAX_NESTING) {
      throw new HotlensError("the response file includes itself", { file });
    }
    const text = decodeText(Deno.readFileSync(file)).replace(/^\ufeff/, "");
    return expandResponseFiles(splitWords(text), [...open, file]);
  });
}

/** GNU's rules: white space separates, either quote groups, and a backslash escapes, also within quotes. */
function splitWords(text: string): string[] {
  const words: string[] = [];
  let word = "";
  let quote = "";
  for (let i = 0; i < text.length; i++) {
    if (text[i] === "\\" && i + 1 < text.length) word += text[++i];
    else if (text[i] === quote) quote = "";
    else if (quote) word += text[i];
    else if (text[i] === '"' || text[i] === "'") quote = text[i];
    else if (!" \t\r\n".includes(text[i])) word += text[i];
    else {
      words.push(word);
      word = "";
    }
  }
  return [...words, word].filter((word) => word !== "");
}

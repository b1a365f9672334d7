import { HotlensError } from "../io/error.ts";
import { guardTemporaryFiles } from "../io/output.ts";
import { setDefaultProgress } from "../io/progress.ts";
import { type Command, defineGroup, type Subcommand } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { removeOnSignal } from "./framework/signals.ts";
import { printMessage, showProgress } from "./framework/terminal.ts";

function lazy(summary: string, load: () => Promise<{ command: Command }>): Subcommand {
  return { summary, load: async () => (await load()).command };
}

export const hotlens: Command = defineGroup({
  description: "Shows where the time moved between two builds and why, and carries profiles from one to the other.",
  examples: [
    "hotlens run ./old/app ./new/app",
    "hotlens diff old.data new.data",
    "hotlens report perf.data",
    "hotlens --version",
  ],
  commands: {
    "run": lazy("record two commands, and show what got slower or faster", () => import("./run.ts")),
    "diff": lazy("show what got slower or faster between two builds", () => import("./diff.ts")),
    "report": lazy("show where the cost of one build lies", () => import("./report.ts")),
    "transfer": lazy("carry a profile to a newer binary", () => import("./transfer.ts")),
    "compare": lazy("explain how two files differ", () => import("./compare.ts")),
    "demangle": lazy("demangle C++ and Rust names", () => import("./demangle.ts")),
    "repl": lazy("start Deno's REPL with the API loaded", () => import("./repl.ts")),
    "kernel": lazy("install or remove the Jupyter kernel", () => import("./kernel.ts")),
    "boltdiff": lazy("llvm-boltdiff's flags and report", () => import("./boltdiff.ts")),
    "perf2bolt": lazy("convert a perf recording to a BOLT profile", () => import("./perf2bolt.ts")),
    "profgen": lazy("convert a recording to a sample profile for the compiler", () => import("./profgen.ts")),
    "merge-fdata": lazy("add up BOLT profiles", () => import("./merge_fdata.ts")),
    "profdata": lazy("merge, show and compare LLVM profiles", () => import("./profdata.ts")),
    "cxxmap": lazy("map old C++ symbols to new ones, or propose the rules", () => import("./cxxmap.ts")),
    "bolt-wrapper": lazy("check that two builds of BOLT agree", () => import("./bolt_wrapper.ts")),
  },
});

async function main(args: string[]): Promise<number> {
  setDefaultProgress(showProgress);
  guardTemporaryFiles(removeOnSignal);
  try {
    return await hotlens(args, "hotlens");
  } catch (error) {
    if (!(error instanceof HotlensError || error instanceof UsageError)) throw error;
    printMessage(`error: ${error.message}`);
    return error instanceof UsageError ? 2 : 1;
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));

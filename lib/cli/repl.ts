import { SESSION_FLAGS } from "../../kernel/session_flags.ts";
import { type Command, defineCommand } from "./framework/command.ts";

export const command: Command = defineCommand({
  usage: "",
  description: "Starts Deno's REPL with the hotlens API loaded. There, help() lists it.",
  examples: ["hotlens repl"],
  positional: [0, 0],
  flags: {},
  async run() {
    const setUp = `(await import(${JSON.stringify(import.meta.resolve("./repl/set_up.ts"))})).setUpRepl()`;
    // Ctrl-C reaches both processes, and is the REPL's to handle.
    Deno.addSignalListener("SIGINT", () => {});
    const args = ["repl", "--quiet", ...SESSION_FLAGS, "--eval", setUp];
    return (await new Deno.Command(Deno.execPath(), { args }).spawn().status).code;
  },
});

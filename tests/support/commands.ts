import type { Command } from "../../lib/cli/framework/command.ts";
import { hotlens } from "../../lib/cli/main.ts";

/** Every command and group of commands, with the words that call it. */
export async function allCommands(command = hotlens, words: string[] = []) {
  const found: { words: string[]; command: Command }[] = [{ words, command }];
  for (const [name, { load }] of Object.entries("commands" in command.spec ? command.spec.commands : {})) {
    found.push(...await allCommands(await load(), [...words, name]));
  }
  return found;
}

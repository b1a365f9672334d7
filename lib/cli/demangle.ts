import { systemError } from "../io/error.ts";
import { readInput } from "../io/input.ts";
import { concatBytes } from "../io/text.ts";
import { filterText, filterWord } from "../symbols/filter.ts";
import { type Command, defineCommand } from "./framework/command.ts";
import { print } from "./framework/terminal.ts";

export const command: Command = defineCommand({
  usage: "[SYMBOL...] [options]",
  description:
    "Demangles C++ and Rust symbols, as llvm-cxxfilt does. With no arguments it copies standard input, and\n" +
    "demangles each symbol in it.",
  examples: ["hotlens demangle _ZN3geo4areaEd", "hotlens demangle < symbols.txt"],
  positional: [0, Infinity],
  lastFlagCounts: true,
  flags: {
    "no-params": { type: "boolean", aliases: ["p"], default: false, help: "leave out parameters and return types" },
    "types": { type: "boolean", aliases: ["t"], default: false, help: "demangle types too, so that i becomes int" },
    "quote": { type: "boolean", default: false, help: "put what is demangled in double quotes" },
    "strip-underscore": { type: "boolean", aliases: ["_"], default: false, help: "drop one leading underscore first" },
    "no-strip-underscore": { type: "boolean", aliases: ["n"], default: false, help: "keep it, which is the default" },
    "format": { type: "string", aliases: ["s"], hidden: true, help: "ignored, as by llvm-cxxfilt" },
  },
  async run(flags, symbols) {
    const stripUnderscore = flags["strip-underscore"] && !flags["no-strip-underscore"];
    const options = { parameters: !flags["no-params"], types: flags.types, quote: flags.quote, stripUnderscore };
    await print(
      symbols.length > 0
        ? symbols.map((symbol) => `${filterWord(symbol, options)}\n`)
        : filterText(inputChunks(), "<stdin>", options),
    );
  },
});

/**
 * `openInput` waits for 64 KiB to tell what it has, but a filter must answer each line as it comes. So only input that
 * does not start as ASCII text, and may be gzip or UTF-16, goes that way.
 */
async function* inputChunks(): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(1 << 18);
  const held = [];
  let isPlain;
  for (let size; (size = readStdin(buffer)) !== null;) {
    const chunk = buffer.subarray(0, size);
    isPlain ??= chunk.subarray(0, 2).every((byte) => byte > 0 && byte < 128);
    if (isPlain) yield chunk;
    else held.push(chunk.slice());
  }
  if (held.length > 0) yield (await readInput(concatBytes(held))).bytes;
}

function readStdin(buffer: Uint8Array): number | null {
  try {
    return Deno.stdin.readSync(buffer);
  } catch (error) {
    throw systemError(error, "read", "<stdin>");
  }
}

/** `.gnu_debugdata`: an ELF file, compressed with xz, whose symbol table has the functions that `.dynsym` lacks. */
import { HotlensError } from "../io/error.ts";
import { concatBytes } from "../io/text.ts";
import { ElfFile } from "./elf_file.ts";

/** Symbol tables shrink to about a tenth. The floor is for a small one that is mostly padding. */
const MAX_RATIO = 200;
const FREE_BYTES = 2 ** 24;

/** Nothing if there is no such section. A damaged one is a `HotlensError`. */
export async function readEmbeddedSymbols(elf: ElfFile): Promise<ElfFile | undefined> {
  const section = elf.section(".gnu_debugdata");
  if (!section) return undefined;
  const { XzReadableStream } = (await import("npm:xz-decompress@0.2.3")).default;
  const packed = elf.storedBytes(section);
  const chunks: Uint8Array[] = [];
  let room = FREE_BYTES + packed.length * MAX_RATIO;
  try {
    for await (const chunk of new XzReadableStream(ReadableStream.from([packed]))) {
      if ((room -= chunk.length) < 0) throw new RangeError(`it expands more than ${MAX_RATIO} times`);
      chunks.push(chunk);
    }
  } catch (error) {
    const reason = `the xz data of .gnu_debugdata is damaged or cut short: ${(error as Error).message}`;
    throw new HotlensError(reason, { file: elf.name, offset: section.offset });
  }
  return new ElfFile(concatBytes(chunks), `${elf.name} (.gnu_debugdata)`);
}

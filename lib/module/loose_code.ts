/** Valgrind knows a file by its `.text` section alone, and gives all other code by its address in the process. */
import type { Binary } from "../binary/binary.ts";
import { ET_DYN } from "../elf/elf_file.ts";
import { instructionAt, OUTSIDE, type Translation } from "./addresses.ts";

/** Where Valgrind loads a position-independent program: older versions, and newer ones. */
const LOAD_ADDRESSES = [0x108000, 0x4000000];

/** Leads from those of `addresses` that are the program's, such as its `.text.hot` or its stubs, to its own. */
export function looseTranslation(program: Binary, addresses: readonly number[]): Translation {
  const text = program.elf.section(".text");
  const translation = (bias: number) => (recorded: number) => {
    const address = recorded - bias;
    const isText = text && address >= text.address && address < text.address + text.size;
    const fn = isText || address < 0 ? undefined : program.functionAt(address);
    return fn && instructionAt(fn, address) >= 0 ? address : OUTSIDE;
  };
  const candidates = (program.elf.header.type === ET_DYN ? LOAD_ADDRESSES : [0]).map(translation);
  const fits = candidates.map((addressOf) => addresses.filter((address) => addressOf(address) !== OUTSIDE).length);
  return candidates[fits.indexOf(Math.max(...fits))];
}

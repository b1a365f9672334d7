/** From the offsets that a recording has for a module to the link-time addresses of its file. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { type ElfFile, ET_DYN, PF_X, PT_LOAD, type Segment } from "../elf/elf_file.ts";
import type { ObservedModule } from "../observation/places.ts";
import { BiasFinder } from "./load_bias.ts";

/** The address of what is not in a binary's code. */
export const OUTSIDE = -1;

/** Gives an address in the file's code, or `OUTSIDE`. */
export type Translation = (offset: number) => number;

export function codeSegments({ segments }: ElfFile): Segment[] {
  return segments.filter(({ type, flags }) => type === PT_LOAD && flags & PF_X);
}

/** Only executable segments count: lld lets several segments share a page of the file, but never a byte. */
export function fromFileOffset(code: readonly Segment[], offset: number): number {
  const segment = code.find((own) => offset >= own.offset && offset < own.offset + own.fileSize);
  return segment ? offset - segment.offset + segment.address : OUTSIDE;
}

/** Where the addresses of pre-aggregated text count from. */
export function imageBase({ header, segments }: ElfFile): number {
  return header.type === ET_DYN ? segments.find(({ type }) => type === PT_LOAD)?.address ?? 0 : 0;
}

/** Nothing, if the recording does not say where the file was loaded. */
export function translationOf(module: ObservedModule, elf: ElfFile): Translation | undefined {
  if (module.addressing === "link") return (address) => address;
  const code = codeSegments(elf);
  const translate = uncheckedTranslation(module, elf, code);
  return translate && ((offset) => {
    const address = translate(offset);
    return code.some((segment) => address >= segment.address && address < segment.address + segment.memorySize)
      ? address
      : OUTSIDE;
  });
}

const biasFinders = new WeakMap<ElfFile, BiasFinder>();

function uncheckedTranslation(
  { addressing, symbols, path }: ObservedModule,
  elf: ElfFile,
  code: readonly Segment[],
): Translation | undefined {
  const isFixed = elf.header.type !== ET_DYN;
  const base = imageBase(elf);
  if (addressing === "image") return (offset) => offset + base;
  if (addressing === "file") return (offset) => fromFileOffset(code, offset);
  if (addressing === "process" && isFixed) return (address) => address;
  // Without a file, the frames of all modules are offsets that cannot be told apart.
  if (addressing === "frame" && path === "") return undefined;
  const found = symbols.size > 0
    ? biasFinders.getOrInsertComputed(elf, () => new BiasFinder(elf, code)).find(symbols)
    : undefined;
  // Where the text names the file, all its symbols are that file's, and most must be found there.
  if (found && (path === "" || found.votes * 2 >= symbols.size)) return (offset) => offset - found.biasAt(offset);
  if (addressing === "process" || symbols.size > 0) return undefined;
  return (frame) => {
    const address = fromFileOffset(code, frame);
    return address === OUTSIDE && isFixed ? frame : address;
  };
}

/** The index of the instruction of a function that a record at an address can be of, or -1. */
export function instructionAt(fn: BinaryFunction, address: number): number {
  if (address === fn.start) return 0;
  const index = fn.code.indexAround(address);
  return index >= 0 && (fn.code.startsAt(index, address) || hasUnknownInstructions(fn)) ? index : -1;
}

const undecodable = new WeakMap<BinaryFunction, boolean>();

/** After bytes that the decoder does not know, such as APX's, its idea of where instructions start means nothing. */
export function hasUnknownInstructions(fn: BinaryFunction): boolean {
  return undecodable.getOrInsertComputed(fn, ({ code }) => {
    for (let i = 0; i < code.length; i++) if (code.flow(i) === Flow.Invalid) return true;
    return false;
  });
}

/** The numbers that code takes from its file's data. An edit of one leaves the instructions as they were. */
import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { Image } from "../../binary/image.ts";
import { SHF_WRITE } from "../../elf/elf_file.ts";

export interface Datum {
  /** Of a variable, whose initial value it is. */
  symbol?: string;
  /** Several for a structure, or where the compiler packed them to be stored at once. */
  values: number[];
}

/** Larger variables are tables, which hold pointers and text as often as numbers. */
const MAX_VARIABLE = 64;
const MAX_PACKED = 2 ** 24;

export function datumAt({ code, binary: { image } }: BinaryFunction, instruction: number): Datum | undefined {
  if (code.operand(instruction) !== Operand.Address || code.flow(instruction) !== Flow.Next) return undefined;
  const address = code.value(instruction);
  const variable = image.objectAt(address);
  const fraction = fractionAt(image, address, variable && variable.size - variable.offset);
  if (!variable) {
    if ((image.elf.sectionAt(address)?.flags ?? SHF_WRITE) & SHF_WRITE) return undefined;
    return { values: fraction === undefined ? packedAt(image, address) : [fraction] };
  }
  const { symbol, offset, size } = variable;
  if (size > MAX_VARIABLE || size === 0 || image.relocations.has(address - address % 8)) return undefined;
  // The code may only pass on the address of a small structure, whose fields are then all of interest.
  const isWhole = offset === 0 && size > 8 && size % 4 === 0;
  const values = isWhole && fraction === undefined
    ? Array.from({ length: size / 4 }, (_, i) => address + i * 4).filter((at) => !image.relocations.has(at - at % 8))
      .map((at) => integerAt(image, at, 4))
    : [fraction ?? integerAt(image, address, size - offset)];
  return { symbol, values: values.filter((value) => image.absoluteAddress(value) < 0) };
}

/** All of a function's, in its order. */
export function dataOf(fn: BinaryFunction): number[] {
  return Array.from({ length: fn.code.length }, (_, i) => datumAt(fn, i)?.values ?? []).flat();
}

/** The integers of a vector, which is aligned to its size. Text and the offsets of a jump table read as larger ones. */
function packedAt(image: Image, address: number): number[] {
  const vectors = [16, 8].filter((size) => address % size === 0)
    .map((size) => Array.from({ length: size / 4 }, (_, i) => integerAt(image, address + i * 4, 4)));
  return vectors.find((values) => values.every((value) => value >= 0 && value < MAX_PACKED))?.filter(Boolean) ?? [];
}

/** What the file does not hold starts as zero. */
function integerAt({ elf, view }: Image, address: number, size: number): number {
  const at = elf.fileOffset(address, Math.min(size, 4));
  return at < 0 ? 0 : size >= 4 ? view.getInt32(at, true) : size >= 2 ? view.getInt16(at, true) : view.getInt8(at);
}

/** The code does not say what type it reads, but other data seldom reads as a number that a person would write. */
function fractionAt({ elf, view }: Image, address: number, size = 8): number | undefined {
  const isUsual = (value: number) => Math.abs(value) > 1e-9 && Math.abs(value) < 1e9;
  const ofDouble = size >= 8 ? elf.fileOffset(address, 8) : -1;
  const double = ofDouble < 0 ? 0 : view.getFloat64(ofDouble, true);
  if (isUsual(double) && Number(double.toPrecision(9)) === double) return double;
  const ofFloat = size >= 4 ? elf.fileOffset(address, 4) : -1;
  const float = ofFloat < 0 ? 0 : view.getFloat32(ofFloat, true);
  const written = Number(float.toPrecision(4));
  return isUsual(float) && Math.fround(written) === float ? written : undefined;
}

/**
 * llvm-profgen's text for counts before symbolization: the number of ranges, a line `FROM-TO:COUNT` for each, and the
 * same for branches with `->`. Addresses are in hex, less a base, and wrap around at 64 bits.
 */
import type { ElfFile } from "../../elf/elf_file.ts";
import { PT_LOAD } from "../../elf/elf_file.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { LineReader } from "../../io/line_reader.ts";
import { codeSegments, OUTSIDE } from "../../module/addresses.ts";
import type { AddressPair, RangeCounts } from "./range_counts.ts";

/** What addresses count from: the first segment with code, the first of all, or nothing. */
export type AddressBase = "code" | "image" | "none";

const PAGE_SIZE = 4096;
/** The address that stands for all other code. */
const OTHER_CODE = 1n;
const RANGE = /^([\da-f]{1,16})-([\da-f]{1,16}):(\d{1,15})$/i;
const BRANCH = /^([\da-f]{1,16})->([\da-f]{1,16}):(\d{1,15})$/i;

export function formatUnsymbolized({ binary: { elf }, ranges, branches }: RangeCounts, base: AddressBase): string {
  const origin = originOf(elf, base);
  const hex = (address: number) =>
    BigInt.asUintN(64, (address === OUTSIDE ? OTHER_CODE : BigInt(elf.formatAddress(address))) - origin).toString(16);
  const section = (pairs: readonly AddressPair[], sign: string) => {
    const sums = new Map<string, number>();
    for (const { from, to, count } of pairs.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
      const key = `${hex(from)}${sign}${hex(to)}`;
      sums.set(key, (sums.get(key) ?? 0) + count);
    }
    return [sums.size, ...Array.from(sums, ([key, count]) => `${key}:${count}`), ""].join("\n");
  };
  return section(ranges, "-") + section(branches, "->");
}

export function readUnsymbolized(bytes: Uint8Array, file: string, base: AddressBase, counts: RangeCounts): void {
  const { elf } = counts.binary;
  const shift = originOf(elf, base) - BigInt(elf.formatAddress(0));
  const address = (digits: string) => Number(BigInt.asUintN(64, BigInt(`0x${digits}`) + shift));
  const lines = new LineReader(bytes, file);
  const next = (pattern: RegExp, expected: string) => {
    if (!lines.next()) throw new HotlensError(`expected ${expected}, found the end`, { file, line: lines.number || 1 });
    const text = lines.text().trim();
    const found = pattern.exec(text);
    if (found) return found;
    throw lines.error(
      text.startsWith("[")
        ? "counts with calling contexts are not read"
        : `expected ${expected}, found ${quoted(text)}`,
    );
  };
  for (let left = Number(next(/^\d+$/, "the number of ranges")[0]); left > 0; left--) {
    const [, from, to, count] = next(RANGE, "a range, as FROM-TO:COUNT");
    counts.addRange(address(from), address(to), Number(count));
  }
  for (let left = Number(next(/^\d+$/, "the number of branches")[0]); left > 0; left--) {
    const [, from, to, count] = next(BRANCH, "a branch, as FROM->TO:COUNT");
    counts.addBranch(address(from), address(to), Number(count));
  }
  if (lines.next()) throw lines.error(`expected the end after the branches, found ${quoted(lines.text())}`);
}

function originOf(elf: ElfFile, base: AddressBase): bigint {
  const first = base === "code" ? codeSegments(elf)[0] : elf.segments.find(({ type }) => type === PT_LOAD);
  return base === "none" || !first ? 0n : BigInt(elf.formatAddress(first.address - first.address % PAGE_SIZE));
}

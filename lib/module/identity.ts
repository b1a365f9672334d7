/** Whether a file is the one that a recording saw. */
import { type ElfFile, PT_LOAD } from "../elf/elf_file.ts";
import type { ObservedModule } from "../observation/places.ts";
import { codeSegments } from "./addresses.ts";

/** Of x86-64 and AArch64. */
const PAGE_SIZES = [2 ** 12, 2 ** 14, 2 ** 16];

/** perf keeps 20 bytes of a build-id, and pads a shorter one with zeros. */
export function isSameBuild(recorded: string | undefined, own: string | undefined): boolean {
  const padded = (id: string) => id.slice(0, 40).padEnd(40, "0");
  return recorded !== undefined && own !== undefined && padded(recorded) === padded(own);
}

/**
 * Whether a loader could have mapped this file as recorded. It maps a segment whole, or at first all of the image; a
 * later change of protection may leave that in pieces.
 */
export function fitsMappings({ mapped }: ObservedModule, elf: ElfFile): boolean {
  if (mapped.length === 0) return true;
  const loads = elf.segments.filter(({ type }) => type === PT_LOAD);
  const imageEnd = Math.max(...loads.map(({ address, memorySize }) => address + memorySize));
  return codeSegments(elf).some(({ offset, address, memorySize }) =>
    PAGE_SIZES.some((page) => {
      const ends = [offset + memorySize, offset + imageEnd - address].map((end) => Math.ceil(end / page) * page);
      return mapped.some(({ fileOffset }) => fileOffset === offset - offset % page) &&
        mapped.some(({ fileOffset, size }) => ends.includes(fileOffset + size));
    })
  );
}

/** Whether the file at a recorded path has been written or replaced since the recording ended. */
export function wasReplaced({ mapped }: ObservedModule, file: Deno.FileInfo, recordedAt: Date | undefined): boolean {
  return (recordedAt !== undefined && file.mtime !== null && file.mtime > recordedAt) ||
    mapped.some(({ device, inode }) => device === file.dev && inode !== file.ino);
}

/** Whether a file is the one that a recording saw. */
import { type ElfFile, EM_AARCH64, PT_LOAD } from "../elf/elf_file.ts";
import type { ObservedModule } from "../observation/places.ts";
import { codeSegments } from "./addresses.ts";

const PAGE_SIZES = { x86: [2 ** 12], aarch64: [2 ** 12, 2 ** 14, 2 ** 16] };

/** perf keeps 20 bytes of a build-id, and pads a shorter one with zeros. */
export function isSameBuild(recorded: string | undefined, own: string | undefined): boolean {
  const padded = (id: string) => id.slice(0, 40).padEnd(40, "0");
  return recorded !== undefined && own !== undefined && padded(recorded) === padded(own);
}

/**
 * Whether a loader could have mapped this file as recorded. It maps a segment whole, and with the first one all of the
 * image; a later change of protection may leave that in pieces.
 */
export function fitsMappings({ mapped }: ObservedModule, elf: ElfFile): boolean {
  if (mapped.length === 0) return true;
  const loads = elf.segments.filter(({ type }) => type === PT_LOAD);
  const imageEnd = Math.max(...loads.map(({ address, memorySize }) => address + memorySize));
  return codeSegments(elf).some(({ offset, address, memorySize }) =>
    PAGE_SIZES[elf.header.machine === EM_AARCH64 ? "aarch64" : "x86"].some((page) => {
      const sizes = address === loads[0].address ? [memorySize, imageEnd - address] : [memorySize];
      const ends = sizes.map((size) => Math.ceil((offset + size) / page) * page);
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

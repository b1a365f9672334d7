import { Flow, Operand } from "../arch/instructions.ts";
import type { Section } from "../elf/elf_file.ts";
import type { Image } from "./image.ts";

export const PLT_SECTION = /^\.(plt|plt\.sec|plt\.got|iplt)$/;

export interface Stub {
  address: number;
  size: number;
  name: string;
}

/**
 * A stub is named after the slot that it jumps through. A slot without a symbol belongs to an indirect function, and
 * holds the address of its resolver.
 */
export function findStubs(image: Image, section: Section, resolverName: (address: number) => string): Stub[] {
  const { relocations, architecture } = image;
  const code = architecture.scan(image, [{ ...section, fileOffset: section.offset }]);
  const jumps: { name: string; first: number; jump: number }[] = [];
  for (let i = 0, first = 0, slot = -1; i < code.length; i++) {
    if (code.operand(i) === Operand.Address && code.flow(i) !== Flow.Nop) slot = code.value(i);
    if (code.flow(i) !== Flow.IndirectJump) continue;
    while (code.flow(first) === Flow.Nop || code.flow(first) === Flow.Trap) first++;
    const name = relocations.symbolAt(slot) ??
      (relocations.isIndirect(slot) ? resolverName(relocations.pointerAt(slot)) : undefined);
    if (name) jumps.push({ name: `${name}@PLT`, first, jump: i });
    first = i + 1;
  }
  if (architecture.name === "aarch64") {
    return jumps.map(({ name, first, jump }) => {
      const address = code.address(first);
      return { name, address, size: code.address(jump) + code.size(jump) - address };
    });
  }
  // An entry has 16 bytes, or 8 where it is only a jump and padding. Linkers do not all state which.
  const isShort = jumps.some(({ jump }, n) => n > 0 && code.address(jump) - code.address(jumps[n - 1].jump) === 8);
  const stride = isShort ? 8 : 16;
  return jumps.map(({ name, jump }) => {
    const address = code.address(jump) - (code.address(jump) - section.address) % stride;
    return { name, address, size: Math.min(stride, section.address + section.size - address) };
  }).filter(({ address }, n, stubs) => address !== stubs[n - 1]?.address);
}

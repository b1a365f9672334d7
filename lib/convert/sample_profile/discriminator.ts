/** What LLVM packs into a DWARF discriminator, from the lowest bits up: a base, a duplication factor and a copy number. */

/** Tells apart the blocks of one line. */
export function baseDiscriminator(packed: number): number {
  return firstPart(packed);
}

/** How many rounds of the source's loop one pass of the code does, after unrolling and vectorising. */
export function duplicationFactor(packed: number): number {
  const width = packed & 1 ? 1 : packed & LONG_FORM ? 14 : 7;
  return firstPart(packed >>> width) || 1;
}

const LONG_FORM = 0x40;

/** A set bit alone is 0. Otherwise five bits follow, and in the long form seven more after its mark. */
function firstPart(bits: number): number {
  if (bits & 1) return 0;
  const low = bits >>> 1 & 0x1f;
  return bits & LONG_FORM ? low | (bits >>> 7 & 0x7f) << 5 : low;
}

const SIZE = 624;
const SHIFT = 397;

/** MT19937 of Matsumoto and Nishimura, as C++'s `std::mt19937`: numbers in [0, 1). It does no work until asked. */
export function* mersenneTwister(seed: number): Generator<number, never> {
  const state = new Uint32Array(SIZE).fill(seed, 0, 1);
  for (let i = 1; i < SIZE; i++) state[i] = Math.imul(1812433253, state[i - 1] ^ state[i - 1] >>> 30) + i;
  for (let i = 0;; i = (i + 1) % SIZE) {
    const joined = state[i] & 0x80000000 | state[(i + 1) % SIZE] & 0x7fffffff;
    let value = state[i] = state[(i + SHIFT) % SIZE] ^ joined >>> 1 ^ (joined & 1 ? 0x9908b0df : 0);
    value ^= value >>> 11;
    value ^= value << 7 & 0x9d2c5680;
    value ^= value << 15 & 0xefc60000;
    yield ((value ^ value >>> 18) >>> 0) / 2 ** 32;
  }
}

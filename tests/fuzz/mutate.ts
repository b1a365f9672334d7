import { HotlensError } from "../../lib/io/error.ts";

/** A parser to be fed with damaged copies of valid inputs. A file in targets/ exports a list of them as `targets`. */
export interface FuzzTarget {
  name: string;
  seeds(): Uint8Array[] | Promise<Uint8Array[]>;
  /** Reads the bytes and uses the result, so that lazy parts are read too. */
  parse(bytes: Uint8Array): unknown;
}

/** Mulberry32: gives whole numbers below a bound. */
export function seededRandom(seed: number) {
  return (bound: number) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), seed | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return Math.floor(((t ^ (t >>> 14)) >>> 0) / 2 ** 32 * bound);
  };
}

const SPLICES = ["\n", " ", ":", "-1", "0", "99999999999999999999", "18446744073709551615", "\0", "\\", "[", "S_"]
  .map((text) => new TextEncoder().encode(text));

export function mutate(seed: Uint8Array, random: (bound: number) => number) {
  let bytes = new Uint8Array(seed);
  for (let edits = 1 + random(4); edits > 0; edits--) {
    // Headers and trailing tables hold the lengths and offsets, so the two ends get a larger share.
    const near = random(Math.min(bytes.length, 1 << 4 + random(8)));
    const at = [near, Math.max(0, bytes.length - 1 - near), random(bytes.length), random(bytes.length)][random(4)];
    const splice = (removed: number, added: Uint8Array) => {
      const rest = bytes.subarray(at + removed);
      const result = new Uint8Array(at + added.length + rest.length);
      result.set(bytes.subarray(0, at)), result.set(added, at), result.set(rest, at + added.length);
      bytes = result;
    };
    const kind = random(12);
    const from = random(bytes.length);
    if (kind < 3) bytes[at] ^= 1 << random(8);
    else if (kind < 6) bytes[at] = random(256);
    else if (kind < 8) bytes.fill([0, 0xff, 0x7f, 0x80][random(4)], at, at + (1 << random(4)));
    else if (kind === 8) bytes = bytes.slice(0, at);
    else if (kind === 9) splice(1 + random(16), new Uint8Array(0));
    else if (kind === 10) splice(random(2), SPLICES[random(SPLICES.length)]);
    else splice(0, bytes.slice(from, from + random(64)));
  }
  return bytes;
}

/** Throws on any outcome but a result or a `HotlensError`, naming the round, which is the mutation's random seed. */
export async function fuzz(target: FuzzTarget, firstRound: number, rounds: number, onRound?: (round: number) => void) {
  const seeds = await target.seeds();
  for (const seed of seeds) await target.parse(seed);
  for (let round = firstRound; round < firstRound + rounds; round++) {
    onRound?.(round);
    try {
      await target.parse(mutate(seeds[round % seeds.length], seededRandom(round)));
    } catch (error) {
      if (!(error instanceof HotlensError)) {
        throw new Error(`${target.name}, round ${round}: ${error}`, { cause: error });
      }
    }
  }
}

export async function allTargets(): Promise<FuzzTarget[]> {
  const files = Array.from(Deno.readDirSync(new URL("targets", import.meta.url)), ({ name }) => name).sort();
  return (await Promise.all(files.map((name) => import(`./targets/${name}`)))).flatMap(({ targets }) => targets);
}

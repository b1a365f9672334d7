/** Random instrumentation profiles, as plain data. */
import type { Count, InstrFunction, InstrProfileData } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";

const canonical = (value: bigint): Count => value < 2n ** 53n ? Number(value) : value;
const upTo = (max: bigint) => fc.bigInt(0n, max).map(canonical);

export const smallCount: fc.Arbitrary<Count> = fc.oneof(fc.nat(3), fc.nat(100_000), upTo(2n ** 40n));
export const anyCount: fc.Arbitrary<Count> = fc.oneof(smallCount, upTo(2n ** 64n - 1n), fc.constant(2n ** 64n - 1n));

const NAMES = ["main", "_Z1fv", "_ZN1a1bEv", "_ZN1a1bEi", "a.c;helper", "b.c:old", "$sSwift", "naïve 名", "x", "xy"];
const name = fc.constantFrom(...NAMES);

/** A hash fixes the shape of a function, as it does in real profiles, so any two of these can be merged. */
function functionOf(count: fc.Arbitrary<Count>): fc.Arbitrary<InstrFunction> {
  const hash = fc.constantFrom(0n, 1n, 2n, 3n, 7n, 2n ** 59n + 4n, 2n ** 63n + 5n, 2n ** 60n + 11n);
  const exactly = <T>(item: fc.Arbitrary<T>, length: number) =>
    fc.array(item, { minLength: length, maxLength: length });
  const targets = fc.uniqueArray(fc.record({ name, count }, { noNullPrototype: true }), {
    selector: (t) => t.name,
    maxLength: 4,
  });
  const sizes = fc.uniqueArray(fc.record({ size: fc.oneof(fc.nat(4), anyCount), count }, { noNullPrototype: true }), {
    selector: (value) => value.size,
    maxLength: 4,
  });
  return hash.chain((hash) => {
    const shape = Number(hash % 8n);
    return fc.record({
      name,
      hash: fc.constant(`0x${hash.toString(16)}`),
      counters: exactly(count, 1 + shape),
      ...shape & 1 && { indirectCalls: exactly(targets, shape + 2) },
      ...shape & 2 && { memoryOperations: exactly(sizes, 1) },
      ...shape & 4 && { vtables: exactly(targets, 1), bitmap: exactly(fc.nat(255), shape - 3) },
    }, { noNullPrototype: true });
  });
}

export function profileData(count = smallCount): fc.Arbitrary<InstrProfileData & { functions: InstrFunction[] }> {
  const functions = fc.uniqueArray(functionOf(count), {
    selector: ({ name, hash }) => name + hash,
    maxLength: 25,
    size: "max",
  });
  return fc.record({ functions });
}

/** The functions in a form that does not depend on the order of records or of a site's values. */
export function normalized(functions: Iterable<InstrFunction>): string[] {
  const text = (value: unknown) => Deno.inspect(value, { sorted: true, depth: 9, iterableLimit: Infinity });
  return Array.from(functions, ({ name, hash, counters, bitmap, indirectCalls, memoryOperations, vtables }) => {
    const sites = [indirectCalls, memoryOperations, vtables].map((kind) => kind?.map((site) => site.map(text).sort()));
    return text([name, hash, counters, bitmap, sites]);
  }).sort();
}

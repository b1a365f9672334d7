import type { Count, SampleBody, SampleFunction } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";

export interface Shape {
  /** Counts go up to 2^64 - 1. */
  huge?: boolean;
  contexts?: boolean;
  probes?: boolean;
  attributes?: boolean;
  vtables?: boolean;
}

// Few names and locations, so that profiles overlap. U+1F600 sorts before U+FF5E in UTF-16, and after it in UTF-8.
const NAMES = [
  "main",
  "_Z3fooi",
  "_Z3fooi.__uniq.7",
  "bar.llvm.1",
  "a",
  "ab",
  "Z",
  "n\u{1f600}",
  "n\uff5e",
  "q",
  "r",
  "s",
];
const name = fc.constantFrom(...NAMES);
const location = {
  line: fc.constantFrom(0, 1, 2, 3, 200, 65535),
  discriminator: fc.constantFrom(0, 0, 1, 2 ** 32 - 1),
};

/** The functions of a profile, none of them or of their parts given twice. */
export function functions({ huge, contexts, probes, attributes, vtables }: Shape): fc.Arbitrary<SampleFunction[]> {
  const small = fc.oneof(fc.nat(3), fc.nat(100_000));
  const large = fc.oneof(fc.bigInt(2n ** 53n, 2n ** 64n - 1n), fc.constantFrom<Count>(2 ** 53 - 1, 2n ** 64n - 1n));
  const count: fc.Arbitrary<Count> = huge ? fc.oneof(small, large) : small;
  const distinct = <Item extends { name?: string; line?: number; discriminator?: number; callers?: unknown }>(
    item: fc.Arbitrary<Item>,
    maxLength: number,
    minLength = 0,
  ) =>
    fc.uniqueArray(item, {
      minLength,
      maxLength,
      selector: (it) => JSON.stringify([it.name, it.line, it.discriminator, it.callers]),
    });
  const named = distinct(fc.record({ name, count }), 3);
  const none = fc.constant(0).map((): never[] => []);
  const body = (depth: number): fc.Arbitrary<SampleBody> =>
    fc.record({
      name,
      total: count,
      lines: distinct(fc.record({ ...location, count, targets: named }), 5),
      inlinees: depth === 0 ? none : distinct(
        fc.tuple(fc.record(location), body(depth - 1)).map(([place, inlinee]) => ({ ...place, ...inlinee })),
        3,
      ),
      attributes: attributes ? fc.nat(7) : fc.constant(0),
      seen: vtables ? named : none,
    }).map(({ seen, ...rest }) => ({
      ...rest,
      // One checksum for each name, so that none conflict.
      checksum: probes ? `0x${(2n ** 64n - 1n - BigInt(NAMES.indexOf(rest.name))).toString(16)}` : undefined,
      vtables: rest.lines.slice(0, 1).flatMap(({ line, discriminator }) =>
        seen.map((it) => ({ line, discriminator, ...it }))
      ),
    }));
  const caller = fc.record({
    name: fc.constantFrom("main", "a"),
    line: fc.constantFrom(1, 2),
    discriminator: fc.nat(1),
  });
  const callers = contexts ? fc.array(caller, { maxLength: 3 }) : fc.constant(undefined);
  const fn = fc.tuple(body(contexts ? 0 : 2), fc.record({ head: count, callers })).map(([own, more]) => ({
    ...own,
    ...more,
  }));
  return distinct(fn, contexts ? 30 : 8, 1);
}

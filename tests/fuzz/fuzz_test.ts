import assert from "node:assert/strict";
import { HotlensError } from "../../lib/io/error.ts";
import { allTargets, fuzz } from "./mutate.ts";

/** `deno task fuzz` goes on from here. */
const ROUNDS = 150;

for (const target of await allTargets()) {
  Deno.test(`damage gives a result or a HotlensError: ${target.name}`, () => fuzz(target, 0, ROUNDS));
}

Deno.test("the fuzzer finds a reader that trusts a length, and passes one that checks it", async () => {
  const reader = (failure: Error) => ({
    name: "toy",
    seeds: () => [Uint8Array.of(3, 1, 2, 3)],
    parse(bytes: Uint8Array) {
      if (bytes[0] >= bytes.length) throw failure;
    },
  });
  await assert.rejects(fuzz(reader(new RangeError("past the end")), 0, ROUNDS), /toy, round \d+: RangeError/);
  await fuzz(reader(new HotlensError("cut short")), 0, ROUNDS);
});

import assert from "node:assert/strict";
import { AddressIndex } from "../../lib/binary/address_index.ts";
import { BlockLists } from "../../lib/binary/block_lists.ts";
import { fc } from "../support/fast_check.ts";

Deno.test("an index of addresses finds what a search from the end does, however they are spread", () => {
  const address = fc.oneof(fc.nat(100), fc.nat(2 ** 40));
  fc.assert(fc.property(fc.array(address), fc.array(address), (addresses, others) => {
    const sorted = Float64Array.from(addresses).sort();
    const index = new AddressIndex(sorted);
    for (const wanted of [-1, ...addresses, ...others]) {
      assert.equal(index.lastAtMost(wanted), sorted.findLastIndex((own) => own <= wanted));
    }
  }));
});

Deno.test("grouped lists keep their order, and short and long ones are searched alike", () => {
  const entries = fc.array(fc.tuple(fc.nat(2), fc.nat(30)), { maxLength: 120, size: "max" });
  fc.assert(fc.property(entries, fc.nat(30), (entries, wanted) => {
    const { starts, items } = BlockLists.grouped(3, entries.map(([block]) => block));
    const lists = new BlockLists(starts, items.map((index) => entries[index][1]));
    for (const block of [0, 1, 2]) {
      const expected = entries.filter(([own]) => own === block).map(([, item]) => item);
      assert.deepEqual([lists.of(block), lists.indexOf(block, wanted)], [expected, expected.indexOf(wanted)]);
    }
  }));
});

import assert from "node:assert/strict";
import { AddressMap } from "../../lib/dwarf/address_map.ts";
import { fc } from "../support/fast_check.ts";

Deno.test("an address map gives the first range in the list that holds the address", () => {
  const range = fc.tuple(fc.nat(30), fc.nat(12)).map(([start, size]) => ({ start, end: start + size }));
  fc.assert(fc.property(fc.array(range, { maxLength: 30, size: "max" }), (ranges) => {
    const map = new AddressMap(ranges);
    for (let address = -1; address < 45; address++) {
      assert.equal(map.get(address), ranges.find(({ start, end }) => start <= address && address < end));
    }
  }));
});

import assert from "node:assert/strict";
import { IPVK_MEM_OP_SIZE, Records } from "../../lib/profile/instr/records.ts";
import { addToKnownValues } from "../../lib/profile/instr/site_values.ts";

type Site = [value: number, count: number][];

function recordsWith(site: Site): Records {
  const records = new Records();
  records.begin(0, 0, 0);
  records.beginSite(IPVK_MEM_OP_SIZE);
  for (const [value, count] of site) records.pushValue(value, 0, count);
  return records;
}

function added(own: Site, other: Site) {
  const records = recordsWith(own);
  const isDone = addToKnownValues(records, 0, recordsWith(other), 0);
  return { isDone, site: records.siteValues(0).map(({ low, count }) => [low, count]) };
}

Deno.test("values added in place end up by count and then by value, and equal ones are paired in order", () => {
  assert.deepEqual(added([[8, 9], [0, 5], [4, 2], [0, 1]], [[4, 7], [0, 1], [0, 20]]), {
    isDone: true,
    site: [[0, 21], [4, 9], [8, 9], [0, 6]],
  });
});

Deno.test("a new value or a sum past 2^53 leaves the site as it was", () => {
  const own: Site = [[8, 9], [4, 2]];
  const others: Site[] = [[[4, 1], [5, 1]], [[4, 1], [4, 1]], [[4, 1], [8, Number.MAX_SAFE_INTEGER]]];
  for (const other of others) assert.deepEqual(added(own, other), { isDone: false, site: own });
});

/** Operations on the values of one site. Each may reorder and change the lists that it is given. */
import type { Count } from "../../io/count.ts";
import type { Records, SiteValue } from "./records.ts";

/** Most sites have no more values than this. */
const FEW_VALUES = 16;
const sums = new Float64Array(FEW_VALUES);

function compareValues(a: SiteValue, b: SiteValue): number {
  return a.high - b.high || a.low - b.low;
}

function sortByValue(values: SiteValue[]): SiteValue[] {
  return stableSort(values, compareValues);
}

/** The largest first. Ties keep their order. */
export function sortByCount(values: SiteValue[]): SiteValue[] {
  return stableSort(values, (a, b) => a.count > b.count ? -1 : a.count < b.count ? 1 : 0);
}

/**
 * The values of both lists, in order of value. `add` gives the count of a value of `added`, from its count in `own` if
 * it has one. A value may occur twice in a list, as unknown targets all have the value 0: such are paired in order.
 */
export function unite(
  own: SiteValue[],
  added: SiteValue[],
  add: (own: Count | undefined, added: Count) => Count,
): SiteValue[] {
  const united = [];
  let next = 0;
  sortByValue(own);
  for (const value of sortByValue(added)) {
    while (next < own.length && compareValues(own[next], value) < 0) united.push(own[next++]);
    const isShared = next < own.length && compareValues(own[next], value) === 0;
    value.count = add(isShared ? own[next++].count : undefined, value.count);
    united.push(value);
  }
  while (next < own.length) united.push(own[next++]);
  return united;
}

/**
 * Does what `unite` and `sortByCount` would, in place, for the usual site: one with few values, to which another run
 * adds no new one. Gives false for any other, and then has changed nothing.
 */
export function addToKnownValues(own: Records, site: number, source: Records, added: number): boolean {
  const first = own.firstValue(site);
  const length = own.valueCount(site);
  if (length > FEW_VALUES) return false;
  for (let i = 0; i < length; i++) {
    if ((sums[i] = own.valueCounts.approximate(first + i)) > Number.MAX_SAFE_INTEGER) return false;
  }
  let pairedBits = 0;
  for (let value = source.firstValue(added), end = source.endValue(added); value < end; value++) {
    let i = 0;
    while (i < length && (pairedBits >> i & 1 || own.values.compare(first + i, source.values, value) !== 0)) i++;
    if (i === length || (sums[i] += source.valueCounts.approximate(value)) > Number.MAX_SAFE_INTEGER) return false;
    pairedBits |= 1 << i;
  }
  for (let i = 0; i < length; i++) insertByCount(own, first, first + i, sums[i]);
  return true;
}

/** Gives the value at `last` its count, and its place among those from `first` on, which are in order. */
function insertByCount({ values, valueCounts }: Records, first: number, last: number, count: number): void {
  let at = last;
  for (; at > first && (count - valueCounts.approximate(at - 1) || values.compare(at - 1, values, at)) > 0; at--) {
    values.swap(at - 1, at);
    valueCounts.set(at, valueCounts.approximate(at - 1));
  }
  valueCounts.set(at, count);
}

/** For a few values, setting up the built-in sort costs more than an insertion sort. */
function stableSort(values: SiteValue[], compare: (a: SiteValue, b: SiteValue) => number): SiteValue[] {
  if (values.length > FEW_VALUES) return values.sort(compare);
  for (let i = 1; i < values.length; i++) {
    const value = values[i];
    let at = i;
    for (; at > 0 && compare(values[at - 1], value) > 0; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return values;
}

/** Operations on the values of one site. Each may reorder and change the lists that it is given. */
import type { Count } from "../../io/count.ts";
import type { SiteValue } from "./records.ts";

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

/** Most sites have a few values, for which setting up the built-in sort costs more than an insertion sort. */
function stableSort(values: SiteValue[], compare: (a: SiteValue, b: SiteValue) => number): SiteValue[] {
  if (values.length > 16) return values.sort(compare);
  for (let i = 1; i < values.length; i++) {
    const value = values[i];
    let at = i;
    for (; at > 0 && compare(values[at - 1], value) > 0; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return values;
}

import { lastIndexAtMost } from "../io/search.ts";

/** Gives the name of the function that holds an offset, if there is one. */
export type Namer = (offset: number) => string | undefined;

/** Looks names up in ranges that may overlap. Of those that hold an offset, the last in the list wins. */
export function rangeNamer(
  starts: readonly number[],
  ends: readonly number[],
  nameOf: (index: number) => string,
): Namer {
  const order = Array.from(starts.keys()).sort((a, b) => starts[a] - starts[b]);
  const sortedStarts = Float64Array.from(order, (index) => starts[index]);
  let furthest = 0;
  // How far any range up to each one reaches, which ends the search backwards.
  const reach = Float64Array.from(order, (index) => furthest = Math.max(furthest, ends[index]));
  return (offset) => {
    let latest = -1;
    for (let at = lastIndexAtMost(sortedStarts, offset); at >= 0 && reach[at] > offset; at--) {
      if (ends[order[at]] > offset) latest = Math.max(latest, order[at]);
    }
    return latest < 0 ? undefined : nameOf(latest);
  };
}

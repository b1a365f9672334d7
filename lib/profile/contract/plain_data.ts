/** What the plain data of sample and instrumentation profiles have in common. */
import type { Count } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";

/** A call target or a vtable, and how often it was seen. */
export interface NamedCount {
  /** The symbol. One known only by its hash reads `md5:` and the hash in decimal; `md5:0` is uninstrumented code. */
  name: string;
  /** How often. */
  count: Count;
}

/** Visits the `functions` of a user's data, and adds the function's name to any error. */
export function forEachFunction<Row extends { name: string }>(
  data: { functions: Iterable<Row> },
  visit: (row: Row) => void,
): void {
  if (!data?.functions?.[Symbol.iterator]) throw new HotlensError("expected an object with a list of `functions`");
  for (const row of data.functions) {
    if (typeof row !== "object" || row === null) throw new HotlensError(`expected a function's row, found ${row}`);
    try {
      visit(row);
    } catch (error) {
      throw error instanceof HotlensError ? new HotlensError(`function ${row.name}: ${error.reason}`) : error;
    }
  }
}

/** A list from a user's data. A hole, such as a `map` leaves where it returns nothing, is refused. */
export function checkedList<Item>(list: Item[], field: string): Item[] {
  if (!Array.isArray(list)) throw new HotlensError(`expected a list for ${field}, found ${list}`);
  const hole = list.findIndex((item) => item === undefined || item === null);
  if (hole >= 0) throw new HotlensError(`item ${hole} of ${field} is ${list[hole]}`);
  return list;
}

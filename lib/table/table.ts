import { HotlensError, quoted } from "../io/error.ts";
import { CALLBACK, checkOptions, described, either, having, listOf, type OptionRules, TEXT } from "../io/options.ts";

/** Picks a value from a row: by the name of a field, or by a function. */
export type RowKey<Row> = (keyof Row & string) | ((row: Row) => unknown);

/** How one field is shown. */
export interface Column {
  /** The field's name in a row. */
  key: string;
  /** The heading; by default the key. */
  label?: string;
  /**
   * `name` is shortened when long, `block` is a label such as `b5`, `cost` is in the table's unit, `delta` is signed
   * and has a bar, and a `share` of 1 is 100%.
   */
  format?: "text" | "name" | "block" | "count" | "cost" | "delta" | "share" | "shareDelta";
}

/** What a table knows beside its rows. */
export interface TableOptions<Row> {
  /** The fields that displays show, in order; by default all. CSV and JSON always hold every field. */
  columns?: readonly Column[];
  /** What `top` ranks by when it is given no key. */
  rank?: RowKey<Row>;
  /** The fields that `groupBy` adds up; by default the columns of counts, deltas and shares. */
  sums?: readonly string[];
  /** The unit of the counts, such as "instructions". */
  unit?: string;
  /** A sentence shown with the table, such as why it is empty. */
  note?: string;
}

const OPTIONS: OptionRules<TableOptions<unknown>> = {
  columns: listOf(having("key", "an object with a key")),
  rank: either(TEXT, CALLBACK),
  sums: listOf(TEXT),
  unit: TEXT,
  note: TEXT,
};

/** A row of `groupBy`: the group's key and rows, and the sum of each field that adds up. */
export interface Group<out Key, out Row> {
  /** The value that the rows share. */
  key: Key;
  /** The rows of this group. */
  rows: Table<Row>;
  /** The sums, under the names of the fields. */
  [field: string]: unknown;
}

/**
 * An immutable list of plain rows. Every listing in hotlens is one, and every method returns a new one.
 *
 * @example
 * ```ts
 * import { Table } from "@hotlens/hotlens";
 *
 * const table = new Table([{ name: "parse", delta: -70 }, { name: "scan", delta: 20 }], { rank: "delta" });
 * console.log(table.top(1).toArray()); // parse: the larger change
 * ```
 */
export class Table<out Row> implements Iterable<Row> {
  readonly #rows: readonly Row[];
  // Not typed by `Row`, so that a table of any rows is also a `Table<unknown>`.
  readonly #options: Omit<TableOptions<unknown>, "rank"> & { rank?: string | ((row: never) => unknown) };

  /** `table[0]` is `table.at(0)`. */
  readonly [index: number]: Row;

  /** Takes a copy of the list of rows. */
  constructor(rows: Iterable<Row>, options: TableOptions<Row> = {}) {
    if (typeof rows !== "object" || !rows?.[Symbol.iterator]) throw wrongArgument("Table", "a list of rows", rows);
    checkOptions("a Table", options, OPTIONS);
    this.#rows = Array.from(rows);
    this.#options = options;
  }

  /** The number of rows. */
  get length(): number {
    return this.#rows.length;
  }

  /** The columns that displays show, where the table's maker chose some. */
  get columns(): readonly Column[] | undefined {
    return this.#options.columns;
  }

  /** The unit of the counts. */
  get unit(): string | undefined {
    return this.#options.unit;
  }

  /** A sentence shown with the table. */
  get note(): string | undefined {
    return this.#options.note;
  }

  /** The rows, in order. */
  [Symbol.iterator](): Iterator<Row> {
    return this.#rows[Symbol.iterator]();
  }

  /** One row; a negative index counts from the end. */
  at(index: number): Row | undefined {
    if (!Number.isInteger(index)) throw wrongArgument("at", "the index of a row", index);
    return this.#rows.at(index);
  }

  /** The rows from `start` up to, but without, `end`. A negative index counts from the end. */
  slice(start: number = 0, end: number = Infinity): Table<Row> {
    for (const index of [start, end]) if (!isWhole(index)) throw wrongArgument("slice", "indexes of rows", index);
    return this.#withRows(this.#rows.slice(start, end));
  }

  /** The first row that passes the test. */
  find(test: (row: Row, index: number) => unknown): Row | undefined {
    checkCallback("find", test);
    return this.#rows.find((row, index) => test(row, index));
  }

  /** The rows that pass the test. */
  filter(test: (row: Row, index: number) => unknown): Table<Row> {
    checkCallback("filter", test);
    return this.#withRows(this.#rows.filter((row, index) => test(row, index)));
  }

  /** A table of other rows, which shows all of their fields. It has no `unit`, since they may count anything. */
  map<Mapped>(transform: (row: Row, index: number) => Mapped): Table<Mapped> {
    checkCallback("map", transform);
    return new Table(this.#rows.map((row, index) => transform(row, index)));
  }

  /** A stable sort, ascending unless told otherwise. Missing values come last either way. */
  sortBy(key: RowKey<Row>, order: "ascending" | "descending" | "asc" | "desc" = "ascending"): Table<Row> {
    const sign = SIGNS.get(order);
    if (!sign) throw wrongArgument("sortBy", 'the order "ascending" or "descending"', order);
    const values = this.#rows.map(this.#getter(key)).map(sortValue);
    const indexes = Array.from(values.keys()).sort((i, j) => {
      const a = values[i];
      const b = values[j];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return a < b ? -sign : a > b ? sign : 0;
    });
    return this.#withRows(indexes.map((index) => this.#rows[index]));
  }

  /**
   * The `count` rows with the largest values, whatever their sign, largest first; 0 gives all. Without a key, a diff
   * is ranked by `delta` and a run by `cost`, and a table that has no such field keeps its order.
   */
  top(count: number = 10, key?: RowKey<Row>): Table<Row> {
    if (!isWhole(count) || count < 0) throw wrongArgument("top", "a number of rows", count);
    if (arguments.length > 2) throw new HotlensError("top() takes no order; use sortBy(key, order).slice(0, count)");
    key ??= (this.#options.rank ?? ["delta", "cost", "count"].find((field) => this.#has(field))) as RowKey<Row>;
    const value = key && this.#getter(key);
    const ranked = value ? this.sortBy((row) => magnitude(value(row)), "descending") : this;
    return this.#withRows(ranked.#rows.slice(0, count || undefined));
  }

  /** The sum of a field. */
  sum(key: RowKey<Row>): number {
    return this.#rows.map(this.#getter(key)).reduce((sum: number, value) => {
      if (typeof value === "string" || (typeof value === "object" && value !== null)) {
        throw wrongArgument("sum", "a field of numbers", value);
      }
      return sum + Number(value ?? 0);
    }, 0);
  }

  /** One row for each value of the key, in order of first appearance, with the sums of its counts, deltas and shares. */
  groupBy<Field extends keyof Row & string>(key: Field): Table<Group<Row[Field], Row>>;
  /** Groups by a computed key, such as a name's namespace. */
  groupBy<Key>(key: (row: Row) => Key): Table<Group<Key, Row>>;
  groupBy(key: RowKey<Row>): unknown {
    if (arguments.length > 1) throw new HotlensError("groupBy() takes one key; for several, join them in a function");
    const numeric = this.#numericColumns();
    const fields = (this.#options.sums?.filter((field) => this.#has(field)) ?? numeric.map((column) => column.key))
      .filter((field) => field !== key);
    const summed = numeric.filter((column) => fields.includes(column.key));
    const groups = Array.from(Map.groupBy(this.#rows, this.#getter(key)), ([key, members]) => {
      const rows = this.#withRows(members);
      const sums = fields.map((field) => [field, rows.sum((row) => row[field as keyof Row])]);
      return { key, ...Object.fromEntries(sums), rows };
    });
    const { rank, unit } = this.#options;
    return new Table(groups, {
      columns: [{ key: "key", format: "name" }, ...summed, { key: "rows" }],
      rank: summed.find((column) => column.key === rank)?.key,
      unit,
    });
  }

  /** A copy of the list of rows. */
  toArray(): Row[] {
    return [...this.#rows];
  }

  /** The rows, for `JSON.stringify`. */
  toJSON(): Row[] {
    return this.toArray();
  }

  #withRows(rows: readonly Row[]): Table<Row> {
    return new Table(rows, this.#options as TableOptions<Row>);
  }

  #numericColumns(): Column[] {
    if (this.columns) return this.columns.filter(({ format }) => format && !["text", "name", "block"].includes(format));
    const fields = Object.entries(this.#rows[0] ?? {});
    return fields.filter(([, value]) => typeof value === "number").map(([key]) => ({ key }));
  }

  #has(field: string): boolean {
    return this.#rows.some((row) => typeof row === "object" && row !== null && field in row);
  }

  #getter(key: RowKey<Row>): (row: Row) => unknown {
    if (typeof key === "function" && key.length < 2) return (row) => key(row);
    if (typeof key !== "string") {
      const found = typeof key === "function" ? "a function of two" : described(key);
      throw new HotlensError(`expected the name of a field or a function of one row, found ${found}`);
    }
    if (this.length === 0 || this.#has(key)) return (row) => row[key];
    throw new HotlensError(`no field ${quoted(String(key))}; rows have ${Object.keys(this.#rows[0] ?? {}).join(", ")}`);
  }
}

// Only what no table has gets this far up the chain of prototypes, so its own members cost nothing more.
Object.setPrototypeOf(
  Table.prototype,
  new Proxy({}, {
    get(target, key, table: Table<unknown>): unknown {
      if (typeof key !== "string" || key in target) return Reflect.get(target, key, table);
      if (/^-?\d+$/.test(key)) return table.at(Number(key));
      if (!(key in Array.prototype)) return undefined;
      return () => {
        const instead = /sort/i.test(key) ? "sortBy(key, order)" : `toArray().${key}()`;
        throw new HotlensError(`a Table is no array and has no ${key}(); use ${instead}`);
      };
    },
  }),
);

const SIGNS = new Map([["ascending", 1], ["asc", 1], ["descending", -1], ["desc", -1]]);

function wrongArgument(method: string, expected: string, found: unknown): HotlensError {
  return new HotlensError(`${method}() takes ${expected}, found ${described(found)}`);
}

function checkCallback(method: string, callback: unknown): void {
  if (typeof callback !== "function") throw wrongArgument(method, "a function of a row", callback);
}

function isWhole(value: number): boolean {
  return Number.isInteger(value) || value === Infinity;
}

/** NaN is neither below nor above anything, and would leave the other rows out of order. */
function sortValue(value: unknown): number | null {
  return Number.isNaN(value) ? null : (value ?? null) as number | null;
}

function magnitude(value: unknown): unknown {
  return (typeof value === "number" || typeof value === "bigint") && value < 0 ? -value : value;
}

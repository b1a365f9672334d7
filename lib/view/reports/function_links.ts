/** Leads from the rows of a page to a subpage for each function. */
import { briefName } from "../../symbols/printed_name.ts";
import { plural } from "../../table/numbers.ts";
import type { Column } from "../../table/table.ts";
import type { Document, Part, RowLink, Subpages, TablePart } from "../render/document.ts";

/** A row, a finding or a culprit. */
export interface NamedRow {
  name: string;
  symbol?: string | null;
  beforeSymbol?: string | null;
  module?: string;
}

/** A run or a diff, whose functions are of the type `Fn`. */
export interface PageSubject<Fn> {
  /** Those of its table of functions. */
  functions: readonly Fn[];
  /** The one that a function goes by, and then its other clones and builds. */
  membersOf(fn: Fn): { name: string; symbol: string | null }[];
  moduleOf(fn: Fn): string;
  /** As `function()` does it. */
  search(row: NamedRow): readonly Fn[];
  /** The functions that hold a line or a source function, the most important first. */
  hostsOf(row: NamedRow): readonly Fn[];
  documentOf(fn: Fn): Document;
}

/** Making a subpage takes a few milliseconds. */
const MOST_SUBPAGES = 1500;
const LONGEST_ADDRESS = 80;
const SEARCHED_HOSTS = 20;
const HOST_COLUMN: Column = { key: "host", label: "inlined in", format: "name" };

export class FunctionLinks<Fn extends object> {
  readonly #subject: PageSubject<Fn>;
  /** By module, and then by symbol or else by name. */
  readonly #bySymbol = new Map<string | undefined, Map<string, Set<Fn>>>();
  /** In the order in which they get subpages. */
  readonly #addresses = new Map<Fn, string>();
  readonly #namesakes = new Map<string, number>();
  readonly #briefNames = new Map<Fn, string>();

  constructor(subject: PageSubject<Fn>) {
    this.#subject = subject;
    for (const fn of subject.functions) {
      for (const member of subject.membersOf(fn)) {
        this.#bySymbol.getOrInsertComputed(subject.moduleOf(fn), () => new Map())
          .getOrInsertComputed(member.symbol ?? member.name, () => new Set()).add(fn);
      }
    }
  }

  /** The function that a row, a finding or a culprit leads to. */
  functionOf(row: NamedRow): Fn | undefined {
    const known = this.#bySymbol.get(row.module)?.get(row.symbol ?? row.beforeSymbol ?? row.name);
    if (isSource(row)) return this.#subject.hostsOf(row).at(0) ?? known?.values().next().value;
    return known?.size === 1 ? known.values().next().value : this.#subject.search(row).at(0);
  }

  /** It is made of the function's name, so that it can be read, and needs no escapes in a URL. */
  addressOf(fn: Fn): string {
    return this.#addresses.getOrInsertComputed(fn, () => {
      const name = this.#briefName(fn).replace(/[^\w:.@]+/g, "_").slice(-LONGEST_ADDRESS);
      const count = (this.#namesakes.get(name) ?? 0) + 1;
      this.#namesakes.set(name, count);
      return `fn-${name}${count > 1 ? `-${count}` : ""}`;
    });
  }

  /** The document with links in its rows, and with the subpages that they lead to. */
  linked(document: Document): Document {
    const parts = document.map((part) => this.#linkedPart(part, true));
    // Tables take turns, so that the top of each has subpages where not all rows can.
    const tables = parts.filter((part) => part.kind === "table").filter((part) => part.linkOf);
    const tops = tables.map(({ table, limit }) => table.toArray().slice(0, Math.min(limit || Infinity, MOST_SUBPAGES)));
    for (let rank = 0; rank < MOST_SUBPAGES; rank++) {
      tops.forEach((rows, i) => rank < rows.length && tables[i].linkOf!(rows[rank]));
    }
    const subpages: Subpages = {
      kind: "subpages",
      pages: this.#pages(),
      most: MOST_SUBPAGES,
      leftOut: (count) =>
        `This page has the details of ${plural(count, "function")}, from the top of its tables down. ` +
        "Rows of other functions are not links: function() shows any of them in a notebook or the REPL.",
    };
    return [...parts, subpages];
  }

  /** Callers get their addresses as they are listed, and so come last. */
  *#pages(): Generator<{ address: string; document(): Document }> {
    for (const [fn, address] of this.#addresses) {
      yield { address, document: () => this.#subject.documentOf(fn).map((part) => this.#linkedPart(part, false)) };
    }
  }

  #linkedPart(part: Part, isInOverview: boolean): Part {
    if (part.kind !== "table") return part;
    const columns = part.table.columns ?? [];
    if (!columns.some(({ key, label }) => key === "name" && label === "function")) return part;
    if (columns.some(({ key }) => key === "location")) {
      return isInOverview ? this.#withHosts(part, withTextFirst(columns)) : part;
    }
    if (!isInOverview && columns.some(({ key }) => key === "block")) return part;
    return {
      ...part,
      linkOf: (row) => {
        const fn = this.functionOf(row as NamedRow);
        return fn && { address: this.addressOf(fn) };
      },
    };
  }

  /** Source that was inlined names the function that holds most of it, and is found by the others too. */
  #withHosts(part: TablePart, columns: readonly Column[]): TablePart {
    const { length, unit, note } = part.table;
    const rows = (part.table.toArray() as NamedRow[]).map((row) => {
      const hosts = this.#subject.hostsOf(row).slice(0, SEARCHED_HOSTS);
      const fn = hosts.at(0) ?? this.functionOf(row);
      const isInlined = fn && !this.#subject.membersOf(fn).some(({ name }) => row.name.startsWith(name));
      return { ...row, fn, hosts, host: isInlined ? this.#briefName(fn) : "" };
    });
    const shown = rows.some(({ host }) => host) ? [...columns, HOST_COLUMN] : columns;
    const linkOf = ({ fn, hosts }: typeof rows[number]): RowLink | undefined =>
      fn && { address: this.addressOf(fn), keywords: hosts.map((host) => this.#briefName(host)).join(" ") };
    return { ...part, table: { length, columns: shown, unit, note, toArray: () => rows }, linkOf };
  }

  #briefName(fn: Fn): string {
    return this.#briefNames.getOrInsertComputed(fn, () => {
      const [{ name, symbol }] = this.#subject.membersOf(fn);
      return symbol ? briefName(symbol) : name;
    });
  }
}

/** A page cannot narrow its columns as a terminal does, and the source should not be what is scrolled out of sight. */
export function withTextFirst(columns: readonly Column[]): Column[] {
  return columns.toSorted((a, b) => Number(a.key === "name") - Number(b.key === "name"));
}

function isSource(row: NamedRow): boolean {
  return "line" in row || "stack" in row;
}

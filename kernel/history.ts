import type { Fields } from "./wire.ts";

/** The history lasts as long as the kernel, so there is one session. */
const SESSION = 1;

interface HistoryEntry {
  line: number;
  input: string;
  output: string | null;
}

/** The cells that were run with `store_history`. */
export class History {
  readonly #entries: HistoryEntry[] = [];

  /** The execution count of the latest cell. */
  get count(): number {
    return this.#entries.length;
  }

  add(input: string): void {
    this.#entries.push({ line: this.count + 1, input, output: null });
  }

  setOutput(output: string): void {
    this.#entries[this.count - 1].output = output;
  }

  /** Answers the content of a `history_request`. */
  query(request: Fields): unknown[] {
    return this.#select(request).map(({ line, input, output }) => [
      SESSION,
      line,
      request.output ? [input, output] : input,
    ]);
  }

  #select({ hist_access_type: access, session, start, stop, n, pattern, unique }: Fields): HistoryEntry[] {
    let entries = this.#entries;
    if (access === "range") {
      // Session 0 is the current one.
      if (session && session !== SESSION) return [];
      return entries.filter(({ line }) => line >= Number(start ?? 0) && line < Number(stop || Infinity));
    }
    if (access === "search") {
      const glob = globToRegExp(String(pattern ?? "*"));
      entries = entries.filter(({ input }) => glob.test(input));
      const latest = new Map(entries.map((entry) => [entry.input, entry]));
      if (unique) entries = entries.filter((entry) => latest.get(entry.input) === entry);
    }
    return typeof n === "number" ? entries.slice(Math.max(0, entries.length - n)) : entries;
  }
}

function globToRegExp(glob: string): RegExp {
  const source = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", ".").replace(/\*+/g, ".*");
  return new RegExp(`^${source}$`, "s");
}

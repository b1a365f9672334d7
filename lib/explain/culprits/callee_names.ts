/** Names what a line calls so that both builds agree: whether it is inlined or not, and whatever it was renamed to. */
import type { RunMatching } from "../../match/run_matching.ts";
import type { WrittenFunction } from "../../run/source_map.ts";
import type { BySide, SideName } from "../../stats/sides.ts";
import { nameParts } from "../../symbols/name_parts.ts";
import type { CallTarget, Definition, Definitions, LineCode } from "./definitions.ts";

/** What one function that a line names comes to. */
export interface Callee {
  /** The instructions of its inlined copies. */
  size: number;
  calls: CallTarget[];
}

/** Calls that the compiler adds for exceptions and for hardening. */
const UNWRITTEN =
  /^(_Unwind_|__cxa_|__stack_chk|__clang_call_terminate|std::(__throw_|terminate$)|panicking::|index::slice_\w+_fail)/;

export function isDestructor(name: string): boolean {
  return /(^|::)(~|drop_in_place$)/.test(name);
}

export class CalleeNames {
  readonly #matching: RunMatching;
  readonly #definitions: BySide<Definitions>;
  readonly #bySymbol = new Map<string, string>();
  readonly #byLine = new Map<LineCode, Map<string, Callee>>();
  readonly #byFunction = new Map<Definition, Set<string>>();

  constructor(matching: RunMatching, definitions: BySide<Definitions>) {
    this.#matching = matching;
    this.#definitions = definitions;
  }

  onLine(side: SideName, code: LineCode): ReadonlyMap<string, Callee> {
    return this.#byLine.getOrInsertComputed(code, () => {
      const callees = new Map<string, Callee>();
      const calleeOf = (name: string) => callees.getOrInsert(name, { size: 0, calls: [] });
      for (const [written, size] of code.inlined) calleeOf(this.#ofWritten(side, written)).size += size;
      for (const { target, through } of code.calls) {
        const name = this.ofTarget(side, target);
        if (!UNWRITTEN.test(name)) calleeOf(through ? this.#ofWritten(side, through) : name).calls.push(target);
      }
      return callees;
    });
  }

  inFunction(side: SideName, definition: Definition): ReadonlySet<string> {
    return this.#byFunction.getOrInsertComputed(
      definition,
      () => new Set(definition.lines.values().flatMap((code) => this.onLine(side, code).keys())),
    );
  }

  /** The user's functions that a line calls without inlining them. */
  calledOn(side: SideName, { calls }: LineCode): Definition[] {
    return calls.flatMap(({ target, through }) =>
      through || typeof target === "string" ? [] : this.#definitions[side].copied(target) ?? []
    );
  }

  /** A function of the user's that a line of the new build calls, and whose parameters have other types now. */
  retypedOn(code: LineCode): Definition | undefined {
    const inlined = code.inlined.keys().map((written) => this.#definitions.after.of(written));
    const named = [...inlined, ...this.calledOn("after", code)];
    const parameters = ({ written, copies: [copy] }: Definition) =>
      nameParts(written.symbol ?? copy?.symbol ?? "").parameters ?? [];
    return named.find((own) => {
      if (!own?.partner || own.keys.size > 1) return false;
      const [old, current] = [own.partner, own].map(parameters);
      return old.length === current.length && old.some((type, i) => type !== current[i]);
    });
  }

  /** Whether a line of the old build names a function that has another name now, which alone changes the line. */
  hasRenamed({ inlined, calls }: LineCode): boolean {
    const isRenamed = (symbol: string | undefined, name: string, current: string) =>
      (symbol ? this.#ofSymbol(symbol) : name) !== current;
    return inlined.keys().some((own) => isRenamed(own.symbol, own.bareName, this.#ofWritten("before", own))) ||
      calls.some(({ target, through }) => {
        if (through || typeof target === "string") return false;
        const current = this.#matching.groupOf("before", target).after[0];
        return current && isRenamed(target.symbol, "", this.#ofSymbol(current.symbol));
      });
  }

  ofTarget(side: SideName, target: CallTarget): string {
    if (typeof target === "string") return this.#ofSymbol(target);
    const definition = this.#definitions[side].copied(target);
    if (definition?.hasLines) return this.#ofWritten(side, definition.written);
    const current = side === "before" && this.#matching.groupOf(side, target).after[0] || target;
    return current.isUnnamed ? "" : this.#ofSymbol(current.symbol);
  }

  #ofWritten(side: SideName, written: WrittenFunction): string {
    const current = side === "before" && this.#definitions.before.of(written)?.partner?.written || written;
    return current.symbol ? this.#ofSymbol(current.symbol) : current.bareName;
  }

  #ofSymbol(symbol: string): string {
    return this.#bySymbol.getOrInsertComputed(symbol, memberName);
  }
}

/** A function's name after that of its class or module. */
export function memberName(symbol: string): string {
  const { scope, name } = nameParts(symbol);
  // Rust writes a method of a trait as `<path::Type<T> as Trait>::name`.
  const owner = scope.at(-1)?.replace(/^<(impl .* for )?| as .*/g, "").replace(/<.*/, "").match(/\w+/g)?.at(-1);
  return owner ? `${owner}::${name}` : name;
}

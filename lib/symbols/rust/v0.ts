import type { RustPath } from "./path.ts";
import { decodePunycode } from "./punycode.ts";

const BASIC_TYPES: Readonly<Record<string, string>> = {
  ...{ a: "i8", s: "i16", l: "i32", x: "i64", n: "i128", i: "isize" },
  ...{ h: "u8", t: "u16", m: "u32", y: "u64", o: "u128", j: "usize" },
  ...{ b: "bool", c: "char", d: "f64", e: "str", f: "f32", u: "()", v: "...", z: "!", p: "_" },
};
const SPECIAL_NAMESPACES: Readonly<Record<string, string>> = { C: "closure", S: "shim" };
const CHARACTER_ESCAPES: Readonly<Record<number, string>> = { 9: "\\t", 10: "\\n", 13: "\\r", 39: "\\'", 92: "\\\\" };
const BASE_62 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const MAX_DEPTH = 500;
/** Back-references let a short mangling stand for a text of any size. One that takes more characters stays mangled. */
const MAX_WORK = 1 << 20;
const MALFORMED = new Error("malformed Rust name");

/** Reads the "v0" scheme of Rust's RFC 2603, whose names start with `_R`. */
export function parseRustV0(symbol: string, genericArguments: boolean): RustPath | undefined {
  const match = /^__?R([A-Z]\w*)(\..*)?$/.exec(symbol);
  if (!match) return undefined;
  try {
    return { ...new Reader(match[1], genericArguments).symbol(), suffix: match[2] ?? "" };
  } catch (error) {
    if (error !== MALFORMED) throw error;
    return undefined;
  }
}

/** A path whose last generic arguments are not yet written, since a `dyn` type adds its bindings to them. */
type OpenPath = Pick<RustPath, "segments" | "genericArguments">;

class Reader {
  readonly #text: string;
  readonly #showsGenerics: boolean;
  #at = 0;
  #depth = 0;
  /** Characters read or made so far. Back-references read the same ones again. */
  #work = 0;
  #boundLifetimes = 0;

  constructor(text: string, showsGenerics: boolean) {
    this.#text = text;
    this.#showsGenerics = showsGenerics;
  }

  symbol(): OpenPath {
    const path = this.#path("::");
    // The crate that instantiated a generic function is not shown.
    if (this.#at < this.#text.length) this.#path("::");
    if (this.#at < this.#text.length) throw MALFORMED;
    return { segments: this.#closed(path, "::"), genericArguments: path.genericArguments };
  }

  /** `turbofish` precedes generic arguments: `::` in a value's path, and nothing in a type's. */
  #path(turbofish: string): OpenPath {
    return this.#nested(() => {
      const tag = this.#next();
      const alone = (segment: string) => ({ segments: [segment], genericArguments: [] });
      if (tag === "B") return this.#backReference(() => this.#path(turbofish));
      if (tag === "C") return alone(this.#disambiguated().name);
      if (tag === "M" || tag === "X") {
        // Where an `impl` block stands is not shown.
        this.#optionalNumber("s");
        this.#path(turbofish);
      }
      if (tag === "M") return alone(`<${this.#type()}>`);
      if (tag === "X" || tag === "Y") return alone(`<${this.#type()} as ${this.#typePath()}>`);
      if (tag !== "I" && tag !== "N") throw MALFORMED;
      const namespace = tag === "N" ? this.#next() : "";
      const segments = this.#closed(this.#path(turbofish), turbofish);
      if (tag === "I") return { segments, genericArguments: this.#list(() => this.#genericArgument()) };
      const segment = this.#segment(namespace);
      return { segments: segment === "" ? segments : [...segments, segment], genericArguments: [] };
    });
  }

  #segment(namespace: string): string {
    const { number, name } = this.#disambiguated();
    if (/[a-z]/.test(namespace)) return name;
    if (!/[A-Z]/.test(namespace)) throw MALFORMED;
    return `{${SPECIAL_NAMESPACES[namespace] ?? namespace}${name && ":"}${name}#${number}}`;
  }

  #closed({ segments, genericArguments }: OpenPath, turbofish: string): string[] {
    if (!this.#showsGenerics || genericArguments.length === 0) return segments;
    return segments.with(-1, `${segments.at(-1)}${turbofish}<${genericArguments.join(", ")}>`);
  }

  #typePath(): string {
    return this.#closed(this.#path(""), "").join("::");
  }

  #genericArgument(): string {
    if (this.#accept("L")) return this.#lifetime(this.#number());
    return this.#accept("K") ? this.#constant() : this.#type();
  }

  #type(): string {
    return this.#nested(() => {
      const tag = this.#next();
      switch (tag) {
        case "A":
          return `[${this.#type()}; ${this.#constant()}]`;
        case "S":
          return `[${this.#type()}]`;
        case "T": {
          const items = this.#list(() => this.#type());
          return `(${items.join(", ")}${items.length === 1 ? "," : ""})`;
        }
        case "R":
        case "Q": {
          const lifetime = this.#accept("L") ? this.#number() : 0;
          return `&${lifetime ? `${this.#lifetime(lifetime)} ` : ""}${tag === "Q" ? "mut " : ""}${this.#type()}`;
        }
        case "P":
        case "O":
          return `*${tag === "P" ? "const" : "mut"} ${this.#type()}`;
        case "F":
          return this.#binding(() => this.#functionType());
        case "D": {
          const traits = this.#binding(() => this.#list(() => this.#dynamicTrait()).join(" + "));
          if (!this.#accept("L")) throw MALFORMED;
          const lifetime = this.#number();
          return `dyn ${traits}${lifetime ? ` + ${this.#lifetime(lifetime)}` : ""}`;
        }
        case "B":
          return this.#backReference(() => this.#type());
        default:
          if (tag in BASIC_TYPES) return BASIC_TYPES[tag];
          this.#at--;
          return this.#typePath();
      }
    });
  }

  #functionType(): string {
    const unsafe = this.#accept("U") ? "unsafe " : "";
    const abi = this.#accept("K") ? `extern "${this.#accept("C") ? "C" : this.#name().replaceAll("_", "-")}" ` : "";
    const parameters = this.#list(() => this.#type()).join(", ");
    return `${unsafe}${abi}fn(${parameters})${this.#accept("u") ? "" : ` -> ${this.#type()}`}`;
  }

  #dynamicTrait(): string {
    const path = this.#path("");
    while (this.#accept("p")) path.genericArguments.push(`${this.#name()} = ${this.#type()}`);
    return this.#closed(path, "").join("::");
  }

  /** Reads what may start with `for<'a>`. */
  #binding(read: () => string): string {
    const count = this.#optionalNumber("G");
    this.#spend(count);
    this.#boundLifetimes += count;
    const lifetimes = Array.from({ length: count }, (_, i) => this.#lifetime(count - i));
    const text = read();
    this.#boundLifetimes -= count;
    return count === 0 ? text : `for<${lifetimes.join(", ")}> ${text}`;
  }

  /** Lifetimes are counted outwards from the innermost one that is bound, and 0 is an erased one. */
  #lifetime(index: number): string {
    if (index === 0) return "'_";
    const depth = this.#boundLifetimes - index;
    if (depth < 0) throw MALFORMED;
    return depth < 26 ? `'${BASE_62[10 + depth]}` : `'z${depth - 25}`;
  }

  #constant(): string {
    if (this.#accept("p")) return "_";
    if (this.#accept("B")) return this.#nested(() => this.#backReference(() => this.#constant()));
    const type = BASIC_TYPES[this.#next()] ?? "";
    const sign = this.#accept("n") ? "-" : "";
    let hex = "";
    while (!this.#accept("_")) hex += this.#next();
    if (!/^[\da-f]+$/.test(hex)) throw MALFORMED;
    const value = parseInt(hex, 16);
    if (/^[iu]/.test(type)) return sign + (hex.length <= 16 ? BigInt(`0x${hex}`) : `0x${hex}`);
    if (type === "bool" && value <= 1) return String(value === 1);
    if (type !== "char") throw MALFORMED;
    return `'${CHARACTER_ESCAPES[value] ?? (value >= 32 && value < 127 ? String.fromCharCode(value) : `\\u{${hex}}`)}'`;
  }

  #disambiguated(): { number: number; name: string } {
    return { number: this.#optionalNumber("s"), name: this.#name() };
  }

  #name(): string {
    const isPunycode = this.#accept("u");
    const digits = /^(0|[1-9]\d*)_?/.exec(this.#text.slice(this.#at, this.#at + 12));
    if (!digits) throw MALFORMED;
    const start = this.#at + digits[0].length;
    this.#at = start + Number(digits[1]);
    this.#spend(this.#at - start);
    const stored = this.#text.slice(start, this.#at);
    const name = isPunycode ? decodePunycode(stored) : stored;
    if (name === undefined || this.#at > this.#text.length) throw MALFORMED;
    return name;
  }

  #backReference<Result>(read: () => Result): Result {
    const start = this.#at - 1;
    const target = this.#number();
    const resume = this.#at;
    if (target >= start) throw MALFORMED;
    this.#at = target;
    const result = read();
    this.#at = resume;
    return result;
  }

  #optionalNumber(tag: string): number {
    return this.#accept(tag) ? this.#number() + 1 : 0;
  }

  #number(): number {
    if (this.#accept("_")) return 0;
    let value = 0;
    while (!this.#accept("_")) value = value * 62 + BASE_62.indexOf(this.#next());
    return value + 1;
  }

  #list(item: () => string): string[] {
    const items = [];
    while (!this.#accept("E")) items.push(item());
    return items;
  }

  #nested<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_DEPTH) throw MALFORMED;
    const result = read();
    this.#depth--;
    return result;
  }

  #accept(character: string): boolean {
    if (this.#text[this.#at] !== character) return false;
    this.#at++;
    return true;
  }

  #next(): string {
    if (this.#at >= this.#text.length) throw MALFORMED;
    this.#spend(1);
    return this.#text[this.#at++];
  }

  #spend(work: number): void {
    if ((this.#work += work) > MAX_WORK) throw MALFORMED;
  }
}

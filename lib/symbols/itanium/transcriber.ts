import { type Argument, IS_TEMPLATE, NameTranscriber, OMITS_RESULT } from "./name_transcriber.ts";
import { MALFORMED } from "./nodes.ts";
import { isClosed, Shape } from "./spans.ts";
import { BUILTIN_INDEX, BUILTINS, PHRASE_NAMES, PHRASES, QUALIFIER_TEXTS } from "./vocabulary.ts";

/** What is written before the one operand of a special name, by its code. */
const SPECIAL_NAMES = new Map<string, string>(PHRASE_NAMES.map((code, i) => [code, PHRASES[i].replace("%1", "")]));
const OUTSIDE = -1;
const UNKNOWN = -1;

/**
 * Demangles the usual names in one pass, with no tree: it writes as it reads, and a substitution is a copy of earlier
 * text. That is over twice as fast as a `Parser` and a `Printer`. It leaves to those whatever cannot be written that
 * way or is rare, such as expressions, and gives the same text as they do for all the rest.
 */
export class Transcriber extends NameTranscriber {
  /** Which item of its packs the pattern of an expansion is being written for, and how many they have. */
  #packIndex = OUTSIDE;
  #packLength = UNKNOWN;

  /** Appends the text of a symbol. Gives false, with nothing written, if it cannot. */
  write(symbol: string | Uint8Array): boolean {
    const start = this.output.length;
    this.load(symbol);
    this.#packIndex = OUTSIDE;
    try {
      if (!this.acceptAll("_Z")) return false;
      this.encoding();
      if (this.atEnd) return true;
    } catch (error) {
      if (error !== MALFORMED) throw error;
    }
    this.output.length = start;
    return false;
  }

  protected override encoding(): void {
    const outer = this.arguments;
    this.arguments = undefined;
    if (this.peek() === "T" || this.peek() === "G") this.#specialName();
    else this.#functionOrData();
    this.arguments = outer;
  }

  #specialName(): void {
    const code = this.next() + this.next();
    this.output.ascii(SPECIAL_NAMES.get(code) ?? "");
    if (code === "TV" || code === "TT" || code === "TI" || code === "TS") this.#type();
    else if (code === "GV") this.name(false);
    else if (code === "Th" || code === "Tv") {
      this.skipCallOffset(code[1]);
      this.#functionOrData();
    } else throw MALFORMED;
  }

  #functionOrData(): void {
    const { output } = this;
    const start = output.length;
    const flags = this.name(true);
    if (this.#atEndOfList()) return;
    if ((flags & (IS_TEMPLATE | OMITS_RESULT)) === IS_TEMPLATE) {
      const middle = output.length;
      this.#openType();
      output.ascii(" ");
      this.rotate(start, middle);
    }
    this.parameters();
    output.ascii(QUALIFIER_TEXTS[flags & IS_TEMPLATE - 1]);
  }

  #atEndOfList(): boolean {
    return this.atEnd || this.peek() === "E";
  }

  protected override parameters(): void {
    this.output.ascii("(");
    if (!this.accept("v")) {
      const start = this.output.length;
      do {
        if (this.peek() === "v") throw MALFORMED;
        const itemStart = this.#beginItem(start);
        this.#type();
        this.#endItem(start, itemStart);
      } while (!this.#atEndOfList());
    }
    this.output.ascii(")");
  }

  protected override argumentList(noted: Argument[] | undefined): void {
    const start = this.output.length;
    while (!this.accept("E")) {
      const itemStart = this.#beginItem(start);
      if (this.peek() === "J") this.#pack(noted);
      else {
        const shape = this.peek() === "L" ? this.#literal() : this.#type();
        noted?.push(this.argumentSpans.add(itemStart, this.output.length, shape));
      }
      this.#endItem(start, itemStart);
    }
  }

  #pack(noted: Argument[] | undefined): void {
    const items = noted && [];
    this.enter();
    this.at++;
    this.leave(this.argumentList(items));
    if (items?.some(Array.isArray)) throw MALFORMED;
    noted?.push(items!);
  }

  #beginItem(listStart: number): number {
    if (this.output.length > listStart) this.output.ascii(", ");
    return this.output.length;
  }

  /** An empty pack leaves no comma behind. */
  #endItem(listStart: number, itemStart: number): void {
    if (this.output.length === itemStart && itemStart > listStart) this.output.length -= ", ".length;
  }

  /** A whole number, a truth value or an enumerator. */
  #literal(): Shape {
    const { output } = this;
    this.at++;
    if (this.acceptAll("b0E")) output.ascii("false");
    else if (this.acceptAll("b1E")) output.ascii("true");
    else {
      const builtin = BUILTIN_INDEX[this.peekByte()];
      const suffix = builtin < 0 ? undefined : BUILTINS[builtin].suffix;
      if (suffix !== undefined) this.at++;
      else {
        output.ascii("(");
        if (this.peek() === "Z" || (!"cahst".includes(this.peek()) && builtin >= 0)) throw MALFORMED;
        if (this.#type() !== Shape.Name && builtin < 0) throw MALFORMED;
        output.ascii(")");
      }
      if (this.accept("n")) output.ascii("-");
      if (!this.peekDigit()) throw MALFORMED;
      this.digits();
      this.expect("E");
      output.ascii(suffix ?? "");
    }
    return Shape.Closed;
  }

  #type(): Shape {
    const next = this.peek();
    const builtin = BUILTIN_INDEX[next === "D" ? 256 + this.peekByte(1) : this.peekByte()];
    if (builtin >= 0) {
      this.at += next === "D" ? 2 : 1;
      this.output.ascii(BUILTINS[builtin].text);
      return Shape.Simple;
    }
    const start = this.output.length;
    let shape = Shape.Name;
    this.enter();
    if (next === "S" && this.peek(1) !== "t") {
      const known = this.substitution();
      if (this.peek() !== "I") return this.leave(known);
      this.templateArguments(false);
    } else if (next === "N" || next === "S" || next === "Z" || this.peekDigit()) this.name(false);
    else shape = this.#compoundType(this.next());
    return this.leave(this.substitutable(start, shape));
  }

  /** A type that more can be written after. */
  #openType(): void {
    if (isClosed(this.#type())) throw MALFORMED;
  }

  #compoundType(code: string): Shape {
    switch (code) {
      case "P":
        return this.#derivedType("*", Shape.Simple);
      case "R":
        return this.#derivedType("&", Shape.LvalueReference);
      case "O":
        return this.#derivedType("&&", Shape.RvalueReference);
      case "K":
        return this.#constType();
      case "T":
        return this.#templateParameter();
      case "F":
        return this.#functionType("");
      case "A":
        return this.#arrayType();
      case "D":
        this.expect("p");
        return this.#expansion();
      default:
        throw MALFORMED;
    }
  }

  #constType(): Shape {
    const inner = this.#type();
    if (inner === Shape.Array) this.#insertInArray(" const");
    else if (isClosed(inner)) throw MALFORMED;
    else this.output.ascii(" const");
    return inner === Shape.Array ? inner : Shape.Simple;
  }

  #derivedType(mark: string, shape: Shape): Shape {
    const closed = shape === Shape.LvalueReference ? Shape.ClosedReference : Shape.Closed;
    if (this.accept("F")) {
      this.#functionType(`(${mark})`);
      this.substitutable(this.output.length, Shape.Unwritten);
      return closed;
    }
    const inner = this.#type();
    if (inner === Shape.Array) {
      this.#insertInArray(` (${mark})`);
      return closed;
    }
    if (inner === Shape.ClosedReference && shape !== Shape.Simple) return inner;
    if (isClosed(inner)) throw MALFORMED;
    if (shape === Shape.Simple || inner === Shape.Name || inner === Shape.Simple) {
      this.output.ascii(mark);
      return shape;
    }
    // A reference to a reference is one reference, whose `&&` may not become `&` in place.
    if (inner === Shape.RvalueReference && shape !== inner) throw MALFORMED;
    return inner;
  }

  #functionType(declarator: string): Shape {
    this.#openType();
    this.output.ascii(" ");
    this.output.ascii(declarator);
    this.parameters();
    this.expect("E");
    return Shape.Closed;
  }

  #arrayType(): Shape {
    const { at, output } = this;
    while (this.peekDigit()) this.at++;
    const dimensionEnd = this.at;
    this.expect("_");
    this.#openType();
    if (output.endsWith("]")) throw MALFORMED;
    output.ascii(" [");
    output.range(this.view, at, dimensionEnd);
    output.ascii("]");
    return Shape.Array;
  }

  /** Writes in front of the dimension that the text ends in. */
  #insertInArray(text: string): void {
    const { output, substitutions } = this;
    const dimension = output.lastIndexOf(" ");
    const end = output.length;
    const last = substitutions.length - 1;
    if (last >= 0 && substitutions.end(last) === end) substitutions.unwrite(last);
    output.ascii(text);
    output.rotate(dimension, end);
  }

  #templateParameter(): Shape {
    const index = this.peek() === "_" ? 0 : this.integer() + 1;
    this.expect("_");
    const argument = this.arguments?.[index];
    if (argument === undefined || this.peek() === "I") throw MALFORMED;
    if (typeof argument === "number") return this.repeat(this.argumentSpans, argument);
    if (this.#packLength === UNKNOWN) this.#packLength = argument.length;
    if (this.#packIndex === OUTSIDE || this.#packLength !== argument.length) throw MALFORMED;
    return argument.length === 0 ? Shape.Simple : this.repeat(this.argumentSpans, argument[this.#packIndex]);
  }

  /** Reads the pattern once for each item of its packs. */
  #expansion(): Shape {
    const { at, output, substitutions } = this;
    const start = output.length;
    const known = substitutions.length;
    if (this.#packIndex !== OUTSIDE) throw MALFORMED;
    this.#packLength = UNKNOWN;
    do {
      this.#packIndex++;
      this.at = at;
      substitutions.length = known;
      const itemStart = this.#beginItem(start);
      this.#type();
      this.#endItem(start, itemStart);
    } while (this.#packIndex + 1 < this.#packLength);
    if (this.#packLength === UNKNOWN) throw MALFORMED;
    if (this.#packLength === 0) output.length = start;
    this.#packIndex = OUTSIDE;
    substitutions.unwrite(known);
    return Shape.Closed;
  }
}

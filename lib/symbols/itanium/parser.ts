import { END } from "./cursor.ts";
import { ExpressionParser } from "./expression_parser.ts";
import { FunctionTraits } from "./name_parser.ts";
import { Kind, MALFORMED, type Node, NONE } from "./nodes.ts";

/** The parts of a mangling that can stand alone. They are written without the leading `_Z`. */
export type FragmentKind = "name" | "type" | "encoding";

/** A name that looks ahead is read twice, and so are those inside it. This stops the doubling. */
const MAX_SECOND_READINGS = 64;

/** Whether a symbol claims to be a C++ mangling. Mach-O adds an underscore, and Apple's blocks two more. */
export function isItanium(symbol: string): boolean {
  return symbol.startsWith("_Z") || /^_{2,4}Z/.test(symbol);
}

/** Parses manglings of the Itanium C++ ABI into the nodes of a store, with substitutions and parameters resolved. */
export class Parser extends ExpressionParser {
  #secondReadings = 0;

  /** The tree of a whole symbol, or `NONE`. */
  parseSymbol(symbol: string | Uint8Array): Node {
    return this.#parse(symbol, "symbol");
  }

  /** The tree of a fragment, or `NONE`. */
  parseFragment(kind: FragmentKind, text: string): Node {
    return this.#parse(text, kind);
  }

  #parse(text: string | Uint8Array, goal: FragmentKind | "symbol"): Node {
    this.load(text);
    this.#secondReadings = 0;
    try {
      let node;
      if (goal === "symbol") node = this.#symbol();
      else if (goal === "name") node = this.#nameFragment();
      else node = goal === "type" ? this.type() : this.encoding();
      return this.atEnd ? node : NONE;
    } catch (error) {
      if (error !== MALFORMED) throw error;
      return NONE;
    }
  }

  /** `St`, `Ss` and their kind are not names in the grammar, but are the only way to write what they stand for. */
  #nameFragment(): Node {
    if (this.peek() !== "S") return this.name();
    if (this.peek(1) !== "t") return this.type();
    return this.peek(2) === END && this.acceptAll("St") ? this.std() : this.name();
  }

  #symbol(): Node {
    if (this.acceptAll("_Z") || this.acceptAll("__Z")) {
      const symbol = this.encoding();
      return this.peek() === "." ? this.nodes.make(Kind.Suffixed, symbol, this.rest()) : symbol;
    }
    if (!this.acceptAll("___Z") && !this.acceptAll("____Z")) throw MALFORMED;
    const enclosing = this.encoding();
    if (!this.acceptAll("_block_invoke")) throw MALFORMED;
    if (this.accept("_") || this.peekDigit()) this.integer();
    if (this.peek() === ".") this.rest();
    return this.phrase("block", enclosing);
  }

  protected override encoding(): Node {
    this.enter();
    const outerLevels = this.levels;
    const start = this.peek();
    this.levels = [];
    const node = start === "T" || start === "G" ? this.#specialName() : this.#functionOrData();
    this.levels = outerLevels;
    return this.leave(node);
  }

  #functionOrData(): Node {
    const { nodes } = this;
    const start = this.at;
    const known = this.substitutions.length;
    const traits = new FunctionTraits();
    let name = this.name(traits);
    if (traits.looksAhead) {
      if (++this.#secondReadings > MAX_SECOND_READINGS) throw MALFORMED;
      traits.laterArguments = this.levels[0] ?? [];
      this.at = start;
      this.substitutions.length = known;
      name = this.name(traits);
    }
    if (this.#atEndOfEncoding()) return name;
    const conditions = this.acceptAll("Ua9enable_ifI") ? this.listUntil("E", () => this.templateArgument()) : NONE;
    const result = traits.isTemplate && !traits.omitsResult ? this.type() : NONE;
    let parameters = NONE;
    if (!this.accept("v")) {
      parameters = nodes.append(NONE, traits.hasExplicitThis ? this.phrase("explicitThis", this.type()) : this.type());
      while (!this.#atEndOfEncoding() && this.peek() !== "Q") parameters = nodes.append(parameters, this.type());
    }
    let signature = nodes.make(Kind.Signature, result, parameters, traits.qualifiers);
    if (conditions !== NONE) signature = nodes.make(Kind.Trailing, signature, this.phrase("enableIf", conditions));
    if (this.peek() === "Q") signature = nodes.make(Kind.Trailing, signature, this.requiresClause());
    return nodes.make(Kind.Function, name, signature);
  }

  #atEndOfEncoding(): boolean {
    const next = this.peek();
    return next === END || next === "E" || next === "." || next === "_";
  }

  #specialName(): Node {
    const code = this.next() + this.next();
    switch (code) {
      case "TV":
      case "TT":
      case "TI":
      case "TS":
        return this.phrase(code, this.type());
      case "TW":
      case "TH":
      case "GV":
        return this.phrase(code, this.name());
      case "TA":
        return this.phrase(code, this.templateArgument());
      case "TC": {
        const derived = this.type();
        this.skipOffset();
        return this.phrase(code, derived, this.type());
      }
      case "Th":
      case "Tv":
        this.skipCallOffset(code[1]);
        return this.phrase(code, this.encoding());
      case "Tc":
        this.skipCallOffset(this.next());
        this.skipCallOffset(this.next());
        return this.phrase(code, this.encoding());
      case "GR": {
        const name = this.name();
        if (!this.atEnd && this.peek() !== ".") this.sequenceNumber();
        return this.phrase(code, name);
      }
      case "GI":
        if (this.peek() !== "W") throw MALFORMED;
        return this.phrase(code, this.moduleName(NONE));
      default:
        throw MALFORMED;
    }
  }
}

import { FORM_INDEX, FORMS } from "./forms.ts";
import { Kind, MALFORMED, type Node, NONE } from "./nodes.ts";
import { TypeParser } from "./type_parser.ts";

export abstract class ExpressionParser extends TypeParser {
  protected override expression(): Node {
    this.enter();
    const isGlobal = this.acceptAll("gs");
    const expression = this.#unprefixedExpression();
    return this.leave(isGlobal ? this.phrase("global", expression) : expression);
  }

  #unprefixedExpression(): Node {
    const start = this.peek();
    const code = start + this.peek(1);
    if (start === "L") return this.literal();
    if (start === "T") return this.optionallyTemplate(this.templateParameter());
    if (code === "fp" || (code === "fL" && this.peekDigit(2))) return this.#functionParameter();
    if (this.acceptAll("sp")) return this.nodes.make(Kind.Expansion, this.expression());
    if (code === "sZ" && this.peek(2) === "T") {
      this.at += 2;
      return this.#make("packSize", [this.nodes.make(Kind.Expansion, this.templateParameter())]);
    }
    if (this.acceptAll("pp_") || this.acceptAll("mm_")) return this.#form(`${code}_`);
    if (this.accept("u")) return this.#form("vendor");
    if (!FORM_INDEX.has(code)) return this.#unresolvedName();
    this.at += 2;
    return this.#form(code);
  }

  #make(code: string, operands: readonly Node[]): Node {
    return this.nodes.make(Kind.Expression, this.nodes.list(operands), NONE, FORM_INDEX.get(code));
  }

  #form(code: string): Node {
    const operands = Array.from(FORMS[FORM_INDEX.get(code)!].operands, (letter) => this.#operand(letter));
    switch (code) {
      case "cv":
        operands.push(this.accept("_") ? this.#operand("l") : this.nodes.append(NONE, this.expression()));
        break;
      case "nw":
      case "na":
        if (this.acceptAll("pi")) operands.push(this.#operand("l"));
        else if (this.peek() === "i") operands.push(this.expression());
        else this.expect("E");
        break;
      case "mc":
      case "so":
        operands.push(this.#subobjectOffset());
        break;
      case "rq":
      case "rQ": {
        const parameters = code === "rQ" ? this.listUntil("_", () => this.type()) : NONE;
        operands.push(parameters, this.listUntil("E", () => this.#requirement()));
      }
    }
    return this.#make(code, operands);
  }

  #operand(letter: string): Node {
    switch (letter) {
      case "e":
        return this.expression();
      case "t":
        return this.type();
      case "n":
        return this.sourceName();
      case "o": {
        const form = FORM_INDEX.get(this.next() + this.next());
        if (form === undefined || FORMS[form].operands !== "ee") throw MALFORMED;
        return this.nodes.make(Kind.Operator, NONE, NONE, form);
      }
      case "a":
        return this.listUntil("E", () => this.templateArgument());
      default:
        return this.listUntil(letter === "u" ? "_" : "E", () => this.expression());
    }
  }

  /** An offset, then the members of unions on the way and a mark for one past the end, which are not shown. */
  #subobjectOffset(): Node {
    const offset = this.numberText();
    while (this.accept("_")) this.numberText();
    this.accept("p");
    this.expect("E");
    return this.nodes.word(offset === NONE ? "0" : this.nodes.text(offset).replace("n", "-"));
  }

  #requirement(): Node {
    if (this.accept("T")) return this.phrase("typeRequirement", this.type());
    if (this.accept("Q")) {
      return this.nodes.make(Kind.Trailing, this.phrase("requires", this.expression()), this.nodes.word(";"));
    }
    this.expect("X");
    const expression = this.expression();
    const noexcept = this.accept("N") ? this.phrase("Do") : NONE;
    const constraint = this.accept("R") ? this.phrase("returnConstraint", this.name()) : NONE;
    const isSimple = noexcept === NONE && constraint === NONE;
    return this.phrase("requirement", isSimple ? expression : this.phrase("braced", expression, noexcept), constraint);
  }

  #functionParameter(): Node {
    if (this.acceptAll("fpT")) return this.nodes.word("this");
    this.at++;
    if (this.accept("L")) this.integer();
    this.expect("p");
    this.qualifiers();
    const number = this.numberText();
    this.expect("_");
    return this.phrase("functionParameter", number);
  }

  protected override literal(): Node {
    this.enter();
    this.expect("L");
    const literal = this.#literalBody();
    this.expect("E");
    return this.leave(literal);
  }

  #literalBody(): Node {
    if (this.acceptAll("_Z") || this.accept("Z")) return this.encoding();
    if (this.acceptAll("Dn")) {
      this.accept("0");
      return this.nodes.word("nullptr");
    }
    const kind = this.peek();
    if (kind === "A") return this.phrase("stringLiteral", this.type());
    if (kind === "U") return this.nodes.make(Kind.Literal, this.unnamedType());
    const type = this.type();
    const start = this.at;
    if ("fde".includes(kind)) { while (/[\da-f]/.test(this.peek())) this.at++; }
    else this.numberText();
    if (this.at === start) throw MALFORMED;
    return this.nodes.make(Kind.Literal, type, this.textFrom(start));
  }

  /** A name that depends on template parameters, such as `T::value`. */
  #unresolvedName(): Node {
    if (!this.acceptAll("sr")) return this.#member(NONE);
    const hasLevels = this.accept("N") || this.peekDigit();
    let scope = this.peekDigit() ? this.#member(NONE) : this.optionallyTemplate(this.#unresolvedType());
    if (hasLevels) { while (!this.accept("E")) scope = this.#member(scope); }
    return this.#member(scope);
  }

  #unresolvedType(): Node {
    if (this.peek() === "T") return this.substitutable(this.templateParameter());
    if (this.atDecltype()) return this.substitutable(this.decltype());
    // GCC writes a class of `std` here as a type, which the ABI does not provide for.
    return this.peek(1) === "t" ? this.type() : this.substitution();
  }

  #member(scope: Node): Node {
    let name;
    if (this.peekDigit()) name = this.sourceName();
    else if (this.acceptAll("dn")) {
      name = this.phrase("destructor", this.peekDigit() ? this.sourceName() : this.#unresolvedType());
    } else {
      this.acceptAll("on");
      name = this.operatorName();
    }
    return this.optionallyTemplate(scope === NONE ? name : this.nodes.make(Kind.Nested, scope, name));
  }
}

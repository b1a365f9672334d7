import { NameParser } from "./name_parser.ts";
import { Kind, MALFORMED, type Node, NONE } from "./nodes.ts";
import { BUILTIN_INDEX, LVALUE_THIS, RVALUE_THIS } from "./vocabulary.ts";

export abstract class TypeParser extends NameParser {
  protected override type(): Node {
    return this.#type(true);
  }

  protected override conversionType(): Node {
    return this.#type(false);
  }

  /** `takesArguments` tells whether template arguments after a closing `T_` or `S_` belong to it. */
  #type(takesArguments: boolean): Node {
    const { nodes } = this;
    const start = this.peek();
    const builtin = BUILTIN_INDEX[start === "D" ? 256 + this.peekByte(1) : this.peekByte()];
    if (builtin >= 0) {
      this.at += start === "D" ? 2 : 1;
      return nodes.make(Kind.Builtin, NONE, NONE, builtin);
    }
    this.enter();
    let type;
    if (start === "S" && this.peek(1) !== "t") {
      type = this.substitution();
      if (nodes.kind(type) === Kind.Module) {
        type = this.unqualifiedName(NONE, type);
        if (this.peek() === "I") type = this.template(this.substitutable(type));
      } else if (takesArguments && this.peek() === "I") type = this.template(type);
      else return this.leave(type);
    } else if (start === "D" && this.acceptAll("DF")) return this.leave(this.#floatType());
    else type = this.#compoundType(start, takesArguments);
    return this.leave(this.substitutable(type));
  }

  #compoundType(start: string, takesArguments: boolean): Node {
    const { nodes } = this;
    switch (start) {
      case "N":
        return this.name();
      case "P":
        this.at++;
        return nodes.make(Kind.Pointer, this.#type(takesArguments));
      case "R":
      case "O":
        this.at++;
        return nodes.make(Kind.Reference, this.#type(takesArguments), NONE, Number(start === "O"));
      case "K":
      case "V":
      case "r":
      case "U":
        return this.#qualifiedType(takesArguments);
      case "T":
        return this.#parameterOrElaboratedType(takesArguments);
      case "F":
        return this.#functionType(0);
      case "D":
        return this.#extendedType();
      case "A":
        this.at++;
        return this.#withDimension((element, dimension) => nodes.make(Kind.Array, element, dimension));
      case "M":
        this.at++;
        return nodes.make(Kind.MemberPointer, this.type(), this.type());
      case "C":
      case "G":
        this.at++;
        return this.phrase(start, this.type());
      case "u":
        return this.#vendorType();
      default:
        return this.name();
    }
  }

  /** All the qualifiers of a type together make one substitution. */
  #qualifiedType(takesArguments: boolean): Node {
    if (this.peek() === "U" && !this.peekDigit(1)) return this.name();
    if (this.accept("U")) {
      this.enter();
      const qualifier = this.optionallyTemplate(this.sourceName());
      const type = "UrVK".includes(this.peek()) ? this.#qualifiedType(takesArguments) : this.#type(takesArguments);
      return this.leave(this.phrase("vendorQualified", type, qualifier));
    }
    const qualifiers = this.qualifiers();
    if (this.#atFunctionType()) return this.#functionType(qualifiers);
    return this.nodes.make(Kind.Qualified, this.#type(takesArguments), NONE, qualifiers);
  }

  #parameterOrElaboratedType(takesArguments: boolean): Node {
    const keyword = this.peek(1);
    if (keyword === "s" || keyword === "u" || keyword === "e") {
      this.at += 2;
      return this.phrase(`T${keyword}`, this.name());
    }
    const parameter = this.templateParameter();
    return takesArguments && this.peek() === "I" ? this.template(this.substitutable(parameter)) : parameter;
  }

  #atFunctionType(): boolean {
    return this.peek() === "F" || (this.peek() === "D" && "oOwx".includes(this.peek(1)));
  }

  #functionType(qualifiers: number): Node {
    const { nodes } = this;
    const exceptions = this.#exceptionSpecification();
    // Neither `transaction_safe` nor `extern "C"` is shown.
    this.acceptAll("Dx");
    this.expect("F");
    this.accept("Y");
    const result = this.type();
    let parameters = NONE;
    while (!this.accept("E")) {
      if (this.peek(1) === "E" && this.accept("R")) qualifiers |= LVALUE_THIS;
      else if (this.peek(1) === "E" && this.accept("O")) qualifiers |= RVALUE_THIS;
      else if (!this.accept("v")) parameters = nodes.append(parameters, this.type());
    }
    const signature = nodes.make(Kind.Signature, result, parameters, qualifiers);
    return exceptions === NONE ? signature : nodes.make(Kind.Trailing, signature, exceptions);
  }

  #exceptionSpecification(): Node {
    if (this.acceptAll("Do")) return this.phrase("Do");
    if (this.acceptAll("Dw")) return this.phrase("Dw", this.listUntil("E", () => this.type()));
    if (!this.acceptAll("DO")) return NONE;
    const condition = this.expression();
    this.expect("E");
    return this.phrase("DO", condition);
  }

  #extendedType(): Node {
    if (this.atDecltype()) return this.decltype();
    if (this.#atFunctionType()) return this.#functionType(0);
    this.at++;
    const code = this.next();
    switch (code) {
      case "p":
        return this.nodes.make(Kind.Expansion, this.type());
      case "v":
        return this.#withDimension((element, dimension) => this.phrase("Dv", element, dimension));
      case "k":
      case "K":
        return this.phrase(`D${code}`, this.name());
      case "B":
      case "U":
        return this.phrase(`D${code}`, this.#dimension());
      default:
        throw MALFORMED;
    }
  }

  #dimension(): Node {
    const dimension = this.peek() === "_" || this.peekDigit() ? this.numberText() : this.expression();
    this.expect("_");
    return dimension;
  }

  #withDimension(make: (element: Node, dimension: Node) => Node): Node {
    const dimension = this.#dimension();
    // AltiVec's pixel exists only as the element of a vector.
    return make(this.accept("p") ? this.nodes.word("pixel") : this.type(), dimension);
  }

  #floatType(): Node {
    if (this.acceptAll("16b")) return this.nodes.word("std::bfloat16_t");
    if (!this.peekDigit()) throw MALFORMED;
    return this.phrase("DF", this.#dimension());
  }

  #vendorType(): Node {
    this.at++;
    const name = this.sourceName();
    if (!this.accept("I")) return name;
    return this.phrase("vendorTransform", name, this.listUntil("E", () => this.templateArgument()));
  }
}

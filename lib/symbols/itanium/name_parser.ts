import { FORM_INDEX, FORMS, isOverloadable } from "./forms.ts";
import { Kind, MALFORMED, type Node, NONE } from "./nodes.ts";
import { Scanner } from "./scanner.ts";
import { ABBREVIATION_CODES, DECLARATIONS, IS_PACK, LVALUE_THIS, RVALUE_THIS } from "./vocabulary.ts";

/** What a function's name says about the signature that follows it. */
export class FunctionTraits {
  qualifiers = 0;
  isTemplate = false;
  /** Constructors, destructors and conversion operators have no result in their mangling, even as templates. */
  omitsResult = false;
  hasExplicitThis = false;
  /** Set when the name used template parameters whose arguments come later in it, as a conversion operator may. */
  looksAhead = false;
  /** Those arguments, once a first reading has found them. */
  laterArguments: readonly Node[] | undefined = undefined;
}

/** Names, substitutions, and template arguments and parameters. `traits` is given only for a symbol's own name. */
export abstract class NameParser extends Scanner {
  /** What `S_`, `S0_` and so on stand for. */
  protected substitutions: Node[] = [];
  /** What `T_`, `T0_` and so on stand for, by level. */
  protected levels: Node[][] = [];
  /** The level at which an unknown template parameter is a generic lambda's `auto`. */
  #lambdaLevel = -1;
  /** In a constraint, parameters of enclosing templates may be named, whose arguments the mangling does not give. */
  #inConstraint = false;
  #conversion: FunctionTraits | undefined;
  #inventedNames = new Map<string, number>();
  #std: number | undefined;

  protected abstract type(): Node;
  /** The type of a conversion operator: template arguments that follow it are the operator's. */
  protected abstract conversionType(): Node;
  protected abstract expression(): Node;
  protected abstract literal(): Node;
  protected abstract encoding(): Node;

  protected override load(text: string | Uint8Array): void {
    super.load(text);
    this.substitutions = [];
    this.levels = [];
    this.#lambdaLevel = -1;
    this.#inConstraint = false;
    this.#conversion = undefined;
    if (this.#inventedNames.size > 0) this.#inventedNames.clear();
  }

  protected substitutable(node: Node): Node {
    this.substitutions.push(node);
    return node;
  }

  protected std(): Node {
    return this.nodes.identifier(this.#std ??= this.nodes.texts.intern("std"));
  }

  protected name(traits?: FunctionTraits): Node {
    if (this.accept("N")) return this.#nestedName(traits);
    if (this.accept("Z")) return this.#localName(traits);
    const scope = this.acceptAll("St") ? this.std() : NONE;
    let module = NONE;
    if (this.peek() === "S") {
      module = this.substitution();
      if (this.nodes.kind(module) !== Kind.Module) {
        if (scope !== NONE) throw MALFORMED;
        return this.template(module, traits);
      }
    }
    const name = this.unqualifiedName(scope, module, traits);
    return this.peek() === "I" ? this.template(this.substitutable(name), traits) : name;
  }

  #nestedName(traits: FunctionTraits | undefined): Node {
    const hasExplicitThis = this.accept("H");
    const qualifiers = this.qualifiers() | (this.accept("R") ? LVALUE_THIS : this.accept("O") ? RVALUE_THIS : 0);
    if (traits) {
      traits.hasExplicitThis = hasExplicitThis;
      traits.qualifiers = qualifiers;
    }
    let name = NONE;
    for (;;) {
      const start = this.peek();
      if (traits) traits.isTemplate = false;
      if (start === "I") {
        if (name === NONE) throw MALFORMED;
        name = this.template(name, traits);
      } else if (start === "S") {
        const known = this.acceptAll("St") ? this.std() : this.substitution();
        if (this.nodes.kind(known) !== Kind.Module) {
          if (name !== NONE) throw MALFORMED;
          name = known;
          continue;
        }
        name = this.unqualifiedName(name, known, traits);
      } else if (name === NONE && start === "T") name = this.templateParameter();
      else if (name === NONE && this.atDecltype()) name = this.decltype();
      else name = this.unqualifiedName(name, NONE, traits);
      // An M marks the name of a data member in whose initializer a lambda stands.
      this.accept("M");
      if (this.accept("E")) return name;
      this.substitutions.push(name);
    }
  }

  #localName(traits: FunctionTraits | undefined): Node {
    this.enter();
    const enclosing = this.encoding();
    const outerLevels = this.levels;
    this.expect("E");
    this.levels = [];
    let entity;
    if (this.accept("s")) entity = this.nodes.word("string literal");
    else {
      // Which default argument the entity stands in is not shown.
      if ((this.peek(1) === "_" || this.peekDigit(1)) && this.accept("d")) {
        this.numberText();
        this.expect("_");
      }
      entity = this.name(traits);
    }
    this.#skipDiscriminator();
    if (!traits) this.levels = outerLevels;
    return this.leave(this.nodes.make(Kind.Local, enclosing, entity));
  }

  #skipDiscriminator(): void {
    const start = this.at;
    if (this.peek() === "_" && this.peekDigit(1)) this.at += 2;
    else if (this.acceptAll("__")) {
      this.numberText();
      if (!this.accept("_")) this.at = start;
    } else if (this.peekDigit()) {
      // Older compilers ended a symbol with bare digits.
      this.integer();
      if (!this.atEnd) this.at = start;
    }
  }

  protected moduleName(module: Node): Node {
    while (this.accept("W")) {
      const isPartition = this.accept("P");
      module = this.substitutable(this.nodes.make(Kind.Module, module, this.sourceName(), Number(isPartition)));
    }
    return module;
  }

  protected unqualifiedName(scope: Node, module: Node, traits?: FunctionTraits): Node {
    if (module !== NONE || !this.peekDigit()) return this.#specialUnqualifiedName(scope, module, traits);
    const name = this.#tagged(this.sourceName());
    return scope === NONE ? name : this.nodes.make(Kind.Nested, scope, name);
  }

  /** Kept apart from the plain identifier, which is most of every name, so that V8 compiles that case quickly. */
  #specialUnqualifiedName(scope: Node, module: Node, traits: FunctionTraits | undefined): Node {
    const { nodes } = this;
    let name;

    module = this.moduleName(module);
    const isFriend = scope !== NONE && this.accept("F");
    // Internal linkage is no part of a name's identity.
    this.accept("L");
    const start = this.peek();
    if (this.peekDigit()) name = this.sourceName();
    else if (start === "U") name = this.unnamedType(traits);
    else if (this.acceptAll("DC")) name = this.phrase("binding", this.listUntil("E", () => this.sourceName()));
    else if (start === "C" || start === "D") {
      if (scope === NONE) throw MALFORMED;
      if (nodes.kind(scope) === Kind.Abbreviation) {
        scope = nodes.make(Kind.Abbreviation, NONE, NONE, nodes.detail(scope) | 1);
      }
      name = this.#structor(scope, traits);
    } else name = this.operatorName(traits);
    if (module !== NONE) name = nodes.make(Kind.InModule, name, module);
    name = this.#tagged(name);
    if (isFriend) name = this.phrase("friend", name);
    return scope === NONE ? name : nodes.make(Kind.Nested, scope, name);
  }

  #tagged(name: Node): Node {
    while (this.accept("B")) name = this.nodes.make(Kind.AbiTag, name, this.sourceName());
    return name;
  }

  #structor(scope: Node, traits: FunctionTraits | undefined): Node {
    const kind = this.next() === "C" ? Kind.Constructor : Kind.Destructor;
    const inherits = kind === Kind.Constructor && this.accept("I");
    const variant = this.next();
    if (!(kind === Kind.Constructor ? "12345" : "01245").includes(variant)) throw MALFORMED;
    const base = inherits ? this.name() : NONE;
    if (traits) traits.omitsResult = true;
    return this.nodes.make(kind, scope, base, Number(variant));
  }

  protected operatorName(traits?: FunctionTraits): Node {
    const { nodes } = this;
    const code = this.next() + this.next();
    if (code === "cv") {
      const outer = this.#conversion;
      this.#conversion = traits ?? outer;
      const type = this.conversionType();
      this.#conversion = outer;
      if (traits) traits.omitsResult = true;
      return nodes.make(Kind.Conversion, type);
    }
    if (code === "li") return nodes.make(Kind.Conversion, this.sourceName(), NONE, 1);
    if (/^v\d/.test(code)) return nodes.make(Kind.Conversion, this.sourceName());
    const form = FORM_INDEX.get(code);
    if (form === undefined || !isOverloadable(FORMS[form])) throw MALFORMED;
    return nodes.make(Kind.Operator, NONE, NONE, form);
  }

  protected unnamedType(traits?: FunctionTraits): Node {
    if (traits) this.levels = [];
    this.expect("U");
    const kind = this.next();
    if (kind !== "l" && kind !== "t" && kind !== "b") throw MALFORMED;
    const signature = kind === "l" ? this.#lambdaSignature() : NONE;
    const number = this.numberText();
    this.expect("_");
    if (kind === "b") return this.phrase("Ub");
    return kind === "t" ? this.nodes.make(Kind.Unnamed, number) : this.nodes.make(Kind.Closure, signature, number);
  }

  #lambdaSignature(): Node {
    const { nodes } = this;
    const outerLevels = this.levels;
    const outerLambdaLevel = this.#lambdaLevel;
    const own: Node[] = [];
    this.#lambdaLevel = outerLevels.length;
    this.levels = [...outerLevels, own];
    let declarations = NONE;
    let parameters = NONE;
    while (this.#atDeclaration()) declarations = nodes.append(declarations, this.#declaration(own));
    if (declarations === NONE) this.levels.pop();
    if (this.peek() === "Q") declarations = nodes.make(Kind.Trailing, declarations, this.requiresClause());
    if (!this.accept("v")) {
      do parameters = nodes.append(parameters, this.type()); while (this.peek() !== "E" && this.peek() !== "Q");
    }
    let signature = nodes.make(Kind.Signature, declarations, parameters);
    if (this.peek() === "Q") signature = nodes.make(Kind.Trailing, signature, this.requiresClause());
    this.expect("E");
    this.levels = outerLevels;
    this.#lambdaLevel = outerLambdaLevel;
    return signature;
  }

  #atDeclaration(): boolean {
    return this.peek() === "T" && "ykntp".includes(this.peek(1));
  }

  /** A template parameter has no name in a mangling, so one is invented and added to `level`. */
  #declaration(level: Node[]): Node {
    const { nodes } = this;
    this.enter();
    this.expect("T");
    const isPack = this.acceptAll("pT");
    const code = this.next();
    const index = DECLARATIONS.findIndex((declaration) => declaration.code === code);
    if (index < 0) throw MALFORMED;
    let before = code === "k" ? this.#constrained(() => this.name()) : NONE;
    const { stem } = DECLARATIONS[index];
    const count = this.#inventedNames.get(stem) ?? 0;
    const name = nodes.word(count === 0 ? stem : stem + (count - 1));
    this.#inventedNames.set(stem, count + 1);
    level.push(name);
    if (code === "n") before = this.type();
    else if (code === "t") {
      const outerLevels = this.levels;
      const own: Node[] = [];
      this.levels = [...outerLevels, own];
      while (this.#atDeclaration()) before = nodes.append(before, this.#declaration(own));
      if (this.peek() === "Q") before = nodes.make(Kind.Trailing, before, this.requiresClause());
      this.expect("E");
      this.levels = outerLevels;
    }
    return this.leave(nodes.make(Kind.Declaration, name, before, index | (isPack ? IS_PACK : 0)));
  }

  protected requiresClause(): Node {
    this.expect("Q");
    return this.phrase("requires", this.#constrained(() => this.expression()));
  }

  #constrained(parse: () => Node): Node {
    const outer = this.#inConstraint;
    this.#inConstraint = true;
    const node = parse();
    this.#inConstraint = outer;
    return node;
  }

  protected substitution(): Node {
    this.expect("S");
    if (this.peekByte() >= 97) {
      const index = ABBREVIATION_CODES.indexOf(this.next());
      if (index < 0) throw MALFORMED;
      const name = this.nodes.make(Kind.Abbreviation, NONE, NONE, index * 2);
      return this.peek() === "B" ? this.substitutable(this.#tagged(name)) : name;
    }
    const index = this.sequenceNumber();
    if (index >= this.substitutions.length) throw MALFORMED;
    return this.substitutions[index];
  }

  protected templateParameter(): Node {
    const start = this.at;
    this.expect("T");
    let level = 0;
    if (this.accept("L")) {
      level = this.integer() + 1;
      this.expect("_");
    }
    const index = this.peek() === "_" ? 0 : this.integer() + 1;
    const spelling = this.#inConstraint ? this.textFrom(start) : NONE;
    this.expect("_");
    if (spelling !== NONE) return spelling;
    if (this.#conversion && level === 0) return this.#laterArgument(this.#conversion, index);
    if (level < this.levels.length && index < this.levels[level].length) return this.levels[level][index];
    if (level !== this.#lambdaLevel) throw MALFORMED;
    if (level === this.levels.length) this.levels.push([]);
    return this.nodes.word("auto");
  }

  #laterArgument(traits: FunctionTraits, index: number): Node {
    traits.looksAhead = true;
    const argument = traits.laterArguments ? traits.laterArguments[index] : this.nodes.word("auto");
    if (argument === undefined) throw MALFORMED;
    return argument;
  }

  /** `name` with the template arguments that come next. Those of a symbol's own name are what `T_` then refers to. */
  protected template(name: Node, traits?: FunctionTraits): Node {
    const { nodes } = this;
    const own: Node[] | undefined = traits && [];
    this.expect("I");
    if (own) this.levels = [own];
    let list = NONE;
    let constrained = 0;
    while (!this.accept("E")) {
      if (constrained) throw MALFORMED;
      constrained = Number(this.peek() === "Q");
      const argument = constrained ? this.requiresClause() : this.templateArgument();
      list = nodes.append(list, argument);
      const kind = nodes.kind(argument);
      // As in LLVM, a pack that comes with its declaration is one argument, and is not expanded.
      if (kind === Kind.Declared) own?.push(nodes.first(argument));
      else own?.push(kind === Kind.Arguments ? nodes.make(Kind.Pack, nodes.first(argument)) : argument);
    }
    if (traits) traits.isTemplate = true;
    return nodes.make(Kind.Template, name, list, constrained);
  }

  protected optionallyTemplate(name: Node): Node {
    return this.peek() === "I" ? this.template(name) : name;
  }

  protected templateArgument(): Node {
    const start = this.peek();
    if (start === "L") return this.literal();
    return start === "X" || start === "J" || (start === "T" && this.#atDeclaration())
      ? this.#compoundArgument()
      : this.type();
  }

  #compoundArgument(): Node {
    this.enter();
    if (this.accept("J")) {
      return this.leave(this.nodes.make(Kind.Arguments, this.listUntil("E", () => this.templateArgument())));
    }
    if (this.accept("X")) {
      const expression = this.expression();
      this.expect("E");
      return this.leave(expression);
    }
    const declaration = this.#declaration([]);
    return this.leave(this.nodes.make(Kind.Declared, this.templateArgument(), declaration));
  }

  protected atDecltype(): boolean {
    return this.peek() === "D" && (this.peek(1) === "t" || this.peek(1) === "T");
  }

  protected decltype(): Node {
    this.at += 2;
    const expression = this.expression();
    this.expect("E");
    return this.phrase("decltype", expression);
  }

  protected listUntil(terminator: string, item: () => Node): Node {
    let list = NONE;
    while (!this.accept(terminator)) list = this.nodes.append(list, item());
    return list;
  }
}

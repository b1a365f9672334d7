import { FORMS, operatorText } from "./forms.ts";
import { literalText } from "./literals.ts";
import { Kind, type Node, type NodeStore, NONE } from "./nodes.ts";
import type { TextBuffer } from "./text_buffer.ts";
import { TypePrinter } from "./type_printer.ts";
import { ABBREVIATIONS, BUILTINS, DECLARATIONS, IS_PACK, PHRASES } from "./vocabulary.ts";

/** What a printer shows. */
export interface Detail {
  parameters: boolean;
  templateArguments: boolean;
}

/** Gives the text of trees as llvm-cxxfilt writes it. */
export class Printer extends TypePrinter {
  readonly #detail: Detail;

  constructor(nodes: NodeStore, output: TextBuffer, detail: Detail) {
    super(nodes, output);
    this.#detail = detail;
  }

  /** The kinds that make up most names are here, so that this method stays quick to compile. */
  protected override compose(node: Node): void {
    const { nodes, output } = this;
    const first = nodes.first(node);
    const second = nodes.second(node);
    const detail = nodes.detail(node);
    switch (nodes.kind(node)) {
      case Kind.Nested:
      case Kind.Local:
        this.node(first);
        output.ascii("::");
        return this.node(second);
      case Kind.Template:
        this.node(first);
        if (this.#detail.templateArguments) this.templateArguments(detail ? nodes.first(second) : second);
        return;
      case Kind.Identifier:
        return output.bytes(nodes.texts.pool, nodes.texts.start(detail), nodes.texts.end(detail));
      case Kind.Function:
        return this.#detail.parameters ? this.function(first, second) : this.node(first);
      case Kind.List:
        return this.list(node);
      case Kind.Pointer:
      case Kind.Reference:
      case Kind.Qualified:
      case Kind.MemberPointer:
      case Kind.Array:
      case Kind.Signature:
      case Kind.Trailing:
        return this.type(node);
      default:
        return this.#composeRarer(node, first, second, detail);
    }
  }

  #composeRarer(node: Node, first: Node, second: Node, detail: number): void {
    switch (this.nodes.kind(node)) {
      case Kind.Constructor:
        return this.#className(first);
      case Kind.Destructor:
        this.write("~");
        return this.#className(first);
      case Kind.Phrase:
        return this.fill(PHRASES[detail], [first, second]);
      case Kind.Arguments:
        return this.list(first);
      case Kind.Expansion:
        return this.expansion(first);
      case Kind.Pack:
        return this.node(this.resolved(node));
      case Kind.Expression:
        return this.expression(node);
      case Kind.Literal:
        return this.#literal(first, second);
      case Kind.Builtin:
        return this.write(BUILTINS[detail].text);
      case Kind.Abbreviation: {
        const { short, template, arguments: list } = ABBREVIATIONS[detail >> 1];
        return this.write("std::", detail & 1 ? template + (this.#detail.templateArguments ? list : "") : short);
      }
      case Kind.Operator:
        return this.write(operatorText(FORMS[detail]));
      case Kind.Conversion:
        return this.write(detail ? 'operator"" ' : "operator ", first);
      case Kind.AbiTag:
        return this.write(first, "[abi:", second, "]");
      case Kind.Unnamed:
        return this.write("'unnamed", first, "'");
      case Kind.Closure:
        this.write("'lambda", second, "'");
        return this.#detail.parameters ? this.#lambdaSignature(first) : undefined;
      case Kind.Suffixed:
        return this.write(first, " (", second, ")");
      case Kind.Module:
        return this.write(first, detail ? ":" : first === NONE ? "" : ".", second);
      case Kind.InModule:
        return this.write(first, "@", second);
      case Kind.Declaration:
        return this.#declaration(detail, first, second);
      case Kind.Declared:
        return this.node(first);
    }
  }

  /** What a class calls its constructors. */
  #className(scope: Node): void {
    const { nodes } = this;
    switch (nodes.kind(scope)) {
      case Kind.Nested:
        return this.#className(nodes.second(scope));
      case Kind.Template:
      case Kind.AbiTag:
      case Kind.InModule:
        return this.#className(nodes.first(scope));
      case Kind.Abbreviation:
        return this.write(ABBREVIATIONS[nodes.detail(scope) >> 1].template);
      case Kind.Identifier:
        return this.node(scope);
    }
  }

  #literal(type: Node, value: Node): void {
    const { nodes } = this;
    const kind = nodes.kind(type);
    if (value === NONE) {
      this.write("[]");
      if (kind === Kind.Closure) this.#lambdaSignature(nodes.first(type));
      return this.write("{...}");
    }
    const { text, needsCast } = literalText(
      kind === Kind.Builtin ? BUILTINS[nodes.detail(type)] : undefined,
      nodes.text(value),
    );
    if (needsCast) this.write("(", type, ")");
    this.write(text);
  }

  #lambdaSignature(signature: Node): void {
    const { nodes } = this;
    const first = nodes.first(signature);
    const second = nodes.second(signature);
    if (nodes.kind(signature) === Kind.Trailing) {
      this.#lambdaSignature(first);
      return this.node(second);
    }
    const [declarations, constraint] = this.#constrainedList(first);
    if (declarations !== NONE) this.write("<", declarations, ">");
    if (constraint !== NONE) this.write(constraint, " ");
    this.write("(", second, ")");
  }

  #constrainedList(node: Node): [list: Node, constraint: Node] {
    return this.nodes.kind(node) === Kind.Trailing ? [this.nodes.first(node), this.nodes.second(node)] : [node, NONE];
  }

  #declaration(detail: number, name: Node, before: Node): void {
    const dots = detail & IS_PACK ? "..." : "";
    const { code } = DECLARATIONS[detail & ~IS_PACK];
    if (code === "y") return this.write("typename ", dots, name);
    if (code === "t") {
      const [declarations, constraint] = this.#constrainedList(before);
      return this.write("template<", declarations, "> typename ", dots, name, constraint);
    }
    const surrounds = this.left(before);
    this.write(surrounds ? "" : " ", dots, name);
    if (surrounds) this.right(before);
  }
}

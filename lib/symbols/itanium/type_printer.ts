import { ExpressionPrinter } from "./expression_printer.ts";
import { Kind, type Node, NONE } from "./nodes.ts";
import { QUALIFIER_TEXTS } from "./vocabulary.ts";

/** Types, whose text lies on both sides of the place where a declaration has its name: `void (*` and `)(int)`. */
export abstract class TypePrinter extends ExpressionPrinter {
  protected type(type: Node): void {
    if (this.left(type)) this.right(type);
  }

  protected function(name: Node, signature: Node): void {
    const { nodes, output } = this;
    if (nodes.kind(signature) === Kind.Trailing) {
      this.function(name, nodes.first(signature));
      return this.node(nodes.second(signature));
    }
    const result = nodes.first(signature);
    const surrounds = result !== NONE && this.left(result);
    if (result !== NONE && !surrounds) output.ascii(" ");
    this.node(name);
    output.ascii("(");
    this.node(nodes.second(signature));
    output.ascii(")");
    if (surrounds) this.right(result);
    output.ascii(QUALIFIER_TEXTS[nodes.detail(signature)]);
  }

  /** Writes what precedes the name, and tells whether anything follows it. */
  protected left(type: Node): boolean {
    const { nodes } = this;
    const node = this.resolved(type);
    const kind = nodes.kind(node);
    const inner = this.#inner(node);
    if (inner === NONE) {
      this.node(node);
      return false;
    }
    const surrounds = this.left(inner);
    const shape = surrounds ? this.#shape(inner) : undefined;
    switch (kind) {
      case Kind.Pointer:
      case Kind.Reference:
        if (shape !== undefined) this.write(shape === "array" ? " (" : "(");
        this.output.ascii(kind === Kind.Pointer ? "*" : this.#isRvalue(node) ? "&&" : "&");
        break;
      case Kind.Qualified:
        this.output.ascii(QUALIFIER_TEXTS[nodes.detail(node)]);
        break;
      case Kind.MemberPointer:
        this.write(shape === undefined ? " " : "(", nodes.first(node), "::*");
        break;
      case Kind.Signature:
        this.write(" ");
    }
    return surrounds || kind === Kind.Array || kind === Kind.Signature || kind === Kind.Trailing;
  }

  protected right(type: Node): void {
    const { nodes } = this;
    const node = this.resolved(type);
    const inner = this.#inner(node);
    const second = nodes.second(node);
    if (inner === NONE) return;
    const kind = nodes.kind(node);
    if (kind === Kind.Array) this.write(this.output.endsWith("]") ? "[" : " [", second, "]");
    else if (kind === Kind.Signature) this.write("(", second, ")");
    else if (kind !== Kind.Qualified && kind !== Kind.Trailing && this.#shape(inner) !== undefined) this.write(")");
    this.right(inner);
    if (kind === Kind.Signature) this.write(QUALIFIER_TEXTS[nodes.detail(node)]);
    else if (kind === Kind.Trailing) this.node(second);
  }

  /** Outside an expansion, a pack stands for its first item. */
  protected resolved(node: Node): Node {
    while (this.nodes.kind(node) === Kind.Pack) node = this.nodes.items(this.nodes.first(node))[0] ?? NONE;
    return node;
  }

  /** The type that a type is derived from, or `NONE` if it is not derived. */
  #inner(type: Node): Node {
    const { nodes } = this;
    switch (nodes.kind(type)) {
      case Kind.Reference: {
        // A template parameter can make a reference to a reference, which is one reference.
        const target = this.resolved(nodes.first(type));
        return nodes.kind(target) === Kind.Reference ? this.#inner(target) : nodes.first(type);
      }
      case Kind.Pointer:
      case Kind.Qualified:
      case Kind.Array:
      case Kind.Signature:
      case Kind.Trailing:
        return nodes.first(type);
      case Kind.MemberPointer:
        return nodes.second(type);
      default:
        return NONE;
    }
  }

  #isRvalue(type: Node): boolean {
    const { nodes } = this;
    return nodes.kind(type) !== Kind.Reference ||
      (nodes.detail(type) === 1 && this.#isRvalue(this.resolved(nodes.first(type))));
  }

  /** Arrays and functions bind more tightly than `*` and `&`. */
  #shape(type: Node): "array" | "function" | undefined {
    const node = this.resolved(type);
    const kind = this.nodes.kind(node);
    if (kind === Kind.Qualified || kind === Kind.Trailing) return this.#shape(this.nodes.first(node));
    return kind === Kind.Array ? "array" : kind === Kind.Signature ? "function" : undefined;
  }
}

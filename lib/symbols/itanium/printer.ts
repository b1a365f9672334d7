import { MAX_DEMANGLED_LENGTH } from "../limits.ts";
import { ExpressionPrinter, fill, type NodePrinter } from "./expression_printer.ts";
import { FORMS, Precedence } from "./forms.ts";
import { literalText } from "./literals.ts";
import { Kind, MALFORMED, type Node, type NodeStore, NONE } from "./nodes.ts";
import { expandPattern } from "./packs.ts";
import { ABBREVIATIONS, BUILTINS, DECLARATIONS, IS_PACK, PHRASES } from "./vocabulary.ts";

/** What a printer shows. */
export interface Detail {
  parameters: boolean;
  templateArguments: boolean;
}

/** A type's text on either side of the place where a declaration has its name: `void (*` and `)(int)`. */
interface Declarator {
  left: string;
  right: string;
}

/** By the bits of `CONST`, `VOLATILE`, `RESTRICT`, `LVALUE_THIS` and `RVALUE_THIS`. */
const QUALIFIER_TEXTS = Array.from(
  { length: 32 },
  (_, bits) => [" const", " volatile", " restrict", " &", " &&"].filter((_, bit) => bits >> bit & 1).join(""),
);

/** Expanding packs within packs makes nodes without making text, so it has a limit of its own. */
const MAX_EXPANDED_NODES = 1 << 18;

/**
 * Gives the text of nodes as llvm-cxxfilt writes it. A node's text does not depend on where it stands, so it is made
 * once. Throws `MALFORMED` for a text that is too long.
 */
export class Printer implements NodePrinter {
  readonly nodes: NodeStore;
  readonly #detail: Detail;
  readonly #expressions: ExpressionPrinter;
  readonly #texts: (string | undefined)[] = [""];
  #nodeLimit = 0;

  constructor(nodes: NodeStore, detail: Detail) {
    this.nodes = nodes;
    this.#detail = detail;
    this.#expressions = new ExpressionPrinter(this);
  }

  /** The text of a tree. */
  print(root: Node): string {
    this.#nodeLimit = this.nodes.size + MAX_EXPANDED_NODES;
    return this.text(root);
  }

  text(node: Node): string {
    const texts = this.#texts;
    while (texts.length <= node) texts.push(undefined);
    return texts[node] ??= bounded(this.#compose(node));
  }

  expansion(pattern: Node): string {
    const items = expandPattern(this.nodes, pattern, this.#nodeLimit);
    return items ? this.#joined(items, false) : `${this.text(pattern)}...`;
  }

  #compose(node: Node): string {
    const { nodes } = this, first = nodes.first(node), second = nodes.second(node), detail = nodes.detail(node);
    switch (nodes.kind(node)) {
      case Kind.Function:
        return this.#detail.parameters ? this.#function(first, second) : this.text(first);
      case Kind.Nested:
      case Kind.Local:
        return this.text(first) + "::" + this.text(second);
      case Kind.List:
        return this.#joined(nodes.items(node), false);
      case Kind.Template:
        if (!this.#detail.templateArguments) return this.text(first);
        return this.text(first) + "<" + this.#joined(nodes.items(detail ? nodes.first(second) : second), true) + ">";
      case Kind.Identifier:
        return nodes.text(node);
      case Kind.Pointer:
      case Kind.Reference:
      case Kind.Qualified:
      case Kind.MemberPointer:
      case Kind.Array:
      case Kind.Signature:
      case Kind.Trailing: {
        const { left, right } = this.#declarator(node);
        return left + right;
      }
      case Kind.Constructor:
        return this.#className(first);
      case Kind.Destructor:
        return "~" + this.#className(first);
      case Kind.Phrase:
        return fill(PHRASES[detail], (index) => this.text(index === 0 ? first : second));
      case Kind.Arguments:
        return this.#joined(nodes.items(first), true);
      case Kind.Expansion:
        return this.expansion(first);
      case Kind.Pack:
        return this.text(this.#resolved(node));
      case Kind.Expression:
        return this.#expressions.text(node, false);
      case Kind.Literal:
        return this.#literal(first, second);
      case Kind.Builtin:
        return BUILTINS[detail].text;
      case Kind.Abbreviation: {
        const { short, template, arguments: list } = ABBREVIATIONS[detail >> 1];
        return `std::${detail & 1 ? template + (this.#detail.templateArguments ? list : "") : short}`;
      }
      case Kind.Operator:
        return `operator${/^[a-z]/.test(FORMS[detail].symbol) ? " " : ""}${FORMS[detail].symbol}`;
      case Kind.Conversion:
        return `operator${detail ? '""' : ""} ${this.text(first)}`;
      case Kind.AbiTag:
        return `${this.text(first)}[abi:${this.text(second)}]`;
      case Kind.Unnamed:
        return `'unnamed${this.text(first)}'`;
      case Kind.Closure:
        return `'lambda${this.text(second)}'${this.#detail.parameters ? this.#lambdaSignature(first) : ""}`;
      case Kind.Suffixed:
        return `${this.text(first)} (${this.text(second)})`;
      case Kind.Module:
        return this.text(first) + (detail ? ":" : first === NONE ? "" : ".") + this.text(second);
      case Kind.InModule:
        return `${this.text(first)}@${this.text(second)}`;
      case Kind.Declaration:
        return this.#declaration(detail, first, second);
      case Kind.Declared:
        return this.#expressions.operand(first, Precedence.Comma, true);
    }
  }

  /** An empty pack leaves no comma behind. */
  #joined(items: readonly Node[], inArguments: boolean): string {
    let text = "";
    for (const item of items) {
      const part = this.#expressions.operand(item, Precedence.Assignment, inArguments);
      if (part !== "") text = text === "" ? part : bounded(text + ", " + part);
    }
    return text;
  }

  #function(name: Node, signature: Node): string {
    const { nodes } = this;
    let trailing = "";
    for (; nodes.kind(signature) === Kind.Trailing; signature = nodes.first(signature)) {
      trailing = this.text(nodes.second(signature)) + trailing;
    }
    const call = this.text(name) + "(" + this.text(nodes.second(signature)) + ")";
    trailing = QUALIFIER_TEXTS[nodes.detail(signature)] + trailing;
    if (nodes.first(signature) === NONE) return call + trailing;
    const { left, right } = this.#declarator(nodes.first(signature));
    return left + (right === "" ? " " : "") + call + right + trailing;
  }

  #declarator(type: Node): Declarator {
    const { nodes } = this, node = this.#resolved(type), first = nodes.first(node), second = nodes.second(node);
    switch (nodes.kind(node)) {
      case Kind.Pointer:
        return this.#indirect(first, "*");
      case Kind.Reference: {
        // A reference to a reference, which a template parameter can make, is an lvalue one unless both are rvalue.
        let target = node, isRvalue = true;
        for (; nodes.kind(target) === Kind.Reference; target = this.#resolved(nodes.first(target))) {
          isRvalue &&= nodes.detail(target) === 1;
        }
        return this.#indirect(target, isRvalue ? "&&" : "&");
      }
      case Kind.Qualified: {
        const { left, right } = this.#declarator(first);
        return { left: left + QUALIFIER_TEXTS[nodes.detail(node)], right };
      }
      case Kind.MemberPointer: {
        const { left, right } = this.#declarator(second), mark = `${this.text(first)}::*`;
        if (this.#shape(second) === undefined) return { left: bounded(`${left} ${mark}`), right };
        return { left: bounded(`${left}(${mark}`), right: `)${right}` };
      }
      case Kind.Array: {
        const { left, right } = this.#declarator(first),
          inner = this.#shape(first) === "array" ? right.slice(1) : right;
        return { left, right: bounded(` [${this.text(second)}]${inner}`) };
      }
      case Kind.Signature: {
        const { left, right } = this.#declarator(first), qualifiers = QUALIFIER_TEXTS[nodes.detail(node)];
        return { left: `${left} `, right: bounded(`(${this.text(second)})${right}${qualifiers}`) };
      }
      case Kind.Trailing: {
        const { left, right } = this.#declarator(first);
        return { left, right: bounded(right + this.text(second)) };
      }
      default:
        return { left: this.text(node), right: "" };
    }
  }

  #indirect(target: Node, mark: string): Declarator {
    const { left, right } = this.#declarator(target), shape = right === "" ? undefined : this.#shape(target);
    if (shape === undefined) return { left: left + mark, right };
    return { left: `${left}${shape === "array" ? " " : ""}(${mark}`, right: `)${right}` };
  }

  /** Arrays and functions bind more tightly than `*` and `&`. */
  #shape(type: Node): "array" | "function" | undefined {
    const node = this.#resolved(type), kind = this.nodes.kind(node);
    if (kind === Kind.Qualified || kind === Kind.Trailing) return this.#shape(this.nodes.first(node));
    return kind === Kind.Array ? "array" : kind === Kind.Signature ? "function" : undefined;
  }

  /** Outside an expansion, a pack stands for its first item. */
  #resolved(node: Node): Node {
    while (this.nodes.kind(node) === Kind.Pack) node = this.nodes.items(this.nodes.first(node))[0] ?? NONE;
    return node;
  }

  /** What a class calls its constructors. */
  #className(scope: Node): string {
    const { nodes } = this;
    switch (nodes.kind(scope)) {
      case Kind.Nested:
        return this.#className(nodes.second(scope));
      case Kind.Template:
      case Kind.AbiTag:
      case Kind.InModule:
        return this.#className(nodes.first(scope));
      case Kind.Abbreviation:
        return ABBREVIATIONS[nodes.detail(scope) >> 1].template;
      default:
        return nodes.kind(scope) === Kind.Identifier ? nodes.text(scope) : "";
    }
  }

  #literal(type: Node, value: Node): string {
    const { nodes } = this, kind = nodes.kind(type);
    if (value === NONE) return `[]${kind === Kind.Closure ? this.#lambdaSignature(nodes.first(type)) : ""}{...}`;
    return literalText(
      this.text(type),
      kind === Kind.Builtin ? BUILTINS[nodes.detail(type)] : undefined,
      nodes.text(value),
    );
  }

  #lambdaSignature(signature: Node): string {
    const { nodes } = this, first = nodes.first(signature), second = this.text(nodes.second(signature));
    if (nodes.kind(signature) === Kind.Trailing) return this.#lambdaSignature(first) + second;
    const [declarations, constraint] = this.#constrainedList(first);
    return `${declarations && `<${declarations}>`}${constraint && `${constraint} `}(${second})`;
  }

  #constrainedList(node: Node): [list: string, constraint: string] {
    if (this.nodes.kind(node) !== Kind.Trailing) return [this.text(node), ""];
    return [this.text(this.nodes.first(node)), this.text(this.nodes.second(node))];
  }

  #declaration(detail: number, name: Node, before: Node): string {
    const declared = (detail & IS_PACK ? "..." : "") + this.text(name);
    switch (DECLARATIONS[detail & ~IS_PACK].code) {
      case "y":
        return `typename ${declared}`;
      case "t": {
        const [declarations, constraint] = this.#constrainedList(before);
        return `template<${declarations}> typename ${declared}${constraint}`;
      }
      default: {
        const { left, right } = this.#declarator(before);
        return left + (right === "" ? " " : "") + declared + right;
      }
    }
  }
}

function bounded(text: string): string {
  if (text.length > MAX_DEMANGLED_LENGTH) throw MALFORMED;
  return text;
}

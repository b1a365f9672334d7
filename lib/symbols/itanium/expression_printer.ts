import { type Form, FORMS, Precedence } from "./forms.ts";
import { Kind, type Node, type NodeStore, NONE } from "./nodes.ts";

/** What printing an expression needs of the printer of everything else. */
export interface NodePrinter {
  readonly nodes: NodeStore;
  text(node: Node): string;
  /** The text of a pattern for each item of its packs. */
  expansion(pattern: Node): string;
}

/** Puts texts in the places `%1`, `%2` and so on of a pattern. */
export function fill(pattern: string, operand: (index: number) => string): string {
  let text = "", from = 0;
  for (let at; (at = pattern.indexOf("%", from)) >= 0; from = at + 2) {
    text += pattern.slice(from, at) + operand(Number(pattern[at + 1]) - 1);
  }
  return text + pattern.slice(from);
}

/** Prints expressions with no more parentheses than their precedence asks for. */
export class ExpressionPrinter {
  readonly #printer: NodePrinter;
  readonly #nodes: NodeStore;
  /** Among template arguments a bare `>` would end the list, so the same expression has a second text there. */
  readonly #argumentTexts = new Map<Node, string>();

  constructor(printer: NodePrinter) {
    this.#printer = printer;
    this.#nodes = printer.nodes;
  }

  /** Any node, in parentheses if it is an expression that binds more loosely than `loosest`. */
  operand(node: Node, loosest: Precedence, inArguments: boolean): string {
    if (this.#nodes.kind(node) !== Kind.Expression) return this.#printer.text(node);
    if (FORMS[this.#nodes.detail(node)].precedence > loosest) return `(${this.#printer.text(node)})`;
    if (!inArguments) return this.#printer.text(node);
    // The plain text is no longer than this one, and making it first applies the limit on size.
    this.#printer.text(node);
    return this.#argumentTexts.getOrInsertComputed(node, () => this.text(node, true));
  }

  text(node: Node, inArguments: boolean): string {
    const nodes = this.#nodes, form = FORMS[nodes.detail(node)], { symbol, precedence } = form;
    const operands = nodes.items(nodes.first(node));
    const whole = (index: number) => this.#printer.text(operands[index] ?? NONE);
    const within = (index: number, loosest: Precedence) => this.operand(operands[index], loosest, inArguments);
    switch (form.layout) {
      case "binary": {
        if (inArguments && (symbol === ">" || symbol === ">>")) return `(${this.#printer.text(node)})`;
        const assigns = precedence === Precedence.Assignment;
        const left = within(0, assigns ? Precedence.And : precedence), right = within(1, precedence - Number(!assigns));
        return `${left}${symbol === "," ? "" : " "}${symbol} ${right}`;
      }
      case "prefix":
        return symbol + within(0, precedence - 1);
      case "postfix":
        return within(0, precedence) + symbol;
      case "member":
        return within(0, precedence) + symbol + within(1, precedence - 1);
      case "subscript":
        return `${within(0, precedence - 1)}[${whole(1)}]`;
      case "conditional":
        return `${within(0, precedence - 1)} ? ${within(1, Precedence.Comma)} : ${within(2, Precedence.Assignment)}`;
      case "call":
        return `${within(0, Precedence.Comma)}(${whole(1)})`;
      case "new":
        return `${symbol}${whole(0) && `(${whole(0)})`} ${whole(1)}${whole(2) && `(${whole(2)})`}`;
      case "delete":
        return `${symbol} ${whole(0)}`;
      case "fold":
        return this.#fold(form, operands);
      case "designator": {
        const value = operands.at(-1)!;
        const continues = nodes.kind(value) === Kind.Expression && FORMS[nodes.detail(value)].layout === "designator";
        return fill(symbol, whole) + (continues ? "" : " = ") + this.#printer.text(value);
      }
      case "pattern":
        if (form.code !== "rq" && form.code !== "rQ") return fill(symbol, whole);
        return fill(symbol, (index) => index > 0 ? whole(index) : this.#concatenated(operands[0]));
    }
  }

  #concatenated(list: Node): string {
    return this.#nodes.items(list).reduce((text, item) => text + this.#printer.text(item), "");
  }

  #fold({ code }: Form, [operator, first, second]: Node[]): string {
    const symbol = ` ${FORMS[this.#nodes.detail(operator)].symbol} `;
    const pack = `(${this.#printer.expansion(code === "fL" ? second : first)})`;
    const start = (node: Node) => this.operand(node, Precedence.Cast, false);
    if (code === "fl") return `(...${symbol}${pack})`;
    if (code === "fr") return `(${pack}${symbol}...)`;
    return code === "fL"
      ? `(${start(first)}${symbol}...${symbol}${pack})`
      : `(${pack}${symbol}...${symbol}${start(second)})`;
  }
}

import { type Form, FORMS, Precedence } from "./forms.ts";
import { Kind, type Node, NONE } from "./nodes.ts";
import { Writer } from "./writer.ts";

/**
 * Lists, and expressions with no more parentheses than their precedence asks for. `inArguments` is true among template
 * arguments, where a bare `>` would end the list.
 */
export abstract class ExpressionPrinter extends Writer {
  /** The items of the lists that are being written, last first, since a list is linked from its end. */
  readonly #pending: Node[] = [];

  protected list(list: Node, inArguments: boolean): void {
    const { nodes, output } = this, pending = this.#pending, base = pending.length, start = output.length;
    for (; list !== NONE; list = nodes.first(list)) pending.push(nodes.second(list));
    while (pending.length > base) {
      const end = output.length;
      if (end > start) output.ascii(", ");
      const itemStart = output.length;
      this.operand(pending.pop()!, Precedence.Assignment, inArguments);
      // An empty pack leaves no comma behind.
      if (output.length === itemStart) output.length = end;
    }
  }

  protected expansion(pattern: Node): void {
    const items = this.expanded(pattern);
    if (items) this.list(this.nodes.list(items), false);
    else this.write(pattern, "...");
  }

  /** Any node, in parentheses if it is an expression that binds more loosely than `loosest`. */
  protected operand(node: Node, loosest: Precedence, inArguments: boolean): void {
    if (this.nodes.kind(node) !== Kind.Expression) return this.node(node);
    const { precedence, layout, symbol } = FORMS[this.nodes.detail(node)];
    const endsArguments = inArguments && layout === "binary" && (symbol === ">" || symbol === ">>");
    if (precedence > loosest || endsArguments) return this.write("(", node, ")");
    this.expression(node, inArguments);
    this.checkLength();
  }

  protected expression(node: Node, inArguments: boolean): void {
    const { nodes } = this, form = FORMS[nodes.detail(node)], { symbol, precedence } = form;
    const operands = nodes.items(nodes.first(node));
    const put = (index: number, loosest: Precedence, then = "") => {
      this.operand(operands[index], loosest, inArguments);
      this.write(then);
    };
    switch (form.layout) {
      case "binary": {
        const assigns = precedence === Precedence.Assignment;
        put(0, assigns ? Precedence.And : precedence, symbol === "," ? ", " : ` ${symbol} `);
        return put(1, assigns ? precedence : precedence - 1);
      }
      case "prefix":
        this.write(symbol);
        return put(0, precedence - 1);
      case "postfix":
        return put(0, precedence, symbol);
      case "member":
        put(0, precedence, symbol);
        return put(1, precedence - 1);
      case "subscript":
        put(0, precedence - 1, "[");
        return this.write(operands[1], "]");
      case "conditional":
        put(0, precedence - 1, " ? ");
        put(1, Precedence.Comma, " : ");
        return put(2, Precedence.Assignment);
      case "call":
        put(0, Precedence.Comma, "(");
        return this.write(operands[1], ")");
      case "new":
        return this.fill(`${symbol}${operands[0] ? "(%1)" : ""} %2${operands[2] ? "(%3)" : ""}`, operands);
      case "delete":
        return this.write(symbol, " ", operands[0]);
      case "fold":
        return this.#fold(form, operands);
      case "designator": {
        const value = operands.at(-1)!;
        const continues = nodes.kind(value) === Kind.Expression && FORMS[nodes.detail(value)].layout === "designator";
        this.fill(symbol, operands);
        return this.write(continues ? "" : " = ", value);
      }
      case "requires":
        this.fill(symbol, operands);
        for (const requirement of nodes.items(operands[1])) this.node(requirement);
        return this.write(" }");
      case "pattern":
        return this.fill(symbol, operands);
    }
  }

  #fold({ code }: Form, [operator, first, second]: Node[]): void {
    const symbol = ` ${FORMS[this.nodes.detail(operator)].symbol} `;
    const pack = this.nodes.make(Kind.Expansion, code === "fL" ? second : first);
    if (code === "fl") return this.write("(...", symbol, "(", pack, "))");
    if (code === "fr") return this.write("((", pack, ")", symbol, "...)");
    if (code === "fL") this.write("(");
    else this.write("((", pack, ")", symbol, "...", symbol);
    this.operand(code === "fL" ? first : second, Precedence.Cast, false);
    if (code === "fL") this.write(symbol, "...", symbol, "(", pack, ")");
    this.write(")");
  }
}

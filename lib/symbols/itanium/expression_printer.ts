import { type ExpressionForm, FORMS, Precedence } from "./forms.ts";
import { Kind, type Node, NONE } from "./nodes.ts";
import { Writer } from "./writer.ts";

/** Lists, and expressions with no more parentheses than their precedence asks for. */
export abstract class ExpressionPrinter extends Writer {
  /** The items of the lists that are being written, last first, since a list is linked from its end. */
  readonly #pending: Node[] = [];

  protected list(list: Node): void {
    const { nodes, output } = this;
    const pending = this.#pending;
    const base = pending.length;
    const start = output.length;
    for (; list !== NONE; list = nodes.first(list)) pending.push(nodes.second(list));
    while (pending.length > base) {
      const end = output.length;
      if (end > start) output.ascii(", ");
      const itemStart = output.length;
      this.operand(pending.pop()!, Precedence.Assignment);
      // An empty pack leaves no comma behind.
      if (output.length === itemStart) output.length = end;
    }
  }

  protected templateArguments(list: Node): void {
    const outer = this.brackets;
    this.brackets = 0;
    this.output.ascii("<");
    this.list(list);
    this.output.ascii(">");
    this.brackets = outer;
  }

  protected expansion(pattern: Node): void {
    const items = this.expanded(pattern);
    if (items) this.list(this.nodes.list(items));
    else this.write(pattern, "...");
  }

  /** Any node, in parentheses if it is an expression that binds more loosely than `loosest`. */
  protected operand(node: Node, loosest: Precedence): void {
    if (this.nodes.kind(node) === Kind.Expression && FORMS[this.nodes.detail(node)].precedence > loosest) {
      this.write("(", node, ")");
    } else this.node(node);
  }

  protected expression(node: Node): void {
    const { nodes } = this;
    const form = FORMS[nodes.detail(node)];
    const { symbol, precedence } = form;
    const operands = nodes.items(nodes.first(node));
    const put = (index: number, loosest: Precedence, then = "") => {
      this.operand(operands[index], loosest);
      this.write(then);
    };
    switch (form.layout) {
      case "binary": {
        // A bare `>` could end a list of template arguments. llvm-cxxfilt 22 also guards it outside any.
        const isGreater = symbol === ">" || symbol === ">>";
        const isGuarded = isGreater && this.brackets <= 0;
        if (isGreater) this.placedTexts++;
        if (isGuarded) this.write("(");
        const assigns = precedence === Precedence.Assignment;
        put(0, assigns ? Precedence.And : precedence, symbol === "," ? ", " : ` ${symbol} `);
        return put(1, assigns ? precedence : precedence - 1, isGuarded ? ")" : "");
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
        this.brackets++;
        this.write(operands[1], "]");
        this.brackets--;
        return;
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

  #fold({ code }: ExpressionForm, [operator, first, second]: Node[]): void {
    const symbol = ` ${FORMS[this.nodes.detail(operator)].symbol} `;
    const pack = this.nodes.make(Kind.Expansion, code === "fL" ? second : first);
    if (code === "fl") return this.write("(...", symbol, "(", pack, "))");
    if (code === "fr") return this.write("((", pack, ")", symbol, "...)");
    if (code === "fL") this.write("(");
    else this.write("((", pack, ")", symbol, "...", symbol);
    this.operand(code === "fL" ? first : second, Precedence.Cast);
    if (code === "fL") this.write(symbol, "...", symbol, "(", pack, ")");
    this.write(")");
  }
}

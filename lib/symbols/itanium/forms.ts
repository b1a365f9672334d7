/** The operators and other forms of expression in the Itanium C++ ABI's manglings. */

/** From the tightest binding to the loosest. */
export enum Precedence {
  Primary,
  Postfix,
  Unary,
  Cast,
  MemberPointer,
  Multiplicative,
  Additive,
  Shift,
  Spaceship,
  Relational,
  Equality,
  BitAnd,
  BitXor,
  BitOr,
  And,
  Or,
  Conditional,
  Assignment,
  Comma,
}

export type ExpressionLayout =
  | "binary"
  | "prefix"
  | "postfix"
  | "member"
  | "subscript"
  | "conditional"
  | "call"
  | "new"
  | "delete"
  | "fold"
  | "designator"
  | "requires"
  /** `symbol` is a pattern, with `%1`, `%2` and so on for the operands. */
  | "pattern";

export interface ExpressionForm {
  /** The two letters that start it, or a longer word for a form that the parser tells apart by what follows. */
  code: string;
  symbol: string;
  layout: ExpressionLayout;
  precedence: Precedence;
  /**
   * A letter for each operand: `e` expression, `t` type, `n` source name, `o` binary operator, `l` expressions up to
   * an `E`, `a` template arguments up to an `E`, and `u` expressions up to a `_`.
   */
  operands: string;
}

/** `table` is codes and symbols in turn. */
function forms(
  layout: ExpressionLayout,
  precedence: Precedence,
  operands: string,
  ...table: string[]
): ExpressionForm[] {
  const codes = table.filter((_, i) => i % 2 === 0);
  return codes.map((code, i) => ({ code, symbol: table[2 * i + 1], layout, precedence, operands }));
}

const binary = (precedence: Precedence, ...table: string[]) => forms("binary", precedence, "ee", ...table);

export const FORMS: readonly ExpressionForm[] = [
  ...binary(Precedence.Multiplicative, "ml", "*", "dv", "/", "rm", "%"),
  ...binary(Precedence.Additive, "pl", "+", "mi", "-"),
  ...binary(Precedence.Shift, "ls", "<<", "rs", ">>"),
  ...binary(Precedence.Spaceship, "ss", "<=>"),
  ...binary(Precedence.Relational, "lt", "<", "gt", ">", "le", "<=", "ge", ">="),
  ...binary(Precedence.Equality, "eq", "==", "ne", "!="),
  ...binary(Precedence.BitAnd, "an", "&"),
  ...binary(Precedence.BitXor, "eo", "^"),
  ...binary(Precedence.BitOr, "or", "|"),
  ...binary(Precedence.And, "aa", "&&"),
  ...binary(Precedence.Or, "oo", "||"),
  ...binary(Precedence.Assignment, "aS", "=", "pL", "+=", "mI", "-=", "mL", "*=", "dV", "/=", "rM", "%="),
  ...binary(Precedence.Assignment, "aN", "&=", "oR", "|=", "eO", "^=", "lS", "<<=", "rS", ">>="),
  ...binary(Precedence.Comma, "cm", ","),
  ...forms("prefix", Precedence.Unary, "e", "ps", "+", "ng", "-", "ad", "&", "de", "*", "co", "~", "nt", "!"),
  ...forms("prefix", Precedence.Unary, "e", "aw", "co_await"),
  ...forms("prefix", Precedence.Postfix, "e", "pp_", "++", "mm_", "--"),
  ...forms("postfix", Precedence.Postfix, "e", "pp", "++", "mm", "--"),
  ...forms("member", Precedence.Postfix, "ee", "dt", ".", "pt", "->"),
  ...forms("member", Precedence.MemberPointer, "ee", "ds", ".*", "pm", "->*"),
  ...forms("subscript", Precedence.Postfix, "ee", "ix", "[]"),
  ...forms("conditional", Precedence.Conditional, "eee", "qu", "?"),
  ...forms("call", Precedence.Postfix, "el", "cl", "()"),
  ...forms("new", Precedence.Unary, "ut", "nw", "new", "na", "new[]"),
  ...forms("delete", Precedence.Unary, "e", "dl", "delete", "da", "delete[]"),
  ...forms("fold", Precedence.Primary, "oe", "fl", "", "fr", ""),
  ...forms("fold", Precedence.Primary, "oee", "fL", "", "fR", ""),
  ...forms("designator", Precedence.Primary, "ne", "di", ".%1"),
  ...forms("designator", Precedence.Primary, "ee", "dx", "[%1]"),
  ...forms("designator", Precedence.Primary, "eee", "dX", "[%1 ... %2]"),
  ...forms("pattern", Precedence.Postfix, "el", "cp", "(%1)(%2)"),
  ...forms("pattern", Precedence.Postfix, "te", "sc", "static_cast<%1>(%2)", "dc", "dynamic_cast<%1>(%2)"),
  ...forms("pattern", Precedence.Postfix, "te", "cc", "const_cast<%1>(%2)", "rc", "reinterpret_cast<%1>(%2)"),
  ...forms("pattern", Precedence.Postfix, "t", "ti", "typeid (%1)"),
  ...forms("pattern", Precedence.Postfix, "e", "te", "typeid (%1)"),
  ...forms("pattern", Precedence.Postfix, "na", "vendor", "%1(%2)"),
  ...forms("pattern", Precedence.Unary, "t", "st", "sizeof (%1)", "at", "alignof (%1)"),
  ...forms("pattern", Precedence.Unary, "e", "sz", "sizeof (%1)", "az", "alignof (%1)", "nx", "noexcept (%1)"),
  ...forms("pattern", Precedence.Unary, "te", "mc", "(%1)(%2)"),
  ...forms("pattern", Precedence.Cast, "t", "cv", "(%1)(%2)"),
  ...forms("pattern", Precedence.Primary, "te", "so", "%2.<%1 at offset %3>"),
  ...forms("pattern", Precedence.Primary, "tl", "tl", "%1{%2}"),
  ...forms("pattern", Precedence.Primary, "l", "il", "{%1}"),
  ...forms("pattern", Precedence.Primary, "e", "tw", "throw %1", "sZ", "sizeof... (%1)"),
  ...forms("pattern", Precedence.Primary, "a", "sP", "sizeof... (%1)"),
  ...forms("pattern", Precedence.Primary, "", "tr", "throw", "packSize", "sizeof...(%1)"),
  ...forms("requires", Precedence.Primary, "", "rq", "requires {", "rQ", "requires (%1) {"),
];

export const FORM_INDEX: ReadonlyMap<string, number> = new Map(FORMS.map(({ code }, index) => [code, index]));

/** Whether a function can be named after this form, as `operator+` is. */
export function isOverloadable({ layout, symbol }: ExpressionForm): boolean {
  return !["pattern", "fold", "designator", "requires"].includes(layout) && !symbol.startsWith(".");
}

/** The name of the function that overloads it. */
export function operatorText({ symbol }: ExpressionForm): string {
  return `operator${/^[a-z]/.test(symbol) ? " " : ""}${symbol}`;
}

import { Kind, type Node, type NodeStore, NONE } from "../../symbols/itanium/nodes.ts";

/** The name that a symbol declares, with its scope and template arguments. */
function declaredName(nodes: NodeStore, symbol: Node): Node {
  const kind = nodes.kind(symbol);
  const wraps = kind === Kind.Suffixed || kind === Kind.Phrase || kind === Kind.Function;
  return wraps ? declaredName(nodes, nodes.first(symbol)) : symbol;
}

/** The last part of the name that a symbol or type declares: `c` in `a::b::c<int>(long)`. */
export function lastName(nodes: NodeStore, symbol: Node): Node {
  const name = declaredName(nodes, symbol);
  const kind = nodes.kind(name);
  if (kind === Kind.Template || kind === Kind.AbiTag) return lastName(nodes, nodes.first(name));
  return kind === Kind.Nested || kind === Kind.Local ? lastName(nodes, nodes.second(name)) : name;
}

/** Whether the symbol is an instance of a template that owes itself to `part`, as `vector<part>::clear()` does. */
export function isInstanceFor(nodes: NodeStore, symbol: Node, part: Node): boolean {
  const inPart = nodes.subtrees(part);
  return templatesIn(nodes, symbol).some((template) =>
    inPart.includes(template) || nodes.subtrees(nodes.second(template)).includes(part)
  );
}

/** Whether the names of two symbols, and their scopes, have the same template arguments. */
export function haveSameArguments(nodes: NodeStore, a: Node, b: Node): boolean {
  const [first, second] = [a, b].map((symbol) => new Set(templatesIn(nodes, symbol).map((node) => nodes.second(node))));
  return first.symmetricDifference(second).size === 0;
}

function templatesIn(nodes: NodeStore, symbol: Node): Node[] {
  return nodes.subtrees(declaredName(nodes, symbol)).filter((node) => nodes.kind(node) === Kind.Template);
}

export function isStandardLibrary(nodes: NodeStore, symbol: Node): boolean {
  let outermost = symbol;
  while (nodes.first(outermost) !== NONE) outermost = nodes.first(outermost);
  return nodes.kind(outermost) !== Kind.Identifier || /^(std$|__)/.test(nodes.text(outermost));
}

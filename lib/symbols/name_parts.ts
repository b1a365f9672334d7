import { parseRust } from "./demangle.ts";
import { Kind, type Node, NONE } from "./itanium/nodes.ts";
import { expandPattern } from "./itanium/packs.ts";
import { isItanium } from "./itanium/parser.ts";
import { ABBREVIATIONS, PHRASES } from "./itanium/vocabulary.ts";
import { FULL, SymbolWorkspace } from "./workspace.ts";

/** A symbol's name, taken apart. */
export interface NameParts {
  /** `"c"` is any name that is not mangled, or does not parse. */
  language: "c++" | "rust" | "c";
  /** The namespaces, classes and functions around it, outermost first, without template arguments or parameters. */
  scope: string[];
  /** The name itself, likewise bare: `push_back`, `~Parser`, `operator()`. */
  name: string;
  /** The template arguments of the name itself, not those of its class. */
  templateArguments: string[];
  /** The types of the parameters, or `null` where the symbol does not give them: for data, C and Rust. */
  parameters: string[] | null;
  /** What the symbol is, if it only belongs to the name: `"vtable for"`, `"non-virtual thunk to"`. Else empty. */
  role: string;
  /** What a compiler appended, such as `.cold` or `.llvm.123`. Else empty. */
  suffix: string;
}

/**
 * Takes a C++, Rust or C symbol apart, so that functions can be grouped by namespace or class.
 *
 * @example
 * ```ts
 * import { nameParts } from "@hotlens/hotlens";
 *
 * const { scope, name, parameters } = nameParts("_ZNSt6vectorIiSaIiEE9push_backERKi");
 * console.log(scope, name, parameters); // [ "std", "vector" ] push_back [ "int const&" ]
 * ```
 */
export function nameParts(symbol: string): NameParts {
  const [, name = symbol, suffix = ""] = /^([^.]+)(\..*)$/s.exec(symbol) ?? [];
  const plain: NameParts = {
    language: "c",
    scope: [],
    name,
    templateArguments: [],
    parameters: null,
    role: "",
    suffix,
  };
  const rust = parseRust(symbol, false);
  if (rust) {
    const templateArguments = parseRust(symbol, true)?.genericArguments ?? [];
    const { segments, suffix } = rust;
    return {
      ...plain,
      language: "rust",
      scope: segments.slice(0, -1),
      name: segments.at(-1)!,
      templateArguments,
      suffix,
    };
  }
  if (!isItanium(symbol)) return plain;
  return SymbolWorkspace.use((workspace) => {
    const root = workspace.parser.parseSymbol(symbol);
    return workspace.print(root, FULL) === undefined ? plain : itaniumParts(workspace, root);
  });
}

const BARE = { parameters: false, templateArguments: false };

function itaniumParts(workspace: SymbolWorkspace, node: Node): NameParts {
  const { nodes } = workspace;
  let suffix = "";
  let role = "";
  let parameters = null;
  if (nodes.kind(node) === Kind.Suffixed) {
    suffix = nodes.text(nodes.second(node));
    node = nodes.first(node);
  }
  const specialRole = nodes.kind(node) === Kind.Phrase && /^(.+) %[12]/.exec(PHRASES[nodes.detail(node)]);
  if (specialRole) {
    role = specialRole[1];
    node = nodes.first(node);
  }
  if (nodes.kind(node) === Kind.Function) {
    let signature = nodes.second(node);
    while (nodes.kind(signature) === Kind.Trailing) signature = nodes.first(signature);
    parameters = itemTexts(workspace, nodes.second(signature));
    node = nodes.first(node);
  }
  const scope = components(workspace, node);
  const name = scope.pop()!;
  while (nodes.kind(node) === Kind.Local) node = nodes.second(node);
  const list = nodes.kind(node) === Kind.Template ? nodes.second(node) : NONE;
  const templateArguments = itemTexts(workspace, list !== NONE && nodes.detail(node) ? nodes.first(list) : list);
  return { language: "c++", scope, name, templateArguments, parameters, role, suffix };
}

function components(workspace: SymbolWorkspace, node: Node): string[] {
  const { nodes } = workspace;
  switch (nodes.kind(node)) {
    case Kind.Nested:
    case Kind.Local:
      return [...components(workspace, nodes.first(node)), ...components(workspace, nodes.second(node))];
    case Kind.Function:
    case Kind.Template:
    case Kind.AbiTag:
      return components(workspace, nodes.first(node));
    case Kind.Abbreviation:
      return ["std", ABBREVIATIONS[nodes.detail(node) >> 1].template];
    default:
      return [workspace.print(node, BARE) ?? ""];
  }
}

/** The texts of a list's items, with each item of a pack as one of them. */
function itemTexts(workspace: SymbolWorkspace, list: Node): string[] {
  const { nodes } = workspace;
  return nodes.items(list).flatMap((item) => {
    if (nodes.kind(item) === Kind.Declared) item = nodes.first(item);
    if (nodes.kind(item) === Kind.Arguments) return itemTexts(workspace, nodes.first(item));
    const expanded = nodes.kind(item) === Kind.Expansion && expandPattern(nodes, nodes.first(item), Infinity);
    return (expanded || [item]).map((node) => workspace.print(node, FULL) ?? "");
  });
}

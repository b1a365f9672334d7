import { encodeText } from "../../io/text.ts";
import { Kind, type Node, type NodeStore, NONE } from "./nodes.ts";
import { ANONYMOUS } from "./scanner.ts";
import { ABBREVIATIONS, BUILTINS, CONST, RESTRICT, VOLATILE } from "./vocabulary.ts";

/** Substitutions are not used, and without them a tree can be far longer than the symbol that it came from. */
const MAX_FRAGMENT_LENGTH = 1000;
const UNWRITABLE = new Error("not a fragment that can be written");

/** An identifier as a mangling writes it. */
export function mangleIdentifier(identifier: string): string {
  return identifier === ANONYMOUS ? "12_GLOBAL__N_1" : encodeText(identifier).length + identifier;
}

/**
 * A mangling that parses to the node, for the names and plain types that people rename. Gives `undefined` for the
 * rest: lambdas, local names, function types, expressions.
 */
export function mangleFragment(nodes: NodeStore, root: Node): string | undefined {
  let text = "";
  const write = (part: string) => {
    if ((text += part).length > MAX_FRAGMENT_LENGTH) throw UNWRITABLE;
  };
  const isStd = (node: Node) => nodes.kind(node) === Kind.Identifier && nodes.text(node) === "std";
  const isNested = (node: Node): boolean =>
    nodes.kind(node) === Kind.Template
      ? isNested(nodes.first(node))
      : nodes.kind(node) === Kind.Nested && !isStd(nodes.first(node));
  const list = (opening: string, items: Node) => {
    write(opening);
    nodes.items(items).forEach(type);
    write("E");
  };

  function path(node: Node): void {
    const kind = nodes.kind(node);
    const first = nodes.first(node);
    const second = nodes.second(node);
    if (kind === Kind.Identifier) return write(isStd(node) ? "St" : mangleIdentifier(nodes.text(node)));
    if (kind === Kind.Abbreviation) return write(`S${ABBREVIATIONS[nodes.detail(node) >> 1].code}`);
    if (kind !== Kind.Nested && kind !== Kind.Template && kind !== Kind.AbiTag) throw UNWRITABLE;
    path(first);
    if (kind === Kind.Template) return list("I", second);
    if (kind === Kind.AbiTag) write("B");
    path(second);
  }

  function type(node: Node): void {
    const first = nodes.first(node);
    const detail = nodes.detail(node);
    switch (nodes.kind(node)) {
      case Kind.Builtin:
        return write(BUILTINS[detail].code);
      case Kind.Pointer:
        write("P");
        return type(first);
      case Kind.Reference:
        write(detail ? "O" : "R");
        return type(first);
      case Kind.Qualified:
        write((detail & RESTRICT ? "r" : "") + (detail & VOLATILE ? "V" : "") + (detail & CONST ? "K" : ""));
        return type(first);
      case Kind.Arguments:
        return list("J", first);
      case Kind.Literal:
        if (nodes.second(node) === NONE) throw UNWRITABLE;
        write("L");
        type(first);
        return write(`${nodes.text(nodes.second(node))}E`);
      default:
        if (!isNested(node)) return path(node);
        write("N");
        path(node);
        write("E");
    }
  }

  try {
    type(root);
    return /\s/.test(text) ? undefined : text;
  } catch (error) {
    if (error !== UNWRITABLE) throw error;
    return undefined;
  }
}

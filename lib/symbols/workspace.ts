import { MALFORMED, type Node, NodeStore, NONE } from "./itanium/nodes.ts";
import { Parser } from "./itanium/parser.ts";
import { type Detail, Printer } from "./itanium/printer.ts";

export const FULL: Detail = { parameters: true, templateArguments: true };

/** Large enough for names to share most of their parts, and small enough to stay in the processor's cache. */
const MAX_NODES = 1 << 15;

/** The store that successive names are parsed and printed in. */
export class Workspace {
  static #current: Workspace | undefined;
  readonly nodes: NodeStore = new NodeStore();
  readonly parser: Parser = new Parser(this.nodes);
  readonly #printers: Printer[] = [];

  /** Call it once for each name: a full workspace is replaced, so that memory does not grow with their number. */
  static get(): Workspace {
    if (!Workspace.#current || Workspace.#current.nodes.size > MAX_NODES) Workspace.#current = new Workspace();
    return Workspace.#current;
  }

  /** The text of a tree, or `undefined` for `NONE` and for a text past the limits. */
  print(node: Node, detail: Detail): string | undefined {
    if (node === NONE) return undefined;
    const index = Number(detail.parameters) * 2 + Number(detail.templateArguments);
    try {
      return (this.#printers[index] ??= new Printer(this.nodes, detail)).print(node);
    } catch (error) {
      if (error !== MALFORMED) throw error;
      return undefined;
    }
  }
}

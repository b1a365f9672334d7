import { type Node, NodeStore } from "./itanium/nodes.ts";
import { Parser } from "./itanium/parser.ts";
import { type Detail, Printer } from "./itanium/printer.ts";
import { TextBuffer } from "./itanium/text_buffer.ts";
import { Transcriber } from "./itanium/transcriber.ts";

export const FULL: Detail = { parameters: true, templateArguments: true };

/** Large enough for names to share most of their parts, and small enough to stay in the processor's cache. */
const MAX_NODES = 1 << 14;
const MAX_TEXT_BYTES = 1 << 20;

/** The store that successive names are parsed and printed in. */
export class SymbolWorkspace {
  static #idle: SymbolWorkspace | undefined;
  readonly nodes: NodeStore = new NodeStore();
  readonly parser: Parser = new Parser(this.nodes);
  readonly output: TextBuffer;
  readonly transcriber: Transcriber;
  readonly #printers: Printer[] = [];

  private constructor(output: TextBuffer) {
    this.output = output;
    this.transcriber = new Transcriber(output);
    output.length = 0;
  }

  /**
   * Lends the workspace for one name. One that is full is replaced, so that memory does not grow with their number,
   * and so is one that never came back, which an interrupt may have left in any state.
   */
  static use<Result>(work: (workspace: SymbolWorkspace) => Result): Result {
    const idle = SymbolWorkspace.#idle;
    SymbolWorkspace.#idle = undefined;
    const hasRoom = idle && idle.nodes.size <= MAX_NODES && idle.output.length <= MAX_TEXT_BYTES;
    const workspace = hasRoom ? idle : new SymbolWorkspace(idle?.output ?? new TextBuffer());
    const result = work(workspace);
    SymbolWorkspace.#idle = workspace;
    return result;
  }

  /** Appends the text of a tree to `output` and gives where it starts, or -1 for `NONE` or a text past the limits. */
  write(node: Node, detail: Detail): number {
    const index = Number(detail.parameters) * 2 + Number(detail.templateArguments);
    return (this.#printers[index] ??= new Printer(this.nodes, this.output, detail)).print(node);
  }

  /** Like `write`, but gives a string or `undefined`. */
  print(node: Node, detail: Detail): string | undefined {
    const start = this.write(node, detail);
    return start < 0 ? undefined : this.output.decode(start);
  }
}

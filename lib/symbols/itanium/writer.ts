import { MALFORMED, type Node, type NodeStore, NONE } from "./nodes.ts";
import { expandPattern } from "./packs.ts";
import type { TextBuffer } from "./text_buffer.ts";

/** Substitutions let a short mangling stand for a text of any size. A name that would be longer stays mangled. */
const MAX_DEMANGLED_LENGTH = 1 << 20;
/** So far below zero that no number of brackets makes up for it. */
const OUTSIDE = -2 * MAX_DEMANGLED_LENGTH;
/** Expanding packs within packs makes nodes without making text, so it has a limit of its own. */
const MAX_EXPANDED_NODES = 1 << 18;

/**
 * Writes the text of nodes. But for a `>`, a node's text does not depend on where it stands, so it is composed once and
 * then copied. As with the parser, the recursive parts are a chain of classes on this one: `ExpressionPrinter`,
 * `TypePrinter` and `Printer`.
 */
export abstract class Writer {
  protected readonly output: TextBuffer;
  protected readonly nodes: NodeStore;
  /** For each node that has been written, where its text starts and one more than where it ends. */
  #spans = new Int32Array(4096);
  /** How many brackets are open since the innermost list of template arguments began, or negative outside any. */
  protected brackets = OUTSIDE;
  /** Counts the texts that depended on `brackets`. A node that holds one cannot be copied. */
  protected placedTexts = 0;
  #lengthLimit = 0;
  #nodeLimit = 0;

  constructor(nodes: NodeStore, output: TextBuffer) {
    this.output = output;
    this.nodes = nodes;
  }

  protected abstract compose(node: Node): void;

  /** Gives where the text starts in the output, or -1. */
  print(root: Node): number {
    const start = this.output.length;
    this.brackets = OUTSIDE;
    this.#lengthLimit = start + MAX_DEMANGLED_LENGTH;
    this.#nodeLimit = this.nodes.size + MAX_EXPANDED_NODES;
    try {
      this.node(root);
      return root === NONE ? -1 : start;
    } catch (error) {
      if (error !== MALFORMED) throw error;
      return -1;
    }
  }

  protected node(node: Node): void {
    if (node === NONE) return;
    const { output } = this;
    const at = node * 2;
    const start = output.length;
    if (at >= this.#spans.length) this.#grow(at);
    if (this.#spans[at + 1] > 0) output.copy(output, this.#spans[at], this.#spans[at + 1] - 1);
    else {
      const { placedTexts } = this;
      this.compose(node);
      this.#spans[at] = start;
      this.#spans[at + 1] = placedTexts === this.placedTexts ? output.length + 1 : 0;
    }
    if (output.length > this.#lengthLimit) throw MALFORMED;
  }

  /** Writes fixed words and nodes. */
  protected write(...parts: (string | Node)[]): void {
    for (const part of parts) {
      if (typeof part === "string") this.#words(part);
      else this.node(part);
    }
  }

  /** Writes a pattern with nodes in its places `%1`, `%2` and so on. */
  protected fill(pattern: string, operands: readonly Node[]): void {
    let from = 0;
    for (let at; (at = pattern.indexOf("%", from)) >= 0; from = at + 2) {
      this.write(pattern.slice(from, at), operands[Number(pattern[at + 1]) - 1]);
    }
    this.#words(pattern.slice(from));
  }

  protected expanded(pattern: Node): Node[] | undefined {
    return expandPattern(this.nodes, pattern, this.#nodeLimit);
  }

  #words(text: string): void {
    this.output.ascii(text);
    for (let i = 0; i < text.length; i++) this.brackets += Number(text[i] === "(") - Number(text[i] === ")");
  }

  #grow(needed: number): void {
    const grown = new Int32Array(needed * 4);
    grown.set(this.#spans);
    this.#spans = grown;
  }
}

import { Cursor } from "./cursor.ts";
import { Kind, type Node, type NodeStore, NONE } from "./nodes.ts";
import { PHRASE_NAMES, type PhraseName } from "./vocabulary.ts";

export const ANONYMOUS = "(anonymous namespace)";
const PHRASE_INDEX = new Map(PHRASE_NAMES.map((name, index) => [name, index]));

/**
 * The tokens of a mangled name. The grammar is recursive throughout, so its parts are a chain of classes on this one:
 * `NameParser`, `TypeParser`, `ExpressionParser` and `Parser`. Every method throws `MALFORMED` where the text does not
 * fit.
 */
export class Scanner extends Cursor {
  protected readonly nodes: NodeStore;
  #anonymous: number | undefined;

  constructor(nodes: NodeStore) {
    super();
    this.nodes = nodes;
  }

  /** A number kept as its text, in which a leading `n` is a minus sign. `NONE` if there is none. */
  protected numberText(): Node {
    const start = this.at;
    if (this.peek() === "n" && this.peekDigit(1)) this.at++;
    while (this.peekDigit()) this.at++;
    return this.at === start ? NONE : this.textFrom(start);
  }

  protected sourceName(): Node {
    const start = this.skipIdentifier();
    return start < 0
      ? this.nodes.identifier(this.#anonymous ??= this.nodes.texts.intern(ANONYMOUS))
      : this.textFrom(start);
  }

  protected textFrom(start: number): Node {
    return this.nodes.identifier(this.nodes.texts.internBytes(this.bytes, start, this.at));
  }

  protected rest(): Node {
    const start = this.at;
    this.skipToEnd();
    return this.textFrom(start);
  }

  protected phrase(name: PhraseName, first: Node = NONE, second: Node = NONE): Node {
    return this.nodes.make(Kind.Phrase, first, second, PHRASE_INDEX.get(name));
  }
}

import { checkComparable } from "../profile/sample/merger.ts";
import { NONE } from "../profile/sample/node_store.ts";
import type { SampleProfile } from "../profile/sample/sample_profile.ts";
import { LINE, type NodeKind, type SampleTree } from "../profile/sample/sample_tree.ts";

/** A node of the profile before and its like after. One may be `NONE`. */
export type NodePair = [before: number, after: number];

/** Pairs the parts of two sample profiles by name and location. A hashed name pairs with the name that it stands for. */
export class SamplePairing {
  readonly #before: SampleTree;
  readonly #after: SampleTree;
  /** For each name before, its id after, or -1. */
  readonly #names: Int32Array;

  constructor(before: SampleProfile, after: SampleProfile) {
    checkComparable("compare", before.traits, after.traits, after.file);
    this.#before = before.tree;
    this.#after = after.tree;
    const own = before.tree.names;
    const other = after.tree.names;
    this.#names = new Int32Array(own.size).map((_, id) => other.findBytes(own.pool, own.start(id), own.end(id)));
    other.releaseSource();
    for (let id = 0; other.hashOnlyCount > 0 && id < own.size; id++) {
      if (this.#names[id] < 0) this.#names[id] = other.findHash(own.hash(id));
    }
    for (let id = 0; own.hashOnlyCount > 0 && id < other.size; id++) {
      const hashed = own.findHash(other.hash(id));
      if (hashed >= 0) this.#names[hashed] = id;
    }
  }

  /** The id after of a name before, or -1. */
  nameAfter(name: number): number {
    return this.#names[name];
  }

  functions(): NodePair[] {
    const before = this.#before;
    const after = this.#after;
    return paired(before.functions(), after.functions(), (fn) => {
      let caller = NONE;
      for (const { name, line, discriminator } of before.callers(fn)) {
        caller = after.findFrame(caller, this.#names[name], line, discriminator);
        if (caller === NONE) return NONE;
      }
      return after.findFunction(this.#names[before.name(fn)], caller);
    });
  }

  /** The lines or the inlinees of two bodies, of which one may be `NONE`. */
  children(a: number, b: number, kind: NodeKind): NodePair[] {
    const before = this.#before;
    const after = this.#after;
    return paired(a === NONE ? [] : before.children(a, kind), b === NONE ? [] : after.children(b, kind), (node) => {
      const name = kind === LINE ? 0 : this.#names[before.name(node)];
      return b === NONE ? NONE : after.find(b, kind, before.line(node), before.discriminator(node), name);
    });
  }
}

function paired(before: readonly number[], after: readonly number[], partner: (node: number) => number): NodePair[] {
  const unpaired = new Set(after);
  const pairs = before.map((node): NodePair => {
    const found = partner(node);
    return [node, unpaired.delete(found) ? found : NONE];
  });
  for (const node of unpaired) pairs.push([NONE, node]);
  return pairs;
}

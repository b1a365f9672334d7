import { HotlensError, placePrefix } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import type { Merger } from "../contract/merger.ts";
import { SampleProfile } from "./sample_profile.ts";
import type { SampleTraits, SampleTree } from "./sample_tree.ts";
import { addSymbols } from "./symbol_list.ts";
import { TreeCopier } from "./tree_copier.ts";

/**
 * Adds up sample profiles by function or context, and unites their symbol lists. Of one function with two checksums
 * the first stays. The result is partial only if every input is.
 */
export class SampleMerger implements Merger<SampleProfile> {
  #tree: SampleTree | undefined;
  readonly #symbols = new NameTable();
  readonly #warnings: string[] = [];

  add(profile: SampleProfile, weight: number): void {
    const { file, traits, unsortedTree: input } = profile;
    // A profile without functions, such as one that only carries a symbol list, fits any other.
    if (!this.#tree || this.#tree.size === 1) this.#tree = input.emptyCopy();
    const tree = this.#tree;
    if (input.size > 1) {
      checkComparable("merge", tree.traits, traits, file);
      tree.traits.preInlined ||= traits.preInlined;
      tree.traits.flowSensitive ||= traits.flowSensitive;
      tree.traits.partial &&= traits.partial;
    }
    const copier = new TreeCopier(input, tree, { factor: weight });
    // In the order of the table, which the cache follows better than the order of use.
    for (let name = 0; name < input.names.size; name++) copier.name(name);
    const problems = copier.addFunctions(input.functionsAsAdded());
    this.#warnings.push(...problems.map((problem) => placePrefix({ file }) + problem));
    tree.names.releaseSource();
    addSymbols(this.#symbols, profile.symbols);
  }

  finish(): SampleProfile {
    if (!this.#tree) return SampleProfile.from({ functions: [] });
    const tree = this.#withHashesResolved(this.#tree);
    return new SampleProfile(tree, { symbols: this.#symbols, warnings: this.#warnings });
  }

  /** Where one input has a name and another only its hash, the two become one under the name. */
  #withHashesResolved(tree: SampleTree): SampleTree {
    const { names } = tree;
    if (names.hashOnlyCount === 0 || names.hashOnlyCount === names.size) return tree;
    const known = new Map<number, number>();
    const resolved = tree.emptyCopy();
    for (let id = 0; id < names.size; id++) if (!names.isHashOnly(id)) known.set(names.findHash(names.hash(id)), id);
    const rename = (id: number) => resolved.names.internFrom(names, known.get(id) ?? id);
    this.#warnings.push(...new TreeCopier(tree, resolved, { rename }).addFunctions(tree.functionsAsAdded()));
    return resolved;
  }
}

/** Refuses two profiles whose locations or functions mean different things. `action` is a verb. */
export function checkComparable(action: string, first: SampleTraits, second: SampleTraits, file?: string): void {
  for (const [trait, word] of [["probeBased", "probe-based"], ["contextSensitive", "context-sensitive"]] as const) {
    if (first[trait] === second[trait]) continue;
    const [own, other] = second[trait] ? ["is", "is not"] : ["is not", "is"];
    throw new HotlensError(`cannot ${action}: this profile ${own} ${word}, and the first ${other}`, { file });
  }
}

import type { Fragment } from "../../binary/fragments.ts";
import { equalBytes } from "../bytes/bytes.ts";
import { bytesOf, type CodeFile, codeOf } from "./code_file.ts";

type FragmentKey = (binary: CodeFile, fragment: Fragment) => string | number | undefined;

/**
 * Which fragment of one binary is which of the other. Names decide, since what is renamed is a difference. Code only
 * tells apart namesakes, and pairs what has no name.
 */
export class FragmentPairs {
  /** One fragment is in several pairs where just one of the builds has folded identical functions. */
  readonly pairs: [before: Fragment, after: Fragment][] = [];
  readonly #before: CodeFile;
  readonly #after: CodeFile;
  readonly #partners = new Map<Fragment, Fragment>();
  readonly #unpaired = new Map<CodeFile, readonly Fragment[]>();

  constructor(before: CodeFile, after: CodeFile) {
    this.#before = before;
    this.#after = after;
    if (before.symbols === after.symbols) {
      for (const fragment of before.symbols.fragments) this.pairs.push([fragment, fragment]);
      this.#unpaired.set(before, []).set(after, []);
      return;
    }
    this.#pairUniqueNames();
    const name = (binary: CodeFile, { origin, symbols: [{ nameId, file }] }: Fragment) =>
      origin === "unnamed" ? undefined : `${binary.symbols.names.name(nameId)}/${file}`;
    const hash: FragmentKey = (binary, fragment) => codeOf(binary, fragment).codeHash;
    const address: FragmentKey = (_, fragment) => fragment.address;
    const sameBytes = (a: Fragment, b: Fragment) => equalBytes(bytesOf(before, a), bytesOf(after, b));
    const eitherUnnamed = (a: Fragment, b: Fragment) => a.origin === "unnamed" || b.origin === "unnamed";

    this.#pairBy(address, (a, b) => (eitherUnnamed(a, b) || name(before, a) === name(after, b)) && sameBytes(a, b));
    this.#pairBy((binary, fragment) => name(binary, fragment)?.concat(`/${hash(binary, fragment)}`));
    this.#pairBy(name);
    this.#pairAliases(before, after);
    this.#pairAliases(after, before);
    if (![before, after].some((binary) => this.unpaired(binary).some(({ origin }) => origin === "unnamed"))) return;
    this.#pairBy(hash, eitherUnnamed);
    this.#pairBy(address, eitherUnnamed);
    this.#pairSuccessors(eitherUnnamed);
  }

  /** Whether the two stand for the same function. */
  correspond(before: Fragment, after: Fragment): boolean {
    return before === after || this.#partners.get(before) === after || this.#partners.get(after) === before;
  }

  /** The first that it was paired with. */
  partnerOf(fragment: Fragment): Fragment | undefined {
    return this.#partners.get(fragment);
  }

  unpaired(binary: CodeFile): readonly Fragment[] {
    const left = (this.#unpaired.get(binary) ?? binary.symbols.fragments).filter((each) => !this.#partners.has(each));
    this.#unpaired.set(binary, left);
    return left;
  }

  #pair(before: Fragment, after: Fragment): void {
    this.pairs.push([before, after]);
    this.#partners.getOrInsert(before, after);
    this.#partners.getOrInsert(after, before);
  }

  /** Nearly all of a program, so it is done without making a string. */
  #pairUniqueNames(): void {
    const own = this.#before.symbols;
    const other = this.#after.symbols;
    for (const fragment of own.fragments) {
      const [{ nameId }] = fragment.symbols;
      if (fragment.origin === "unnamed" || own.named(nameId).length > 1) continue;
      const found = other.named(other.names.findBytes(own.names.pool, own.names.start(nameId), own.names.end(nameId)));
      if (found.length === 1 && found[0].fragment.symbols[0] === found[0]) this.#pair(fragment, found[0].fragment);
    }
  }

  /** Among those with one key, the first with the first. */
  #pairBy(key: FragmentKey, accept: (before: Fragment, after: Fragment) => boolean = () => true): void {
    const waiting = Map.groupBy(this.unpaired(this.#after).toReversed(), (fragment) => key(this.#after, fragment));
    waiting.delete(undefined);
    if (waiting.size === 0) return;
    for (const fragment of this.unpaired(this.#before)) {
      const candidates = waiting.get(key(this.#before, fragment));
      const partner = candidates?.at(-1);
      if (partner && accept(fragment, partner)) this.#pair(fragment, candidates!.pop()!);
    }
  }

  /** By any of its names, also with a fragment that has a partner already, if that is not its main name there. */
  #pairAliases(own: CodeFile, other: CodeFile): void {
    for (const fragment of this.unpaired(own)) {
      if (fragment.origin === "unnamed") continue;
      const names = fragment.symbols.filter(({ address }) => address === fragment.address)
        .map(({ nameId }) => other.symbols.names.find(own.symbols.names.name(nameId)));
      const partner = names.flatMap((nameId) => other.symbols.named(nameId)).find((symbol) => {
        const found = symbol.fragment;
        return symbol.address === found.address && (!this.#partners.has(found) || symbol !== found.symbols[0]);
      })?.fragment;
      if (partner && own === this.#before) this.#pair(fragment, partner);
      else if (partner) this.#pair(partner, fragment);
    }
  }

  /** In a stripped file, a function that both changed and moved is known only by the one that it follows. */
  #pairSuccessors(accept: (before: Fragment, after: Fragment) => boolean): void {
    const own = this.#before.symbols.fragments;
    const other = this.#after.symbols.fragments;
    const successors = new Map<Fragment | undefined, Fragment>(other.map((fragment, i) => [other[i - 1], fragment]));
    for (const [i, fragment] of own.entries()) {
      const previous = this.#partners.get(own[i - 1]);
      const partner = i === 0 || previous ? successors.get(previous) : undefined;
      if (!partner || this.#partners.has(fragment) || this.#partners.has(partner)) continue;
      if (accept(fragment, partner)) this.#pair(fragment, partner);
    }
  }
}

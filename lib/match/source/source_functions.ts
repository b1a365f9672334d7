import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hasCode } from "../../module/module.ts";
import type { SourceCosts } from "../../run/source_costs.ts";
import { baseName, type WrittenFunction } from "../../run/source_map.ts";
import { type BySide, bySide, inOrder, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import type { CodeGroup, RunMatching } from "../run_matching.ts";
import { follow } from "./line_pairing.ts";
import { SourceFiles } from "./source_files.ts";

/** Among more unpaired functions of one file than this, as in a library of templates, a likeness would be chance. */
const MAX_CANDIDATES = 20;

/** Where a written function had cost. */
interface Use {
  hosts: Set<BinaryFunction>;
  /** Those in its own file. */
  lines: Set<number>;
}

/**
 * Which written function of one build is which of the other. The matching of the binaries' functions does not say:
 * one that is always inlined is not among those, and one that is no longer inlined is new there.
 */
export class FunctionPairs {
  readonly files: SourceFiles;
  readonly #matching: RunMatching;
  readonly #sources: BySide<SourceCosts>;
  readonly #uses = bySide(() => new Map<WrittenFunction, Use>());
  /** The functions with cost, and any others that might be their partners. */
  readonly #known = bySide(() => new Set<WrittenFunction>());
  readonly #partners = bySide(() => new Map<WrittenFunction, WrittenFunction>());

  constructor(matching: RunMatching, sources: BySide<SourceCosts>) {
    this.#matching = matching;
    this.#sources = sources;
    this.files = new SourceFiles(bySide((side) => sources[side].map), bySide((side) => this.#noteUses(side)));
    this.#pairUniqueKeys();
    this.files.learn(this.#partners.before);
    this.#pairByPlace();
    // A function that had no cost on one side may well be there, but finding it takes more debug information.
    this.#widen((side, host) => sources[side].map.functionsIn(host));
    this.#pairUniqueKeys();
    this.#widen((side, host) => host.callees().map((callee) => sources[side].map.ownFunction(callee)));
    this.#pairBy((fn) => `${baseName(fn.file)}\0${fn.key}`, "in order");
    this.#pairBy((fn) => fn.name, "in order");
    this.#pairMatchedHosts();
    this.#pairBy((fn) => `${baseName(fn.file)}\0${fn.bareName}`, "if alone");
    this.files.learn(this.#partners.before);
    for (const side of SIDES) this.#pairByBody(side);
  }

  partner(side: SideName, fn: WrittenFunction): WrittenFunction | undefined {
    return this.#partners[side].get(fn);
  }

  /** How many lines there are from a function's first to its last with cost. */
  span(side: SideName, fn: WrittenFunction): number {
    return this.#uses[side].get(fn)?.lines.values().reduce((span, line) => Math.max(span, line - fn.line + 1), 0) ?? 0;
  }

  /** Gives the files that have cost. */
  #noteUses(side: SideName): Set<string> {
    const files = new Set<string>();
    for (const { host, frames, function: fn, file, line } of this.#sources[side].positions.keys()) {
      if (frames.length === 0 || !hasCode(host)) continue;
      const use = this.#uses[side].getOrInsertComputed(fn, () => ({ hosts: new Set(), lines: new Set() }));
      use.hosts.add(host);
      if (line > 0) files.add(file);
      if (line > 0 && file === fn.file) use.lines.add(line);
      this.#known[side].add(fn);
    }
    return files;
  }

  #unpaired(side: SideName): WrittenFunction[] {
    return [...this.#known[side]].filter((fn) => !this.#partners[side].has(fn));
  }

  #unpairedWithCost(side: SideName): WrittenFunction[] {
    return [...this.#uses[side].keys()].filter((fn) => !this.#partners[side].has(fn));
  }

  #hostsOf(side: SideName, fns: WrittenFunction[]): BinaryFunction[] {
    return [...new Set(fns.flatMap((fn) => [...this.#uses[side].get(fn)!.hosts]))];
  }

  #groupsOf(side: SideName, fns: WrittenFunction[]): CodeGroup[] {
    return this.#hostsOf(side, fns).map((host) => this.#matching.groupOf(side, host));
  }

  #pair(before: WrittenFunction, after: WrittenFunction): void {
    if (this.#partners.before.has(before) || this.#partners.after.has(after)) return;
    this.#partners.before.set(before, after);
    this.#partners.after.set(after, before);
  }

  /** Safe while only some functions are known: none that is yet to be seen could be a better partner. */
  #pairUniqueKeys(): void {
    const groups = bySide((side) => Map.groupBy(this.#unpaired(side), ({ key }) => key));
    for (const [key, [before, ...others]] of groups.before) {
      const after = groups.after.get(key);
      if (others.length > 0 || after?.length !== 1 || !before.isKeyUnique) continue;
      if (baseName(before.file) === baseName(after[0].file)) this.#pair(before, after[0]);
    }
  }

  /**
   * A function whose first line is still in the source is still there, under whatever namespace. If nothing with cost
   * is on that line of the other build, its partner is a stand-in.
   */
  #pairByPlace(): void {
    const placeOf = ({ file, line }: { file: string; line: number }) => `${line}:${file}`;
    const places = bySide((side) => Map.groupBy(this.#unpairedWithCost(side), placeOf));
    const kept = SIDES.flatMap((side) =>
      [...places[side].values()].flatMap((own) => {
        const place = this.files.keptLine(side, own[0].file, own[0].line);
        return place ? [{ side, own, place, others: places[otherSide(side)].get(placeOf(place)) ?? [] }] : [];
      })
    );
    for (const { side, own, others } of kept) {
      // The instances of a template share their line.
      const byKey = new Map(others.map((fn) => [fn.key, fn]));
      for (const fn of own) {
        const partner = own.length === 1 && others.length === 1 ? others[0] : byKey.get(fn.key);
        if (partner) this.#pair(...inOrder(side, fn, partner));
      }
    }
    this.#pairMatchedHosts(new Set(kept.flatMap(({ own }) => own)));
    for (const { side, own, place } of kept) for (const fn of own) this.#pair(...inOrder(side, fn, fn.at(place)));
  }

  /** Pairs the functions that have one key: if each is alone with it, or also equally many in the order of their lines. */
  #pairBy(keyOf: (fn: WrittenFunction) => string, how: "if alone" | "in order"): void {
    // Only a function with cost needs a partner, and each key includes the bare name.
    const wanted = new Set(SIDES.flatMap((side) => this.#unpairedWithCost(side).map(({ bareName }) => bareName)));
    const groups = bySide((side) => Map.groupBy(this.#unpaired(side).filter((fn) => wanted.has(fn.bareName)), keyOf));
    const byPlace = (a: WrittenFunction, b: WrittenFunction) =>
      a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1;
    for (const [key, before] of groups.before) {
      const after = groups.after.get(key)?.sort(byPlace);
      if (before.length !== after?.length || (before.length > 1 && how === "if alone")) continue;
      before.sort(byPlace).forEach((fn, i) => this.#pair(fn, after[i]));
    }
  }

  /** Gets to know the functions around the other build's hosts of those that are still unpaired. */
  #widen(around: (side: SideName, host: BinaryFunction) => WrittenFunction[]): void {
    for (const side of SIDES) {
      // Namesakes pair in order, so those on a function's own side must be known too.
      const other = otherSide(side);
      const namesakes = this.#unpairedWithCost(side).filter(({ isKeyUnique }) => !isKeyUnique);
      const groups = new Set([
        ...this.#groupsOf(other, this.#unpairedWithCost(other)),
        ...this.#groupsOf(side, namesakes),
      ]);
      for (const host of [...groups].flatMap((group) => group[side])) {
        for (const fn of around(side, host)) if (fn.file) this.#known[side].add(fn);
      }
    }
  }

  /** Renamed functions that the matchers found; with `among`, only where both are in that set. */
  #pairMatchedHosts(among?: Set<WrittenFunction>): void {
    for (const side of SIDES) {
      const other = otherSide(side);
      const { map } = this.#sources[other];
      for (const host of this.#hostsOf(side, this.#unpairedWithCost(side))) {
        const own = this.#sources[side].map.ownFunction(host);
        if (this.#partners[side].has(own) || among?.has(own) === false) continue;
        const hosts = this.#matching.groupOf(side, host)[other].filter((fn) =>
          !among || this.#matching[other].cost(fn) > 0
        );
        const [partner, ...others] = new Set(hosts.map((fn) => map.ownFunction(fn)));
        if (partner && others.length === 0 && among?.has(partner) !== false) this.#pair(...inOrder(side, own, partner));
      }
    }
  }

  /** Renamed functions that the matchers cannot see, being inlined: they are in the same hosts, with the same body. */
  #pairByBody(side: SideName): void {
    const other = otherSide(side);
    const { map } = this.#sources[other];
    const unpairedIn = new Map<BinaryFunction, Map<string, WrittenFunction[]>>();
    const byFile = (host: BinaryFunction) =>
      Map.groupBy(map.functionsIn(host).filter((fn) => !this.#partners[other].has(fn)), ({ file }) => file);
    for (const fn of this.#unpairedWithCost(side)) {
      const file = this.files.partner(side, fn.file);
      if (!file) continue;
      const hosts = this.#groupsOf(side, [fn]).flatMap((group) => group[other]);
      const candidates = new Set(hosts.flatMap((host) => unpairedIn.getOrInsertComputed(host, byFile).get(file) ?? []));
      if (candidates.size > MAX_CANDIDATES) continue;
      const alike = [...candidates].filter((candidate) => this.#haveSameBody(side, fn, candidate));
      if (alike.length === 1) this.#pair(...inOrder(side, fn, alike[0]));
    }
  }

  /** Whether they start on paired lines, and most of the other lines with cost are unchanged. */
  #haveSameBody(side: SideName, fn: WrittenFunction, candidate: WrittenFunction): boolean {
    const [before, after] = inOrder(side, fn, candidate);
    const pairing = this.files.byContent(before.file, after.file) ??
      this.files.byOffset(before, after, this.span(side, fn));
    const body = [...this.#uses[side].get(fn)!.lines].filter((line) => line !== fn.line);
    const kept = body.filter((line) => follow(pairing, side, line)?.isSame);
    return pairing.toAfter(before.line) === after.line && (body.length === 0 || kept.length > body.length / 2);
  }
}

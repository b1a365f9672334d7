import { posix } from "node:path";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { type SideName, SIDES } from "../match/matching.ts";
import type { SourceCosts } from "../run/source_costs.ts";
import type { WrittenFunction } from "../run/source_map.ts";
import type { Comparison } from "./comparison.ts";
import { follow } from "./line_pairing.ts";
import { type BySide, bySide, inOrder, otherSide, SourceFiles } from "./source_files.ts";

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
  readonly #comparison: Comparison;
  readonly #sources: BySide<SourceCosts>;
  readonly #uses = bySide(() => new Map<WrittenFunction, Use>());
  /** The functions with cost, and any others that might be their partners. */
  readonly #known = bySide(() => new Set<WrittenFunction>());
  readonly #partners = bySide(() => new Map<WrittenFunction, WrittenFunction>());

  constructor(comparison: Comparison, sources: BySide<SourceCosts>) {
    this.#comparison = comparison;
    this.#sources = sources;
    const files = bySide((side) => this.#noteUses(side));
    const inFile = (name: string, { file }: WrittenFunction) => `${name}\0${posix.basename(file)}`;
    this.#pairBy((fn) => fn.isNameUnique ? inFile(fn.name, fn) : undefined);
    this.#widen((side, host) => this.#sources[side].map.functionsIn(host));
    this.#pairBy((fn) => inFile(fn.name, fn), { inOrder: true });
    this.#widen((side, host) => host.callees().map((callee) => this.#sources[side].map.ownFunction(callee)));
    this.#pairBy((fn) => fn.isNameUnique ? inFile(fn.name, fn) : undefined);
    this.#pairBy((fn) => fn.name, { inOrder: true });
    this.#pairMatchedHosts();
    this.#pairBy((fn) => inFile(fn.bareName, fn));
    this.files = new SourceFiles(bySide((side) => sources[side].map), files, this.#partners.before);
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
    for (const { host, frames, function: fn, file, line } of this.#sources[side].parts) {
      if (frames.length === 0) continue;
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

  /** The hosts in which functions that are still unpaired had cost. */
  #hostsOfUnpaired(side: SideName): Set<BinaryFunction> {
    return new Set(this.#unpaired(side).flatMap((fn) => [...this.#uses[side].get(fn)?.hosts ?? []]));
  }

  #pair(before: WrittenFunction, after: WrittenFunction): void {
    if (this.#partners.before.has(before) || this.#partners.after.has(after)) return;
    this.#partners.before.set(before, after);
    this.#partners.after.set(after, before);
  }

  /** Pairs the functions that are alone with their key on each side or, if asked, equally many in the order of their lines. */
  #pairBy(keyOf: (fn: WrittenFunction) => string | undefined, options = { inOrder: false }): void {
    const groups = bySide((side) => Map.groupBy(this.#unpaired(side), keyOf));
    const sorted = (fns: WrittenFunction[]) =>
      fns.sort((a, b) => a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1);
    for (const [key, before] of groups.before) {
      const after = groups.after.get(key);
      if (key === undefined || before.length !== after?.length || (before.length > 1 && !options.inOrder)) continue;
      sorted(after);
      sorted(before).forEach((fn, i) => this.#pair(fn, after[i]));
    }
  }

  /** A function that had no cost on one side may well be there: looks around the hosts of those still unpaired. */
  #widen(around: (side: SideName, host: BinaryFunction) => WrittenFunction[]): void {
    const groups = new Set(
      SIDES.flatMap((side) => [...this.#hostsOfUnpaired(side)].map((host) => this.#comparison.groupOf(side, host))),
    );
    for (const group of groups) {
      if (group.before.length === 0 || group.after.length === 0) continue;
      for (const side of SIDES) {
        for (const fn of group[side].flatMap((host) => around(side, host))) if (fn.file) this.#known[side].add(fn);
      }
    }
  }

  /** Renamed functions that the matchers found. */
  #pairMatchedHosts(): void {
    for (const side of SIDES) {
      const other = otherSide(side), { map } = this.#sources[other];
      for (const host of this.#hostsOfUnpaired(side)) {
        const own = this.#sources[side].map.ownFunction(host);
        if (this.#partners[side].has(own)) continue;
        const partners = new Set(
          this.#comparison.groupOf(side, host)[other].map((partner) => map.ownFunction(partner)),
        );
        if (partners.size === 1) this.#pair(...inOrder(side, own, [...partners][0]));
      }
    }
  }

  /** Renamed functions that the matchers cannot see, being inlined: they are in the same hosts, with the same body. */
  #pairByBody(side: SideName): void {
    const other = otherSide(side), { map } = this.#sources[other];
    const unpairedIn = new Map<BinaryFunction, Map<string, WrittenFunction[]>>();
    const byFile = (host: BinaryFunction) =>
      Map.groupBy(map.functionsIn(host).filter((fn) => !this.#partners[other].has(fn)), ({ file }) => file);
    for (const fn of this.#unpaired(side)) {
      const use = this.#uses[side].get(fn), file = use && this.files.partner(side, fn.file);
      if (!file) continue;
      const hosts = [...use.hosts].flatMap((host) => this.#comparison.groupOf(side, host)[other]);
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

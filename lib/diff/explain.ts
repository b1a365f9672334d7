/** Chooses the findings of a diff. Only the functions with the largest changes are looked at in depth. */
import { SIDES } from "../match/matching.ts";
import { demangle } from "../symbols/demangle.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import { formatShareDelta } from "../table/numbers.ts";
import type { Comparison, FunctionGroup } from "./comparison.ts";
import { type Callers, callsOf, findCallers } from "./explain_calls.ts";
import { findFlowCause } from "./explain_flow.ts";
import { findInlinings, inlineKey, type Inlining } from "./explain_inlining.ts";
import { Places } from "./explain_places.ts";
import { describeFinding, type Wording } from "./explain_words.ts";
import { type Change, type Evidence, Explanation, type Finding, type FindingKind } from "./findings.ts";
import type { FunctionDiff } from "./function_diff.ts";
import { BRANCHES_PER_SAMPLE, type Noise, noiseOf } from "./noise.ts";
import { bySide } from "./source_files.ts";

/** A finding whose size is known, and whose details are worked out only if it is shown. */
interface Lead {
  /** What it is chosen by. For inlining, that includes the cost that only moved, which would mislead if left unsaid. */
  weight: number;
  finish(): Finding;
}

const MAX_FINDINGS = 8, MAX_RENAMES = 2, MAX_CALLERS = 3;
/** The functions examined for inlining, and those among which plain samples' hosts and real changes are sought. */
const CANDIDATES = 16, SHORTLIST = 64;
/** A finding is at least this share of the largest one, and of the total cost. */
const MIN_OF_LARGEST = 0.01, MIN_OF_TOTAL = 0.0001;
/** A second cause in one function gets a finding of its own from this share of the function's change. */
const MIN_SECOND_CAUSE = 0.25;
/** Drift smaller than this is not mentioned. */
const MIN_DRIFT = 0.02;

export function explain(comparison: Comparison, functionOf: (group: FunctionGroup) => FunctionDiff): Explanation {
  const findings = new Explainer(comparison, functionOf).findings(), { before, after, unit } = comparison.scale;
  const remainder = findings.reduce((rest, { delta }) => rest - delta, after - before);
  return new Explanation(findings, unit, remainder, describeRemainder(noiseOf(comparison)));
}

function describeRemainder(noise: Noise | undefined): string {
  if (!noise) return "smaller changes";
  const drift = (noise.drift ?? 1) - 1, rest = "changes that are small or within noise";
  if (Math.abs(drift) < MIN_DRIFT) return rest;
  return `${rest}. Unchanged code moved by ${
    formatShareDelta(drift)
  } as a whole, as it does with the machine's speed or the workload's size`;
}

class Explainer {
  readonly #comparison: Comparison;
  readonly #functionOf: (group: FunctionGroup) => FunctionDiff;
  readonly #noise: Noise | undefined;
  readonly #shortlist: FunctionGroup[];
  readonly #candidates: FunctionGroup[];
  readonly #callers: Map<FunctionGroup, Callers>;
  readonly #places: Places;
  /** For the sentences, by full name. */
  readonly #shortNames = new Map<string, string>();
  /** The groups that a finding is about. */
  readonly #mentioned = new Set<FunctionGroup>();

  constructor(comparison: Comparison, functionOf: (group: FunctionGroup) => FunctionDiff) {
    this.#comparison = comparison;
    this.#functionOf = functionOf;
    this.#noise = noiseOf(comparison);
    this.#shortlist = comparison.largest(SHORTLIST, false).filter((group) => comparison.delta(group) !== 0);
    this.#candidates = this.#shortlist.slice(0, this.#noise ? SHORTLIST : CANDIDATES)
      .filter((group, rank) => rank < CANDIDATES / 2 || this.#isReal(group)).slice(0, CANDIDATES);
    this.#callers = findCallers(comparison, this.#candidates);
    this.#places = new Places(comparison, this.#candidates);
  }

  findings(): Finding[] {
    const comparison = this.#comparison, { before, after } = comparison.scale;
    const inlinings = findInlinings(comparison, this.#candidates, this.#callers, this.#shortlist)
      .filter(({ shares }) => shares.keys().some((group) => this.#isReal(group)));
    const leads = [
      ...inlinings.map((inlining) => this.#inliningLead(inlining)),
      ...this.#candidates.flatMap((group) =>
        this.#functionLeads(group, inlinings.filter(({ shares }) => shares.has(group)))
      ),
      ...this.#unplacedLeads(),
    ].sort((a, b) => b.weight - a.weight);
    const least = Math.max((leads.at(0)?.weight ?? 0) * MIN_OF_LARGEST, Math.min(before, after) * MIN_OF_TOTAL);
    const findings = leads.filter(({ weight }) => weight >= least && weight > 0).slice(0, MAX_FINDINGS).map((lead) =>
      lead.finish()
    );
    return [...findings.sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta)), ...this.#renames()];
  }

  #isReal(group: FunctionGroup): boolean {
    return !this.#noise?.ofGroups([group]).noise;
  }

  #inliningLead({ callee, calledOn, shares, isCertain }: Inlining): Lead {
    const delta = shares.values().reduce((sum, share) => sum + share), groups = [...shares.keys()];
    const hosts = groups.filter((group) => group !== callee).sort((a, b) =>
      Math.abs(shares.get(b)!) - Math.abs(shares.get(a)!)
    );
    return {
      weight: Math.max(Math.abs(delta), Math.abs(shares.get(callee)!)),
      finish: () => {
        const evidence = { hosts: hosts.map((host) => ({ name: this.#nameOf(host), ...this.#costOf(host) })) };
        return this.#finding(calledOn === "after" ? "not-inlined" : "inlined", callee, delta, evidence, {
          groups,
          isInferred: !isCertain,
        });
      },
    };
  }

  /** The causes of what `inlinings` leave of a function's change. */
  #functionLeads(group: FunctionGroup, inlinings: readonly Inlining[]): Lead[] {
    const comparison = this.#comparison;
    let delta = inlinings.reduce((rest, { shares }) => rest - shares.get(group)!, comparison.delta(group));
    if (delta === 0 || !this.#isReal(group)) return [];
    const lead = (delta: number, finish: () => Finding): Lead => ({ weight: Math.abs(delta), finish });
    const byCalls = (kind: FindingKind, delta: number) =>
      lead(delta, () => this.#finding(kind, group, delta, this.#callersOf(group, delta, inlinings)));
    if (group.before.length === 0 || group.after.length === 0) {
      return [byCalls(group.before.length === 0 ? "added" : "removed", delta)];
    }
    const leads: Lead[] = [], hosted = inlinings.filter(({ callee }) => callee !== group);
    const skip = new Set(hosted.map((inlining) => inlineKey(comparison, inlining)));
    for (const { side, name, symbol, key, cost } of this.#places.inlinedOnly(group, skip)) {
      const own = side === "after" ? cost : -cost, isAdded = side === "after";
      // Code that was only moved into a function of its own leaves the host's cost as it was.
      if (
        Math.abs(delta - own) > Math.abs(comparison.delta(group)) && own / delta > 0 ||
        cost < Math.abs(delta) * MIN_SECOND_CAUSE
      ) continue;
      const evidence = {
        cost: { before: 0, after: 0, [side]: cost },
        hosts: [{ name: this.#nameOf(group), ...this.#costOf(group) }],
      };
      leads.push(
        lead(
          own,
          () => this.#worded({ kind: isAdded ? "added" : "removed", name, symbol, delta: own, evidence }, [group]),
        ),
      );
      delta -= own;
      skip.add(key);
    }
    // An interval is for a whole function, so a part of its change must clear the same margin.
    const [low, high] = this.#noise?.ofGroups([group]).interval ?? [0, 0];
    if (delta !== comparison.delta(group) && Math.abs(delta) <= (high - low) / 2) return leads;
    const calls = callsOf(comparison, group), cost = this.#costOf(group);
    if (comparison.isSamples || calls.before + calls.after === 0 || !this.#areTrusted(calls)) {
      return [
        ...leads,
        lead(delta, () =>
          this.#finding("cost", group, delta, {
            places: this.#places.largest(this.#functionOf(group), 1, delta, skip),
          })),
      ];
    }
    if (calls.before === 0 || calls.after === 0) return [...leads, byCalls("calls", delta)];
    // Calls that inlining added or took away have their finding already.
    const ownInlining = inlinings.find(({ callee }) => callee === group);
    const moreCalls = calls.after - calls.before -
      (ownInlining ? ownInlining.calls * Math.sign(comparison.delta(group)) : 0);
    const share = moreCalls * cost.before / calls.before / delta;
    const ofCalls = share > 1 - MIN_SECOND_CAUSE ? delta : share < MIN_SECOND_CAUSE ? 0 : Math.round(share * delta);
    if (ofCalls !== 0) leads.push(byCalls("calls", ofCalls));
    if (ofCalls !== delta) {
      leads.push(lead(delta - ofCalls, () => this.#perCallFinding(group, calls, delta - ofCalls, skip)));
    }
    return leads;
  }

  /** Sampled branches count calls only if there are more of them than one sample can hold. */
  #areTrusted({ before, after }: Change): boolean {
    return !this.#noise || Math.max(before, after) > BRANCHES_PER_SAMPLE;
  }

  #perCallFinding(group: FunctionGroup, calls: Change, delta: number, skip: ReadonlySet<string>): Finding {
    const fn = this.#functionOf(group),
      [member] = fn.members,
      places = this.#places,
      scale = calls.after / calls.before;
    const cause = findFlowCause(member, scale, delta, this.#noise ? BRANCHES_PER_SAMPLE : Number.MIN_VALUE);
    const evidence: Evidence = { places: places.largest(fn, scale, delta, skip) };
    if (cause) {
      const place = { ...places.ofBlock(member, cause.block, "last"), before: cause.before, after: cause.after };
      if (cause.kind === "loop") evidence.loop = place;
      else evidence.branch = { ...place, target: places.ofBlock(member, cause.target, "first") };
    }
    const cost = this.#costOf(group);
    // With inlined code coming or going, the cost of a call is not of the same work on both sides.
    if (skip.size === 0) evidence.perCall = bySide((side) => cost[side] / calls[side]);
    return this.#finding(cause?.kind ?? "per-call", group, delta, evidence);
  }

  #callersOf(group: FunctionGroup, delta: number, inlinings: readonly Inlining[]): Evidence {
    if (this.#comparison.isSamples) return {};
    const hosts = inlinings.find(({ callee }) => callee === group)?.shares;
    const changes = Array.from(
      this.#callers.get(group)!,
      ([caller, calls]) => ({ caller, calls, size: (calls.after - calls.before) * Math.sign(delta) }),
    )
      .filter(({ caller, size }) => size > 0 && !hosts?.has(caller)).sort((a, b) => b.size - a.size);
    const notable = changes.filter(({ size }) => size >= changes[0].size * MIN_OF_LARGEST).slice(0, MAX_CALLERS);
    return { callers: notable.map(({ caller, calls }) => ({ name: this.#nameOf(caller), ...calls })) };
  }

  #unplacedLeads(): Lead[] {
    return this.#comparison.unplaced().flatMap(({ name, ...parts }) => {
      const cost = bySide((side) => parts[side]?.cost ?? 0), delta = cost.after - cost.before;
      const uncertainty = this.#noise!.ofUnplaced(name);
      const finish = () =>
        this.#worded({ kind: "cost", name, symbol: null, delta, ...uncertainty, evidence: { cost } }, []);
      return uncertainty.noise ? [] : { weight: Math.abs(delta), finish };
    });
  }

  /** The dearest functions that were only renamed. What little their cost changed stays in the remainder. */
  #renames(): Finding[] {
    const comparison = this.#comparison, cost = (group: FunctionGroup) => comparison.cost("after", group);
    const renamed = comparison.groups.filter((group) =>
      isRenamed(group) && !this.#mentioned.has(group) && group.before[0].codeHash === group.after[0].codeHash
    ).sort((a, b) => cost(b) - cost(a));
    return renamed.slice(0, MAX_RENAMES).map((group, i) => {
      const otherRenames = i === MAX_RENAMES - 1 ? renamed.length - MAX_RENAMES : 0;
      return this.#finding("renamed", group, 0, otherRenames > 0 ? { otherRenames } : {}, { groups: [] });
    });
  }

  /** `groups` are the functions whose costs it is made of. */
  #finding(
    kind: FindingKind,
    group: FunctionGroup,
    delta: number,
    details: Evidence,
    { groups = [group], isInferred = false } = {},
  ): Finding {
    const comparison = this.#comparison, evidence: Evidence = { cost: this.#costOf(group) };
    if (!comparison.isSamples) evidence.calls = callsOf(comparison, group);
    if (isRenamed(group)) evidence.beforeName = this.#nameOf({ before: group.before, after: [] });
    this.#mentioned.add(group);
    const { symbol, beforeSymbol, status } = this.#functionOf(group).toJSON(), name = this.#nameOf(group);
    const finding = { kind, name, symbol: symbol ?? beforeSymbol, delta, evidence: { ...evidence, ...details } };
    return this.#worded(finding, groups, { isInferred, isSameCode: status === "same" });
  }

  #worded(finding: Omit<Finding, "text">, groups: readonly FunctionGroup[], facts: Partial<Wording> = {}): Finding {
    const { evidence, ...head } = { ...finding, ...groups.length > 0 ? this.#noise?.ofGroups(groups) : undefined };
    const shorten = (name: string) =>
      this.#shortNames.get(name) ?? (name === finding.name && finding.symbol ? shortName(finding.symbol) : name);
    const wording = { shorten, sampled: !!this.#noise, isSameCode: false, isInferred: false, ...facts };
    return { ...head, text: describeFinding({ ...head, evidence }, wording), evidence };
  }

  #costOf(group: FunctionGroup): Change {
    return bySide((side) => this.#comparison.cost(side, group));
  }

  #nameOf(group: FunctionGroup): string {
    const { name } = this.#functionOf(group), fn = [...group.after, ...group.before].find((fn) => fn.name === name)!;
    if (!fn.isPlt) this.#shortNames.set(name, shortName(fn.symbol));
    return name;
  }
}

function shortName(symbol: string): string {
  return demangle(withoutCloneSuffix(symbol), { parameters: false, templateArguments: false });
}

/** Whether its name differs by more than a compiler's suffix or Rust's hash. */
function isRenamed(group: FunctionGroup): boolean {
  if (group.matchedBy === "name" || SIDES.some((side) => group[side].length !== 1 || group[side][0].isUnnamed)) {
    return false;
  }
  const [before, after] = SIDES.map((side) =>
    withoutCloneSuffix(group[side][0].symbol).replace(/17h[0-9a-f]{16}E$/, "")
  );
  return before !== after;
}

/** From counts on instructions to counts on the lines that a compiler knows, by llvm-profgen's rules. */
import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { SourceFrame, SourceFunction } from "../../dwarf/source_frame.ts";
import { STT_OBJECT } from "../../elf/symbol_table.ts";
import { HotlensError } from "../../io/error.ts";
import {
  type SampleBody,
  type SampleFunction,
  type SampleLocation,
  treeFromData,
} from "../../profile/sample/sample_data.ts";
import { lossesOf, SampleProfile } from "../../profile/sample/sample_profile.ts";
import { canonicalName, symbolListOf } from "../../profile/sample/symbol_list.ts";
import { formatShare } from "../../table/numbers.ts";
import { baseDiscriminator, duplicationFactor } from "./discriminator.ts";
import type { RangeCounts } from "./range_counts.ts";

/** What a sample profile holds beside its counts. */
export interface SymbolizeOptions {
  /** Lists every function that has code, so that the compiler takes those without samples for cold, and not for new. */
  symbolList?: boolean;
  /** Gives lines with a count of 0 to the functions that did not run, too. */
  allFunctions?: boolean;
  /** Makes a total the sum of its lines and inlinees. By default it is the bytes of code that ran. */
  sumTotals?: boolean;
}

/** Initialisers run once, and have the same names in every source file. */
const INITIALISER = /^(__cxx_global_var_init|__tls_init)/;
const FLOW_SENSITIVE_MARK = "__llvm_fs_discriminator__";
const LINE_OFFSET_MASK = 0xffff;
/** Start-up code and assembly have no debug information in any program. */
const NOTABLE_UNPLACED = 0.05;
const BUILD_ADVICE = "build it with -g, and under Clang with -fdebug-info-for-profiling";

export function symbolize(counts: RangeCounts, options: SymbolizeOptions, warnings: readonly string[]): SampleProfile {
  const { binary } = counts;
  checkUsable(binary);
  const flowSensitive = hasVariable(binary, FLOW_SENSITIVE_MARK);
  const builder = new ProfileBuilder(binary, flowSensitive);
  const ran = instructionCounts(counts);
  for (const fn of options.allFunctions ? binary.all : ran.keys()) builder.addInstructions(fn, ran.get(fn));
  for (const { from, to, count } of counts.branches) builder.addBranch(from, to, count);
  const own = [...builder.check(), ...counts.warnings, ...binary.debugInfo.warnings];
  const tree = treeFromData({ functions: builder.functions(options.sumTotals ?? false), flowSensitive });
  const listed = options.symbolList ? binary.all.flatMap((fn) => builder.nameAt(fn.start) ?? []) : [];
  return new SampleProfile(tree, {
    symbols: symbolListOf(listed),
    warnings: [...new Set([...warnings, ...own, ...lossesOf(tree)])],
  });
}

/** Before a long recording is read. */
export function checkUsable({ elf, debugInfo, file }: Binary): void {
  if (elf.section(".pseudo_probe") && elf.section(".pseudo_probe_desc")) {
    throw new HotlensError(
      "it has pseudo-probes, which are not read; build it without -fpseudo-probe-for-profiling, or use llvm-profgen",
      { file },
    );
  }
  if (!debugInfo.file) throw new HotlensError(`a sample profile needs debug information; ${BUILD_ADVICE}`, { file });
}

function hasVariable({ image }: Binary, name: string): boolean {
  return image.symbolTables.some((table) => {
    for (let i = 0; i < table.length; i++) if (table.type(i) === STT_OBJECT && table.name(i) === name) return true;
    return false;
  });
}

/** An instruction ran as often as all the ranges that cover it. */
function instructionCounts({ binary, ranges }: RangeCounts): Map<BinaryFunction, Float64Array> {
  const steps = new Map<BinaryFunction, Float64Array>();
  for (const { from, to, count } of ranges) {
    const fn = binary.functionAt(from)!;
    const own = steps.getOrInsertComputed(fn, () => new Float64Array(fn.code.length + 1));
    own[fn.code.indexAt(from)] += count;
    own[fn.code.indexAt(to) + 1] -= count;
  }
  for (const own of steps.values()) for (let i = 1; i < own.length; i++) own[i] += own[i - 1];
  return steps;
}

interface LineCounts extends Required<SampleLocation> {
  count: number;
  targets: Map<string, number>;
}

/** A function, or one inlined call of it at `site`. */
class BodyCounts {
  readonly name: string;
  readonly site: SampleLocation;
  total = 0;
  head = 0;
  readonly lines = new Map<string, LineCounts>();
  readonly inlinees = new Map<string, BodyCounts>();

  constructor(name: string, site: SampleLocation = { line: 0 }) {
    this.name = name;
    this.site = site;
  }

  data(sumTotals: boolean): SampleBody & SampleLocation {
    const lines = Array.from(this.lines.values(), ({ targets, ...line }) => (
      { ...line, targets: Array.from(targets, ([name, count]) => ({ name, count })) }
    ));
    const inlinees = [...this.inlinees.values()].filter(({ name }) => !INITIALISER.test(name))
      .map((inlinee) => inlinee.data(sumTotals));
    const sum = lines.reduce((sum, { count }) => sum + count, 0) +
      inlinees.reduce((sum, { total }) => sum + Number(total), 0);
    return { name: this.name, ...this.site, total: sumTotals ? sum : this.total, lines, inlinees };
  }
}

/** Where an instruction's count goes. */
interface CountTarget {
  /** Its function, and the inlined calls down to its own. */
  bodies: BodyCounts[];
  line: LineCounts;
  factor: number;
}

class ProfileBuilder {
  readonly #binary: Binary;
  readonly #flowSensitive: boolean;
  readonly #functions = new Map<string, BodyCounts>();
  readonly #names = new Map<SourceFunction, string>();
  #placed = 0;
  /** The count of instructions whose function the debug information does not name, or not with its first line. */
  #unplaced = 0;

  constructor(binary: Binary, flowSensitive: boolean) {
    this.#binary = binary;
    this.#flowSensitive = flowSensitive;
  }

  /** A line ran as often as the most frequent of its instructions. */
  addInstructions({ code, isPlt }: BinaryFunction, counts: Float64Array | undefined): void {
    let frames: readonly SourceFrame[] | undefined;
    let target: CountTarget | undefined;
    for (let i = 0; i < code.length && !isPlt; i++) {
      const own = this.#binary.debugInfo.frames(code.address(i));
      if (own !== frames) target = this.#targetOf(frames = own);
      const count = counts?.[i] ?? 0;
      if (target && own.at(-1)!.function!.line > 0) this.#placed += count;
      else this.#unplaced += count;
      if (!target) continue;
      target.line.count = Math.max(target.line.count, count * target.factor);
      for (const body of target.bodies) body.total += count * code.size(i);
    }
  }

  /** A branch is a call by its target alone, so tail calls count. */
  addBranch(from: number, to: number, count: number): void {
    const callee = this.#binary.functionAt(to)?.start === to ? this.nameAt(to) : undefined;
    if (callee === undefined) return;
    this.#function(callee).head += count;
    const targets = this.#targetOf(this.#binary.debugInfo.frames(from))?.line.targets;
    targets?.set(callee, (targets.get(callee) ?? 0) + count);
  }

  nameAt(address: number): string | undefined {
    const source = this.#binary.debugInfo.functionAt(address);
    return source && this.#nameOf(source);
  }

  /** Throws if the profile would be of no use, and warns if much is missing from it. */
  check(): string[] {
    const { file } = this.#binary;
    if (this.#placed + this.#unplaced === 0) throw new HotlensError("none of its code was seen to run", { file });
    const share = this.#unplaced / (this.#placed + this.#unplaced);
    const fault = "ran in functions whose first line its debug information does not give";
    if (share === 1) throw new HotlensError(`all that was counted ${fault}; ${BUILD_ADVICE}`, { file });
    return share > NOTABLE_UNPLACED ? [`${file}: ${formatShare(share, 0)} of the count ${fault}; ${BUILD_ADVICE}`] : [];
  }

  *functions(sumTotals: boolean): Generator<SampleFunction> {
    for (const body of this.#functions.values()) {
      if (INITIALISER.test(body.name)) continue;
      // The newest branch of a sample has no range, so a call may have been seen more often than its line.
      for (const line of body.lines.values()) {
        line.count = Math.max(line.count, line.targets.values().reduce((sum, count) => sum + count, 0));
      }
      yield { ...body.data(sumTotals), head: body.head };
    }
  }

  #targetOf(frames: readonly SourceFrame[]): CountTarget | undefined {
    if (frames.length === 0 || frames.some((frame) => !frame.function)) return undefined;
    const bodies = [this.#function(this.#nameOf(frames.at(-1)!.function!))];
    for (let depth = frames.length - 1; depth > 0; depth--) {
      const site = this.#locationOf(frames[depth]);
      const name = this.#nameOf(frames[depth - 1].function!);
      const key = `${site.line}.${site.discriminator} ${name}`;
      bodies.push(bodies.at(-1)!.inlinees.getOrInsertComputed(key, () => new BodyCounts(name, site)));
    }
    const location = this.#locationOf(frames[0]);
    const line = bodies.at(-1)!.lines.getOrInsertComputed(
      `${location.line}.${location.discriminator}`,
      () => ({ ...location, count: 0, targets: new Map() }),
    );
    return { bodies, line, factor: this.#flowSensitive ? 1 : duplicationFactor(frames[0].discriminator) };
  }

  /** The compiler works out the same offset, so line 0 and lines above the function's own wrap around. */
  #locationOf({ line, discriminator, function: source }: SourceFrame): Required<SampleLocation> {
    return {
      line: (line - source!.line) & LINE_OFFSET_MASK,
      discriminator: this.#flowSensitive ? discriminator : baseDiscriminator(discriminator),
    };
  }

  #function(name: string): BodyCounts {
    return this.#functions.getOrInsertComputed(name, () => new BodyCounts(name));
  }

  #nameOf(source: SourceFunction): string {
    return this.#names.getOrInsertComputed(source, () => canonicalName(source.symbol ?? source.name, "selected", true));
  }
}

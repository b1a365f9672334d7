/** The unwind rules of the files that a recording saw. */
import { PLT_SECTION } from "../binary/plt_stubs.ts";
import { CallFrames, type FrameRules, type RegisterRule } from "../elf/call_frames.ts";
import type { ElfFile, Section, Segment } from "../elf/elf_file.ts";
import type { ObservedModule } from "../observation/places.ts";
import type { KnownFiles } from "../observation/unwinder.ts";
import { codeSegments, fromFileOffset } from "./addresses.ts";
import { findFile, VDSO } from "./files.ts";
import { type FrameMachine, REGISTER_COUNT } from "./frame_machines.ts";
import { fitsMappings, isSameBuild } from "./identity.ts";
import { hasNameOf } from "./named_binary.ts";

/** What the user said of the files that ran. */
export interface GivenFiles {
  readonly symfs: readonly string[];
  readonly binary: ElfFile | undefined;
  readonly ignoreBuildId?: boolean;
}

/** How to get from a frame to its caller's. */
export class UnwindStep {
  readonly rules: FrameRules;
  /** Nearly all rules say that a register was saved in the frame: the register and its offset from the CFA, in turn. */
  readonly saved: Int32Array;
  readonly others: readonly (readonly [register: number, rule: RegisterRule])[];
  /** Whether the frame is a thread's first. */
  readonly isLast: boolean;

  constructor(rules: FrameRules) {
    this.rules = rules;
    this.isLast = rules.registers.get(rules.returnColumn)?.kind === "undefined";
    const known = [...rules.registers].filter(([register]) => register < REGISTER_COUNT);
    this.saved = Int32Array.from(
      known.flatMap(([register, rule]) => rule.kind === "at offset" ? [register, rule.offset] : []),
    );
    this.others = known.filter(([, { kind }]) => kind !== "at offset");
  }
}

interface FileRules {
  readonly machine: number;
  readonly frames: CallFrames;
  readonly code: readonly Segment[];
  readonly stubs: readonly Section[];
  readonly steps: StepsByOffset;
}

const RECENT_STEPS = 1 << 12;

/** By the offset into a file; `null` where the way ends. Every frame is looked up, so recent ones are kept in front. */
class StepsByOffset {
  readonly #all = new Map<number, UnwindStep | null>();
  readonly #recentOffsets = new Float64Array(RECENT_STEPS).fill(NaN);
  readonly #recent = new Array<UnwindStep | null | undefined>(RECENT_STEPS).fill(undefined);

  get(offset: number): UnwindStep | null | undefined {
    const slot = offset & RECENT_STEPS - 1;
    if (this.#recentOffsets[slot] === offset) return this.#recent[slot];
    const step = this.#all.get(offset);
    if (step !== undefined) {
      this.#recentOffsets[slot] = offset;
      this.#recent[slot] = step;
    }
    return step;
  }

  set(offset: number, step: UnwindStep | null): void {
    this.#all.set(offset, step);
  }
}

export class UnwindTables {
  readonly #known: KnownFiles;
  readonly #given: GivenFiles;
  /** By the `id` of the module; `null` if its file was not found. */
  readonly #files: (FileRules | null)[] = [];
  readonly #steps = new Map<FrameRules, UnwindStep>();

  constructor(known: KnownFiles, given: GivenFiles) {
    this.#known = known;
    this.#given = given;
  }

  /** Nothing, if the file that ran is not at hand or its rules are damaged. */
  stepAt(module: ObservedModule, offset: number, machine: FrameMachine, isLeaf: boolean): UnwindStep | null {
    if (module.addressing !== "file") return this.#stepBy(machine.byFramePointer);
    let file = this.#files[module.id];
    if (file === undefined) file = this.#files[module.id] = this.#open(module);
    let step = file?.machine === machine.id ? file.steps.get(offset) : null;
    if (step === undefined) file!.steps.set(offset, step = this.#find(file!, offset, machine));
    if (isLeaf || !machine.atSignalReturn || module.path !== VDSO) return step;
    return step && step.rules !== machine.byFramePointer ? step : this.#stepBy(machine.atSignalReturn);
  }

  #find({ frames, code, stubs }: FileRules, offset: number, machine: FrameMachine): UnwindStep | null {
    const address = fromFileOffset(code, offset);
    const rules = address < 0 ? "damaged" : frames.rulesAt(address);
    if (rules !== "none") return rules === "damaged" ? null : this.#stepBy(rules);
    const isStub = stubs.some((section) => address >= section.address && address < section.address + section.size);
    return this.#stepBy(isStub ? machine.atEntry : machine.byFramePointer);
  }

  #stepBy(rules: FrameRules): UnwindStep {
    return this.#steps.getOrInsertComputed(rules, () => new UnwindStep(rules));
  }

  #open(module: ObservedModule): FileRules | null {
    const elf = this.#fileOf({ ...module, buildId: module.buildId ?? this.#known.buildIds.get(module.path) });
    if (!elf) return null;
    module.unwoundBy = elf.buildId ?? "";
    return {
      machine: elf.header.machine,
      frames: new CallFrames(elf),
      code: codeSegments(elf),
      stubs: elf.sections.filter(({ name }) => PLT_SECTION.test(name)),
      steps: new StepsByOffset(),
    };
  }

  #fileOf(module: ObservedModule): ElfFile | undefined {
    const { binary, symfs, ignoreBuildId } = this.#given;
    if (binary && isSameBuild(module.buildId, binary.buildId)) return binary;
    if (binary && hasNameOf(module, binary)) {
      const isUnproven = module.buildId === undefined || binary.buildId === undefined;
      if (ignoreBuildId || (isUnproven && fitsMappings(module, binary))) return binary;
    }
    const found = findFile(module, this.#known.host, { symfs, recording: this.#known.recording }, () => undefined);
    return "elf" in found ? found.elf : undefined;
  }
}

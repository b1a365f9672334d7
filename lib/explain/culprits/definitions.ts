/** The user's own source functions in some machine code, each with what the code shows of its lines. */
import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { SourceFrame } from "../../dwarf/debug_info.ts";
import { type SourceMap, WrittenFunction } from "../../run/source_map.ts";
import type { SideName } from "../../stats/sides.ts";
import { datumAt } from "./data.ts";
import { isOwnFile, isOwnSymbol } from "./own_code.ts";

/** A function of the same binary, or the symbol of another's. */
export type CallTarget = BinaryFunction | string;

/** What became of one source line, in all copies of its function. */
export class LineCode {
  readonly columns = new Set<number>();
  /** In its instructions, and in the data that they refer to. */
  readonly constants = new Set<number>();
  /** The same, as often as each occurs. */
  readonly occurrences: number[] = [];
  /** Those in the user's functions that were inlined here, to which the line may have passed them. */
  readonly innerConstants = new Set<number>();
  /** Of fields, and what is added to a number in the form of an address. */
  readonly offsets = new Set<number>();
  /** The initial values of the variables that it uses, by their symbols. */
  readonly variables = new Map<string, string>();
  readonly operations = new Set<number>();
  /** The functions that the line names and that were inlined, with the instructions of each. */
  readonly inlined = new Map<WrittenFunction, number>();
  /** The calls that the line leads to, each with the inlined function, named on the line, that it lies in. */
  readonly calls: { target: CallTarget; through: WrittenFunction | undefined }[] = [];
}

/** One function in the text of the source. The instances of a template are one. */
export class Definition {
  readonly side: SideName;
  readonly written: WrittenFunction;
  readonly keys = new Set<string>();
  /** Its names with their template arguments, which Rust's symbols lack. */
  readonly instances = new Set<string>();
  /** The lines at which its copies start, whose code makes the stack frame. */
  readonly entryLines = new Set<number>();
  /** The functions of the binary that hold its code, and those of them that are copies of it. */
  readonly hosts = new Set<BinaryFunction>();
  readonly copies = new Set<BinaryFunction>();
  /** Line 0 has the code without a line in its file: all of it, where there is no debug information. */
  readonly lines = new Map<number, LineCode>();
  /** Those that it was inlined into. */
  readonly inlinedInto = new Set<Definition>();
  /** For one of the new build, the line of its partner that each line was. */
  readonly oldLines = new Map<number, number>();
  /** The same function in the other build. */
  partner: Definition | undefined;
  /** The last that has code. */
  lastLine = 0;

  constructor(side: SideName, written: WrittenFunction) {
    this.side = side;
    this.written = written;
  }

  get hasLines(): boolean {
    return this.written.file !== "" && this.written.line > 0;
  }
}

/** A line of the user's own code. */
export interface OwnFrame {
  readonly definition: Definition;
  readonly line: number;
}

/** The definitions of one build. */
export class Definitions {
  readonly map: SourceMap;
  /** The constants in each function that was read, whether or not they have a line. */
  readonly constants = new Map<BinaryFunction, Set<number>>();
  readonly #side: SideName;
  readonly #byPlace = new Map<string, Definition>();
  readonly #byWritten = new Map<WrittenFunction, Definition | undefined>();
  /** By instruction, innermost first. */
  readonly #frames = new Map<BinaryFunction, (readonly OwnFrame[])[]>();

  constructor(side: SideName, map: SourceMap) {
    this.#side = side;
    this.map = map;
  }

  get all(): Definition[] {
    return [...this.#byPlace.values()];
  }

  /** Without `withLines`, the function is taken to have no debug information. */
  read(host: BinaryFunction, withLines: boolean): void {
    if (this.#frames.has(host)) return;
    const { code } = host;
    const whole = withLines ? undefined : this.#ofSymbol(host);
    const all: (readonly OwnFrame[])[] = [];
    const everywhere = this.constants.getOrInsert(host, new Set());
    let last: readonly SourceFrame[] | undefined;
    let own: (OwnFrame & { column: number; inner: WrittenFunction | undefined })[] = [];
    for (let i = 0; i < code.length; i++) {
      const frames = withLines ? this.map.framesAt(host, code.address(i)) : undefined;
      if (i === 0 || frames !== last) {
        own = frames
          ? this.#ownFrames(host, frames)
          : whole
          ? [{ definition: whole, line: 0, column: 0, inner: undefined }]
          : [];
      }
      last = frames;
      const target = callTarget(host, i);
      // The call of a split-off part has the line of whatever came before it.
      all.push(target && own.length > 0 && isOwnPart(target, own[0].definition) ? own.slice(1) : own);
      if (code.flow(i) === Flow.Nop) continue;
      const datum = withLines ? datumAt(host, i) : undefined;
      const constants = code.operand(i) === Operand.Immediate ? [code.value(i)] : datum?.values ?? [];
      for (const constant of constants) everywhere.add(constant);
      if (i === 0) own.at(-1)?.definition.entryLines.add(own.at(-1)!.line);
      own.forEach(({ definition, line, column, inner }, depth) => {
        const facts = definition.lines.getOrInsertComputed(line, () => new LineCode());
        definition.lastLine = Math.max(definition.lastLine, line);
        definition.hosts.add(host);
        if (column > 0) facts.columns.add(column);
        if (inner) facts.inlined.set(inner, (facts.inlined.get(inner) ?? 0) + 1);
        if (target && !isOwnPart(target, definition)) facts.calls.push({ target, through: inner });
        for (const constant of constants) facts[depth > 0 ? "innerConstants" : "constants"].add(constant);
        if (depth > 0) return void own[depth - 1].definition.inlinedInto.add(definition);
        facts.occurrences.push(...constants);
        if (datum?.symbol) facts.variables.set(datum.symbol, datum.values.join());
        if (code.operand(i) === Operand.Displacement) facts.offsets.add(code.value(i));
        if (code.flow(i) === Flow.Next && !code.isCopy(i)) facts.operations.add(code.opcode(i));
      });
    }
    this.#frames.set(host, all);
    (whole ?? (withLines ? this.of(this.map.ownFunction(host)) : undefined))?.copies.add(host);
  }

  /** Nothing for a host that was not read, or an instruction of library code. */
  framesAt(host: BinaryFunction, instruction: number): readonly OwnFrame[] {
    const frames = this.#frames.get(host);
    if (!frames) return [];
    if (frames[instruction]?.length) return frames[instruction];
    const definition = this.copied(host);
    return definition ? [{ definition, line: 0 }] : [];
  }

  /** The definition that a host which was read is a copy of. */
  copied(host: BinaryFunction): Definition | undefined {
    if (!this.#frames.has(host)) return undefined;
    const definition = this.#byPlace.get(`#${host.binary.file}#${host.id}`) ??
      this.#byWritten.get(this.map.ownFunction(host));
    return definition?.copies.has(host) ? definition : undefined;
  }

  /** Nothing for library code. */
  of(written: WrittenFunction): Definition | undefined {
    return this.#byWritten.getOrInsertComputed(written, () => {
      if (!isOwnFile(written.file)) return undefined;
      const place = `${written.file}:${written.line}:${written.bareName}`;
      const definition = this.#byPlace.getOrInsertComputed(place, () => new Definition(this.#side, written));
      definition.keys.add(written.key);
      return definition;
    });
  }

  #ofSymbol(host: BinaryFunction): Definition | undefined {
    if (host.isPlt || host.isUnnamed || !isOwnSymbol(host.symbol)) return undefined;
    const { symbol } = host;
    const definition = new Definition(
      this.#side,
      new WrittenFunction({ symbol, name: symbol, scope: "", file: "", line: 0 }),
    );
    this.#byPlace.set(`#${host.binary.file}#${host.id}`, definition);
    return definition;
  }

  #ownFrames(host: BinaryFunction, frames: readonly SourceFrame[]) {
    const written = frames.map((frame) =>
      frame.function ? this.map.written(frame.function) : this.map.ownFunction(host)
    );
    return frames.flatMap(({ file, line, column }, depth) => {
      const definition = this.of(written[depth]);
      if (!definition) return [];
      definition.instances.add(`${written[depth].key} ${frames[depth].function?.name}`);
      // GCC splits a function and inlines the part again, as if it called itself from no line of its body.
      if (written[depth - 1] === written[depth] && line <= written[depth].line) return [];
      // Only Rust gives the code of a macro the macro's own lines.
      const isInBody = file === definition.written.file && (line >= definition.written.line || file.endsWith(".rs"));
      return { definition, line: isInBody ? line : 0, column: isInBody ? column : 0, inner: written[depth - 1] };
    });
  }
}

/** Whether a call goes to a part of the calling function that the compiler split off. */
function isOwnPart(target: CallTarget, { written }: Definition): boolean {
  return typeof target === "object" && target.symbol.startsWith(`${written.symbol ?? written.bareName}.part.`);
}

/** What an instruction calls or jumps away to, where the code shows it. */
export function callTarget(host: BinaryFunction, instruction: number): CallTarget | undefined {
  if (host.code.flow(instruction) < Flow.Call) return undefined;
  const callee = host.calleeAt(instruction);
  if (callee?.isPlt) return callee.symbol.replace(/@.*/, "");
  return callee ?? host.importAt(instruction)?.replace(/@.*/, "");
}

export function targetsIn(fn: BinaryFunction): CallTarget[] {
  return Array.from({ length: fn.code.length }, (_, i) => callTarget(fn, i)).filter((target) => target !== undefined);
}

/** Call frame information: how to get the caller's registers at any instruction (DWARF 5, 6.4). */
import { ByteReader } from "../io/byte_reader.ts";
import { HotlensError } from "../io/error.ts";
import { type CommonEntry, readCie, readFormat, readFrames, type UnwindEntries } from "./eh_frame.ts";
import type { ElfFile } from "./elf_file.ts";

/** Where the caller's value of a register is. The CFA is the caller's stack pointer. */
export type RegisterRule =
  | { readonly kind: "undefined" }
  | { readonly kind: "at offset" | "is offset"; readonly offset: number }
  | { readonly kind: "in register"; readonly register: number }
  | { readonly kind: "at expression" | "is expression"; readonly expression: Uint8Array };

/** What holds at an instruction. A register without a rule keeps its value. */
export interface FrameRules {
  /** The CFA is a register plus an offset, unless there is an expression. */
  cfaRegister: number;
  cfaOffset: number;
  cfaExpression: Uint8Array | undefined;
  /** By DWARF's number. */
  readonly registers: Map<number, RegisterRule>;
  readonly returnColumn: number;
  /** Whether the frame is a signal's, so that its caller was interrupted rather than making a call. */
  readonly isSignal: boolean;
}

/** The rules of a stretch of a function, counted from its start. */
interface FrameRow {
  readonly start: number;
  readonly end: number;
  readonly rules: FrameRules;
}

const DW_CFA_nop = 0x00;
const DW_CFA_advance_loc1 = 0x02;
const DW_CFA_advance_loc2 = 0x03;
const DW_CFA_advance_loc4 = 0x04;
const DW_CFA_offset_extended = 0x05;
const DW_CFA_restore_extended = 0x06;
const DW_CFA_undefined = 0x07;
const DW_CFA_same_value = 0x08;
const DW_CFA_register = 0x09;
const DW_CFA_remember_state = 0x0a;
const DW_CFA_restore_state = 0x0b;
const DW_CFA_def_cfa = 0x0c;
const DW_CFA_def_cfa_register = 0x0d;
const DW_CFA_def_cfa_offset = 0x0e;
const DW_CFA_def_cfa_expression = 0x0f;
const DW_CFA_expression = 0x10;
const DW_CFA_offset_extended_sf = 0x11;
const DW_CFA_def_cfa_sf = 0x12;
const DW_CFA_def_cfa_offset_sf = 0x13;
const DW_CFA_val_offset = 0x14;
const DW_CFA_val_offset_sf = 0x15;
const DW_CFA_val_expression = 0x16;
const DW_CFA_AARCH64_negate_ra_state_with_pc = 0x2c;
const DW_CFA_AARCH64_negate_ra_state = 0x2d;
const DW_CFA_GNU_args_size = 0x2e;
/** These three have an operand in their low six bits. */
const DW_CFA_advance_loc = 0x40;
const DW_CFA_offset = 0x80;
const DW_CFA_restore = 0xc0;
/** Compilers nest one or two. */
const MAX_REMEMBERED = 64;

/** A file's `.eh_frame`. It keeps nothing else of the file in memory. */
export class CallFrames {
  readonly #entries: UnwindEntries;
  readonly #reader: ByteReader;
  /** What has been worked out, by the offset of its entry. */
  readonly #common = new Map<number, { cie: CommonEntry; initial: FrameRules }>();
  readonly #rows = new Map<number, FrameRow[]>();

  constructor(elf: ElfFile) {
    const section = elf.section(".eh_frame");
    this.#entries = readFrames(elf, () => {});
    const bytes = section && this.#entries.length > 0 ? elf.sectionBytes(section).slice() : new Uint8Array(0);
    this.#reader = new ByteReader(bytes);
  }

  /** At a link-time address. The instructions that share a row get one object. */
  rulesAt(address: number): FrameRules | "none" | "damaged" {
    const entry = this.#entries.around(address);
    if (!entry) return "none";
    const distance = address - entry.address;
    const rows = this.#rows.getOrInsertComputed(entry.offset, () => []);
    const known = rows.find(({ start, end }) => distance >= start && distance < end);
    if (known) return known.rules;
    try {
      const { cie, initial } = this.#commonAt(entry.offset + 4 - this.#reader.seek(entry.offset + 4).u32());
      const own = this.#entryAt(entry.offset);
      // The address, the size, and the augmentation.
      readFormat(own, cie.address & 15);
      readFormat(own, cie.address & 15);
      if (cie.isAugmented) own.skip(own.uleb());
      rows.push(runProgram(own, cie, distance, initial));
      return rows.at(-1)!.rules;
    } catch (error) {
      if (error instanceof HotlensError) return "damaged";
      throw error;
    }
  }

  #commonAt(offset: number): { cie: CommonEntry; initial: FrameRules } {
    return this.#common.getOrInsertComputed(offset, () => {
      const reader = this.#entryAt(offset);
      const cie = readCie(reader);
      return { cie, initial: runProgram(reader, cie, Infinity, undefined).rules };
    });
  }

  /** Past its length and its CIE's id or distance. */
  #entryAt(offset: number): ByteReader {
    const reader = this.#reader.seek(offset);
    return reader.section(reader.u32(), "an entry of .eh_frame").seek(4);
  }
}

function copyOf(rules: FrameRules): FrameRules {
  return { ...rules, registers: new Map(rules.registers) };
}

/** Gives the row that holds `distance` bytes into the function. `initial` is the outcome of the CIE's own program. */
function runProgram(reader: ByteReader, cie: CommonEntry, distance: number, initial: FrameRules | undefined): FrameRow {
  const { codeAlignment, dataAlignment, returnColumn, isSignal } = cie;
  let rules: FrameRules = initial
    ? copyOf(initial)
    : { cfaRegister: -1, cfaOffset: 0, cfaExpression: undefined, registers: new Map(), returnColumn, isSignal };
  const remembered: FrameRules[] = [];
  const uleb = () => Number(reader.uleb());
  const set = (register: number, rule: RegisterRule | undefined) =>
    rule ? rules.registers.set(register, rule) : rules.registers.delete(register);
  const restore = (register: number) => set(register, initial?.registers.get(register));
  const defineCfa = (cfaRegister: number, cfaOffset: number) =>
    Object.assign(rules, { cfaRegister, cfaOffset, cfaExpression: undefined });
  let start = 0;
  let location = 0;
  while (reader.remaining > 0 && location <= distance) {
    start = location;
    const byte = reader.u8();
    switch (byte & 0xc0 || byte) {
      case DW_CFA_advance_loc:
        location += (byte & 0x3f) * codeAlignment;
        break;
      case DW_CFA_advance_loc1:
        location += reader.u8() * codeAlignment;
        break;
      case DW_CFA_advance_loc2:
        location += reader.u16() * codeAlignment;
        break;
      case DW_CFA_advance_loc4:
        location += reader.u32() * codeAlignment;
        break;
      case DW_CFA_offset:
        set(byte & 0x3f, { kind: "at offset", offset: uleb() * dataAlignment });
        break;
      case DW_CFA_offset_extended:
      case DW_CFA_val_offset:
        set(uleb(), { kind: byte === DW_CFA_val_offset ? "is offset" : "at offset", offset: uleb() * dataAlignment });
        break;
      case DW_CFA_offset_extended_sf:
      case DW_CFA_val_offset_sf: {
        const kind = byte === DW_CFA_val_offset_sf ? "is offset" : "at offset";
        set(uleb(), { kind, offset: reader.sleb() * dataAlignment });
        break;
      }
      case DW_CFA_expression:
      case DW_CFA_val_expression: {
        const kind = byte === DW_CFA_expression ? "at expression" : "is expression";
        set(uleb(), { kind, expression: reader.take(reader.uleb()) });
        break;
      }
      case DW_CFA_restore:
        restore(byte & 0x3f);
        break;
      case DW_CFA_restore_extended:
        restore(uleb());
        break;
      case DW_CFA_undefined:
        set(uleb(), { kind: "undefined" });
        break;
      case DW_CFA_same_value:
        set(uleb(), undefined);
        break;
      case DW_CFA_register:
        set(uleb(), { kind: "in register", register: uleb() });
        break;
      case DW_CFA_remember_state:
        if (remembered.push(copyOf(rules)) > MAX_REMEMBERED) throw reader.error("too many states are remembered");
        break;
      case DW_CFA_restore_state:
        if (remembered.length === 0) throw reader.error("no state is remembered");
        rules = remembered.pop()!;
        break;
      case DW_CFA_def_cfa:
        defineCfa(uleb(), uleb());
        break;
      case DW_CFA_def_cfa_sf:
        defineCfa(uleb(), reader.sleb() * dataAlignment);
        break;
      case DW_CFA_def_cfa_register:
        defineCfa(uleb(), rules.cfaOffset);
        break;
      case DW_CFA_def_cfa_offset:
        rules.cfaOffset = uleb();
        break;
      case DW_CFA_def_cfa_offset_sf:
        rules.cfaOffset = reader.sleb() * dataAlignment;
        break;
      case DW_CFA_def_cfa_expression:
        rules.cfaExpression = reader.take(reader.uleb());
        break;
      case DW_CFA_GNU_args_size:
        uleb();
        break;
      // Whether or not a return address is signed, only the bits of an address are read of it.
      case DW_CFA_AARCH64_negate_ra_state:
      case DW_CFA_AARCH64_negate_ra_state_with_pc:
      case DW_CFA_nop:
        break;
      default:
        throw reader.error(`unknown call frame instruction ${byte}`);
    }
  }
  return { start, end: location > distance ? location : Infinity, rules };
}

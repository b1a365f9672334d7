/** The report of `llvm-profdata show --sample --show-sec-info-only`. */
import * as sections from "../../../profile/sample/sections.ts";

const { partial, contextSensitive, preInlined, flowSensitive } = sections.SUMMARY_FLAGS;

const TYPES = new Map<unknown, [name: string, flags?: Record<string, number>]>([
  [0, ["InvalidSection"]],
  [sections.SUMMARY, ["ProfileSummarySection", {
    partial,
    "context": contextSensitive,
    preInlined,
    "fs-discriminator": flowSensitive,
  }]],
  [sections.NAME_TABLE, ["NameTableSection", {
    fixlenmd5: sections.FIXED_LENGTH_MD5,
    md5: sections.MD5_NAMES,
    uniq: sections.UNIQUE_SUFFIXES,
  }]],
  [sections.SYMBOL_LIST, ["ProfileSymbolListSection"]],
  [sections.OFFSET_TABLE, ["FuncOffsetTableSection", { ordered: sections.ORDERED }]],
  [sections.METADATA, ["FunctionMetadata", { probe: sections.HAS_CHECKSUMS, attr: sections.HAS_ATTRIBUTES }]],
  [sections.CONTEXT_TABLE, ["CSNameTableSection"]],
  [sections.FUNCTIONS, ["LBRProfileSection"]],
]);

export function* sectionsText(table: readonly sections.ProfileSection[]): Generator<string> {
  const set = (names: Record<string, number>, flags: number) =>
    Object.keys(names).filter((name) => flags & names[name]);
  for (const { type, commonFlags, ownFlags, offset, size } of table) {
    const [name, own = {}] = TYPES.get(type) ?? ["UnknownSection"];
    const flags = [
      ...set({ compressed: sections.COMPRESSED, flat: sections.FLAT }, commonFlags),
      ...set(own, ownFlags),
    ];
    const shown = flags.filter((flag) => flag !== "md5" || !flags.includes("fixlenmd5"));
    yield `${name} - Offset: ${offset}, Size: ${size}, Flags: {${shown.join(",")}}\n`;
  }
  yield `Header Size: ${table[0]?.offset ?? 0}\n`;
  yield `Total Sections Size: ${table.reduce((sum, { size }) => sum + size, 0)}\n`;
  yield `File Size: ${table.reduce((end, { offset, size }) => Math.max(end, offset + size), 0)}\n`;
}

/** The first line of a PERFTEXT container: `PERFTEXT;BUILDIDS=e3;MMAP=f62d;MAIN=83496;TASK=f42f;MEM=0;`. */
import { HotlensError, quoted } from "../../../io/error.ts";
import { decodeText } from "../../../io/text.ts";

/** In the order in which perf2bolt writes them. */
export const SECTION_NAMES = ["BUILDIDS", "MMAP", "MAIN", "TASK", "MEM"] as const;
export type PerftextSectionName = typeof SECTION_NAMES[number];

export interface TextSection {
  name: PerftextSectionName;
  offset: number;
  size: number;
}

const MAGIC = "PERFTEXT";
const HEADER_COLUMNS = 132;

/** The sections in the order in which they are stored. */
export function parsePerftextHeader(head: Uint8Array, file: string): TextSection[] {
  const fail = (reason: string) => new HotlensError(reason, { file, line: 1 });
  const newline = head.indexOf(10);
  if (newline < 0) throw fail("the PERFTEXT header has no newline at its end");
  const [magic, ...items] = decodeText(head, 0, newline).split(";").map((item) => item.trim());
  if (magic !== MAGIC) throw fail(`wrong magic: expected the header to start with ${MAGIC}, found ${quoted(magic)}`);
  let end = newline + 1;
  const sections = items.filter((item) => item !== "").map((item): TextSection => {
    const [written, length] = item.split(/=(.*)/s);
    const name = SECTION_NAMES.find((name) => name === written);
    if (!name) {
      throw fail(`unknown section ${quoted(written)} in the PERFTEXT header; expected ${SECTION_NAMES.join(", ")}`);
    }
    if (!/^(0x)?[0-9a-f]{1,16}$/i.test(length ?? "")) {
      throw fail(`the length of section ${name} is not a hex number: ${quoted(length ?? "")}`);
    }
    const offset = end;
    const size = parseInt(length, 16);
    end += size;
    return { name, offset, size };
  });
  if (sections.length === 0) throw fail("the PERFTEXT header lists no sections");
  return sections;
}

export function formatPerftextHeader(sections: Readonly<Record<PerftextSectionName, { size: number }>>): string {
  const items = SECTION_NAMES.map((name) => `${name}=${sections[name].size.toString(16)};`);
  return `${`${MAGIC};${items.join("")}`.padEnd(HEADER_COLUMNS)}\n`;
}

/** Finds a block by whatever a table, a finding or a graph says of it. */
import { HotlensError, quoted } from "../../io/error.ts";
import { blockLabel } from "../../table/numbers.ts";
import type { ViewOptions } from "../render/options.ts";
import { shortenName } from "../render/shorten.ts";
import { deltaOf, type FlowBlock, type FlowChart, largest } from "./flow.ts";

type Focus = NonNullable<ViewOptions["focus"]>;

const LONGEST_NAME = 100;

/** The index of the block. */
export function findBlock(flow: FlowChart, focus: Focus): number {
  const index = searchBlock(flow, focus);
  if (index >= 0) return index;
  throw new HotlensError(
    `${shortenName(flow.name, LONGEST_NAME)} has no block ${quoted(textOf(focus))}: ` +
      'focus takes a label such as "b0", an address, a line such as "vm.cpp:28", or a row of blocks() or lines()',
  );
}

/** The same, or -1. */
export function searchBlock({ blocks }: FlowChart, focus: Focus): number {
  const text = textOf(focus);
  const withLabel = (label: string) =>
    blocks.findIndex((block) => block.label === label || block.aliases?.includes(label));

  const [, label, address] = /^((?:b|old)\d+)(?: \((0x[\da-f]+)\))?$/.exec(text.toLowerCase()) ?? [];
  if (label) {
    const index = withLabel(label);
    // The members of a family all have a `b0`, and the address tells which one is meant.
    return index >= 0 && address && !blocks[index].sides.some((own) => holds(own, BigInt(address))) ? -1 : index;
  }
  if (/^(0x[\da-f]+|\d+)$/i.test(text)) {
    const numbered = [withLabel(`b${text}`), withLabel(`old${text}`)];
    // The two builds of a diff may use the same addresses; the after side has the first claim.
    const placed = [1, 0].map((side) => blocks.findIndex(({ sides }) => holds(sides[side], BigInt(text))));
    return [...numbered, ...placed].find((index) => index >= 0) ?? -1;
  }
  const [, file, line] = /^(.+):(\d+)$/.exec(text) ?? [];
  return file ? blockOfLine(blocks, file, Number(line)) : -1;
}

function holds(own: FlowBlock["sides"][number], address: bigint): boolean {
  return own !== undefined && address >= own.address && address < own.address + BigInt(own.size);
}

/** Of the blocks with code of that line, the one that changed most, or else cost most. */
function blockOfLine(blocks: readonly FlowBlock[], file: string, line: number): number {
  const cost = (block: FlowBlock) => largest(block.sides.map((own) => own?.cost));
  const ranked = blocks.toSorted((a, b) => Math.abs(deltaOf(b)) - Math.abs(deltaOf(a)) || cost(b) - cost(a));
  for (const side of [1, 0]) {
    const found = ranked.find((block) =>
      block.sides[side] && block.code().some(({ sides }) => {
        const source = sides[side]?.source;
        return source?.line === line && (source.file === file || source.file.endsWith(`/${file}`));
      })
    );
    if (found) return blocks.indexOf(found);
  }
  return -1;
}

function textOf(focus: Focus): string {
  if (typeof focus !== "object") return String(focus).trim();
  const { block, beforeBlock, address, beforeAddress, location, file, line } = focus;
  const placed = (label: string, at?: string | null) => at ? `${label} (${at})` : label;
  if (typeof block === "number") return placed(blockLabel(block), address);
  if (typeof beforeBlock === "number") return placed(blockLabel(beforeBlock, true), beforeAddress);
  return location ?? (file && line ? `${file}:${line}` : "");
}

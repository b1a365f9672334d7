import { baseName, type SourceMap, type WrittenFunction } from "../../run/source_map.ts";
import { type BySide, bySide, inOrder, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { sharedEnding } from "../modules.ts";
import { columnBits, pairByOffset } from "./line_offset_pairing.ts";
import { follow, type LinePairing, SAME_LINES } from "./line_pairing.ts";
import { pairByText } from "./line_text_pairing.ts";

/** Lines past a function's last line with cost help to find out whether that one has shifted. */
const LINES_BEYOND = 30;
/** Further than this from a function's first line, or into a file, a line number is taken for damage. */
const MAX_LINES = 2 ** 20;

/** Which source file of one build is which of the other, whatever folders they were built in, and which line is which. */
export class SourceFiles {
  readonly #maps: BySide<SourceMap>;
  readonly #partners = bySide(() => new Map<string, string | undefined>());
  readonly #byBaseName: BySide<Map<string, string[]>>;
  readonly #shapes = bySide(() => new Map<string, number[]>());
  readonly #byText = new Map<string, Map<string, LinePairing | undefined>>();
  readonly #byShape = new Map<string, Map<string, LinePairing>>();

  /** `files` are those with cost. */
  constructor(maps: BySide<SourceMap>, files: BySide<Set<string>>) {
    this.#maps = maps;
    this.#byBaseName = bySide((side) => Map.groupBy(files[side], baseName));
  }

  /** Takes the pairs of functions so far, which show where renamed files went. */
  learn(functions: Map<WrittenFunction, WrittenFunction>): void {
    const moves = [...functions].map(([before, after]) => ({ before: before.file, after: after.file }));
    for (const side of SIDES) {
      for (const [file, own] of Map.groupBy(moves, (move) => move[side])) {
        const votes = [...Map.groupBy(own, (move) => move[otherSide(side)])];
        // One function that moved to another file must not take its old file with it.
        votes.sort(([a, forA], [b, forB]) =>
          sharedEnding(file, b) - sharedEnding(file, a) || forB.length - forA.length
        );
        if (file && votes[0][0]) this.#partners[side].set(file, votes[0][0]);
      }
    }
  }

  partner(side: SideName, file: string): string | undefined {
    return this.#partners[side].getOrInsertComputed(file, () => {
      const other = otherSide(side);
      const namesakes = this.#byBaseName[other].get(baseName(file)) ?? [];
      if (this.#maps[other].ownerOf(file)) return file;
      return namesakes.toSorted((a, b) => sharedEnding(file, b) - sharedEnding(file, a))[0];
    });
  }

  /** The pairing of two files' lines where their content is known: from their text, or as the same by checksum. */
  byContent(before: string, after: string): LinePairing | undefined {
    return this.#byText.getOrInsertComputed(before, () => new Map())
      .getOrInsertComputed(after, () => this.#compareContent(before, after));
  }

  /** Where a line is in the other build, if the content of both files is known and the line is unchanged. */
  keptLine(side: SideName, ownFile: string, ownLine: number): FileLine | undefined {
    const file = ownLine > 0 && this.partner(side, ownFile);
    const pairing = file && this.byContent(...inOrder(side, ownFile, file));
    const found = pairing && follow(pairing, side, ownLine);
    return found && found.isSame ? { file, line: found.line } : undefined;
  }

  /** For lines outside any function of their file, such as an included table of cases. */
  byFileOffset(before: string, after: string): LinePairing {
    return this.#byShape.getOrInsertComputed(before, () => new Map()).getOrInsertComputed(after, () => {
      const span = Math.max(this.#shapesOf("before", before).length, this.#shapesOf("after", after).length);
      return this.byOffset({ file: before, line: 1 }, { file: after, line: 1 }, span);
    });
  }

  /** Pairs the `span` lines that follow two places. */
  byOffset(before: FileLine, after: FileLine, span: number): LinePairing {
    const shapesFrom = (side: SideName, { file, line }: FileLine) => {
      const length = Math.min(span + LINES_BEYOND, MAX_LINES);
      const shapes = this.#shapesOf(side, file).slice(line, line + length);
      while (shapes.length < length) shapes.push(0);
      return { firstLine: line, shapes };
    };
    return pairByOffset(shapesFrom("before", before), shapesFrom("after", after));
  }

  /** By line. */
  #shapesOf(side: SideName, file: string): number[] {
    return this.#shapes[side].getOrInsertComputed(file, () => {
      const shapes: number[] = [];
      this.#maps[side].ownerOf(file)?.debugInfo.visitPositions(file, (line, column) => {
        if (line >= MAX_LINES) return;
        while (shapes.length <= line) shapes.push(0);
        shapes[line] |= columnBits(column);
      });
      return shapes;
    });
  }

  #compareContent(beforeFile: string, afterFile: string): LinePairing | undefined {
    const { before, after } = this.#maps;
    const owners = { before: before.ownerOf(beforeFile), after: after.ownerOf(afterFile) };
    const md5 = owners.before?.debugInfo.sourceFile(beforeFile)?.md5;
    if (md5 && md5 === owners.after?.debugInfo.sourceFile(afterFile)?.md5) return SAME_LINES;
    const isOneBuild = owners.before === owners.after ||
      (owners.before?.image.elf.buildId ?? "") === owners.after?.image.elf.buildId;
    if (isOneBuild && beforeFile === afterFile) return SAME_LINES;
    const old = before.file(beforeFile);
    const current = after.file(afterFile);
    if (!old || !current) return undefined;
    const isOneText = old.lines.length === current.lines.length &&
      old.lines.every((line, i) => line === current.lines[i]);
    if (!isOneText) return pairByText(old.lines, current.lines);
    // One text that suits one build better than the other is that build's: the file was edited between the two.
    return old.misfits === current.misfits ? SAME_LINES : undefined;
  }
}

interface FileLine {
  file: string;
  line: number;
}

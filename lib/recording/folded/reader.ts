/** Reads folded stacks: the frames with `;` between them, the outermost first, then a space and a count. */
import { HotlensError, placePrefix, quoted } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import { type LineReader, streamLines } from "../../io/line_reader.ts";
import { NamedStacks } from "../../observation/named_stacks.ts";
import type { Observation } from "../../observation/observation.ts";
import { COUNT, countAt, isComment } from "./detect.ts";

/** What FlameGraph's collapsers put after the name of a frame of the kernel, a JIT, or an inlined call. */
const ANNOTATION = /_\[([kjiw])\]$/;
/**
 * FlameGraph sums periods. If this many counts have a divisor this large in common, that is the period; noise depends on
 * the number of samples.
 */
const PERIOD_SIGN = { lines: 10, divisor: 1000 };

export async function readFolded(input: Input): Promise<Observation> {
  const reader = new FoldedReader(input.name);
  for await (const lines of streamLines(input.chunks(), input.name)) while (lines.next()) reader.readLine(lines);
  return reader.finish(input.cutShortWarnings());
}

class FoldedReader {
  readonly #file: string;
  readonly #stacks: NamedStacks;
  readonly #placesByName = new Map<string, number>();
  #lines = 0;
  #linesWithTwoCounts = 0;
  #divisor = 0;
  #skipped = 0;
  #firstSkipped = "";

  constructor(file: string) {
    this.#file = file;
    this.#stacks = new NamedStacks(file);
  }

  readLine(lines: LineReader): void {
    const line = lines.text().trimStart();
    if (isComment(line)) return;
    const at = countAt(line);
    if (!COUNT.test(line.slice(at)) || (at === 0 && lines.end - lines.start === line.length)) {
      this.#firstSkipped ||= `${placePrefix({ file: this.#file, line: lines.number })}${quoted(line)}`;
      return void this.#skipped++;
    }
    const count = Number(line.slice(at));
    if (count > 2 ** 64) throw lines.error(`expected a count of at most 64 bits, found ${quoted(line.slice(at))}`);
    const stack = line.slice(0, at).trimEnd();
    this.#lines++;
    if (countAt(stack) > 0 && COUNT.test(stack.slice(countAt(stack)))) this.#linesWithTwoCounts++;
    this.#divisor = Number.isInteger(count) ? commonDivisor(this.#divisor, count) : 1;
    const names = stack.split(";").filter((name) => name !== "").reverse();
    this.#stacks.add(names.map((name) => this.#placeOf(name)), count, count);
  }

  finish(warnings: string[]): Observation {
    if (this.#lines > 1 && this.#linesWithTwoCounts === this.#lines) {
      const reason = "each line ends in two counts, as in a comparison of two runs; give each run's own file";
      throw new HotlensError(reason, { file: this.#file });
    }
    const more = this.#skipped > 1 ? `, as are ${this.#skipped - 1} more lines` : "";
    if (this.#skipped > 0) warnings.push(`${this.#firstSkipped} is no stack with a count, and is left out${more}`);
    const hasPeriod = this.#lines >= PERIOD_SIGN.lines && this.#divisor >= PERIOD_SIGN.divisor;
    const metric = { mode: "samples", sampled: true, event: null, periodUnit: "samples" } as const;
    const program = this.#stacks.places.module("[unknown]", "names");
    return this.#stacks.finish(metric, program, warnings, hasPeriod ? this.#divisor : 1);
  }

  #placeOf(frame: string): number {
    return this.#placesByName.getOrInsertComputed(frame, () => {
      const { places } = this.#stacks;
      const module = ANNOTATION.exec(frame)?.[1] === "k" ? places.kernel.path : places.unknown.path;
      return places.locateName(module, frame.replace(ANNOTATION, ""));
    });
  }
}

function commonDivisor(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return a;
}

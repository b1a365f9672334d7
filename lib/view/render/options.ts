import { checkOptions, COUNT, either, FLAG, having, type OptionRules, TEXT, wholeFrom } from "../../io/options.ts";

/** How much of a value a display shows. Each display takes the options that apply to it. */
export interface ViewOptions {
  /** The number of rows of a table or a report; 0 shows all. */
  top?: number;
  /** What the rows of a report are; by default functions. */
  by?: "module" | "function" | "block" | "edge" | "layout" | "line" | "source-function" | "stack";
  /**
   * Shows one block and its surroundings. A label such as `"b12"`, an address inside the block, a source line such as
   * `"vm.cpp:28"`, a row of `blocks()` or `lines()`, or a culprit.
   */
  focus?: string | number | bigint | {
    block?: number | null;
    beforeBlock?: number | null;
    address?: string | null;
    beforeAddress?: string | null;
    location?: string | null;
    file?: string | null;
    line?: number | null;
  };
  /** Shows every block with all its instructions. Laying out a thousand blocks can take a minute. */
  all?: boolean;
  /** The number of blocks shown in full, on each side; the colder ones are folded. */
  maxBlocks?: number;
  /** `false` leaves out source lines, and so reads no debug information. */
  source?: boolean;
}

const OPTIONS: OptionRules<ViewOptions> = {
  top: wholeFrom(0),
  by: TEXT,
  focus: either(TEXT, COUNT, having("name", "a row of blocks() or lines()"), having("location", "a place")),
  all: FLAG,
  maxBlocks: wholeFrom(1),
  source: FLAG,
};

/** Scripts and notebook cells are not type-checked, so a wrong option is caught here. */
export function checkViewOptions(options: ViewOptions): ViewOptions {
  checkOptions("a view", options, OPTIONS);
  return options;
}

/** The rows of a summary, and of a page's table, unless `top` says otherwise. */
export const SUMMARY_ROWS = 10;
export const PAGE_ROWS = 1000;
/** The functions whose blocks the page of a diff lists. */
export const PAGE_BLOCK_FUNCTIONS = 100;

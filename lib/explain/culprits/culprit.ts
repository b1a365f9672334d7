import type { Status } from "../../diff/rows.ts";

/** The user's own code that a reviewer should look at. */
export interface Culprit {
  /** The source function, demangled. */
  name: string;
  /** The name of the file that holds its code. */
  module: string;
  /** `null` without debug information. */
  file: string | null;
  /** In the new build's source; `null` without debug information. */
  line: number | null;
}

/** Why a finding has the culprit that it has. */
export interface CulpritEvidence {
  /** The culprit's line, where the source was found. */
  text: string | null;
  /** The line that it took the place of, or the first that was removed, where the old sources were found. */
  oldText?: string;
  /** What happened at that line. For `removed`, the lines just above it are gone. */
  status: Status;
  /** Whether the source is known to have changed there. If not, only its machine code is known to differ. */
  isEdited: boolean;
  /** The constant, macro, variable, field or type that the line defines. The culprit's name is then a function that uses it. */
  setting?: string;
  /**
   * Where the cost is: on that `line` and under it, elsewhere in its `function`, in code that it `feeds`, or in code
   * that it can reach only through `data`.
   */
  link: "line" | "function" | "feeds" | "data";
  /** Whether the line keeps its function from being inlined, as that was before. */
  isOutlined?: boolean;
  /** The functions that only the new build calls there. */
  newCalls: string[];
  /** How sure the culprit is. */
  confidence: "high" | "medium" | "low";
  /** What would make it surer, if anything. */
  advice?: string;
}

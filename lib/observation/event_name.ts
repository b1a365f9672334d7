/** What perf's name for an event says: `cycles:u`, `cycles/period=9/u`, `cpu_core/cycles/P`, `cpu_atom/cycles:Pu/`. */

export type Privilege = "kernel" | "user";

export interface EventName {
  /** What is counted, whatever the rate, the modifiers, the spelling and the kind of core. */
  kind: string;
  /** The kind of core that counted, on a processor that has several. */
  core: string | undefined;
  excludes: Privilege | undefined;
}

const MODIFIERS = /:([ukhpPGHSDIWebRX]+)$/;
/** The performance units of processor cores, as opposed to those of caches and buses. */
const CORE_UNIT = /^(cpu(_\w+)?|armv\d\w*|apple_\w+)$/;
/** The terms that say how to sample, and not what to count (perf-record(1), under -e). */
const SAMPLING_TERM =
  /^(period|freq|time|call-graph|stack-size|max-stack|branch_type|name|nr|percore|aux-\w+(-size)?|(no-)?(inherit|overwrite))(=|$)/;

const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "cycles": "cpu-cycles cpu_cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p cpu_clk_unhalted.core",
    "instructions": "inst_retired inst_retired.any inst_retired.any_p inst_retired.prec_dist ex_ret_instr",
    "branches": "branch-instructions br_inst_retired.all_branches ex_ret_brn",
    "page-faults": "faults",
    "context-switches": "cs",
    // Intel's, by name and by number, then AMD's and Arm's.
    "taken-branches": "br_inst_retired.near_taken br_inst_retired:near_taken r20c4 event-4-0x20c4 " +
      "event=0xc4,umask=0x20 ex_ret_brn_tkn retired_taken_branch_instructions branch-brs " +
      "pc_write_retired br_taken_retired",
  }).flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind])),
);

export function parseEventName(name: string): EventName {
  const bare = name.replace(/:$/, "");
  const [, head, inner = "", tail = ""] = /^([^/]*)\/(.*)\/:?(\w*)$/.exec(bare) ?? [bare, bare];
  const modifiers = tail + (MODIFIERS.exec(inner || head)?.[1] ?? "");
  const terms = inner.replace(MODIFIERS, "").split(",").filter((term) => term !== "" && !SAMPLING_TERM.test(term));
  const isCore = terms.length > 0 && CORE_UNIT.test(head);
  const counted = terms.length === 0 ? head.replace(MODIFIERS, "") : isCore ? terms.join() : `${head}/${terms}/`;
  const inUser = modifiers.includes("u");
  return {
    kind: SYNONYMS.get(counted.toLowerCase()) ?? counted,
    core: isCore && head !== "cpu" ? head : undefined,
    excludes: inUser === modifiers.includes("k") ? undefined : inUser ? "kernel" : "user",
  };
}

export function eventKind(name: string): string {
  return parseEventName(name).kind;
}

export function isClock(kind: string): boolean {
  return kind === "cpu-clock" || kind === "task-clock";
}

/** The kernel never sets a clock's timer to less, whatever period was asked for and is stored. In nanoseconds. */
export const MIN_CLOCK_PERIOD = 10_000;

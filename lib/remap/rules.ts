import { type ErrorPlace, HotlensError, quoted } from "../io/error.ts";
import type { Source } from "../io/input.ts";
import { Canonicalizer } from "../symbols/canonicalizer.ts";
import { readFields } from "./fields.ts";

/** Says that two fragments of C++ manglings stand for the same thing: one line of a rule file. */
export interface RemapRule {
  /** What the fragments are. A `name` is a namespace, class, template or function; an `encoding` is a whole symbol. */
  kind: "name" | "type" | "encoding";
  /** The old fragment, mangled and without `_Z`: `3geo`, `N3geo5PointE`. */
  before: string;
  /** The new fragment. */
  after: string;
}

/**
 * Reads and checks a file of rules as llvm-cxxmap and Clang's `-fprofile-remapping-file` take it: lines of
 * `name|type|encoding OLD NEW`, and comments that start with `#`.
 *
 * @example
 * ```ts
 * import { loadRemapRules } from "@hotlens/hotlens";
 *
 * const rules = await loadRemapRules("examples/renames/renames.map");
 * console.log(rules[0]); // { kind: "name", before: "3geo", after: "6shapes" }
 * ```
 */
export async function loadRemapRules(source: Source): Promise<RemapRule[]> {
  const canonicalizer = new Canonicalizer();
  const rules = [];
  for (const { fields, place } of await readFields(source, "a file of remapping rules")) {
    if (fields.length !== 3) {
      throw new HotlensError(`expected 'kind mangled_name mangled_name', found ${quoted(fields.join(" "))}`, place);
    }
    const [kind, before, after] = fields;
    const rule = { kind, before, after } as RemapRule;
    addRule(canonicalizer, rule, place);
    rules.push(rule);
  }
  return rules;
}

/** A rule as a file has it. */
export function ruleLine({ kind, before, after }: RemapRule): string {
  return `${kind} ${before} ${after}`;
}

export function checkedRules(rules: Iterable<RemapRule>): RemapRule[] {
  const list = typeof rules === "string" || !rules?.[Symbol.iterator] ? undefined : [...rules];
  if (list?.every((rule) => typeof rule?.before === "string" && typeof rule.after === "string")) return list;
  throw new HotlensError("expected a list of rules `{ kind, before, after }`, as from `await loadRemapRules(file)`");
}

export function canonicalizerOf(rules: Iterable<RemapRule>, expectedSymbols?: number): Canonicalizer {
  const canonicalizer = new Canonicalizer(expectedSymbols);
  for (const rule of rules) addRule(canonicalizer, rule, {});
  return canonicalizer;
}

function addRule(canonicalizer: Canonicalizer, { kind, before, after }: RemapRule, place: ErrorPlace): void {
  if (kind !== "name" && kind !== "type" && kind !== "encoding") {
    throw new HotlensError(`invalid kind: expected 'name', 'type' or 'encoding', found ${quoted(String(kind))}`, place);
  }
  const refusal = canonicalizer.equate(kind, before, after);
  if (refusal === undefined) return;
  if (refusal === "both are in use") {
    const both = `${quoted(before)} and ${quoted(after)} have both been used in prior remappings`;
    throw new HotlensError(`${both}; move this rule before them`, place);
  }
  const fragment = refusal === "first is malformed" ? before : after;
  throw new HotlensError(`could not demangle ${quoted(fragment)} as a <${kind}>${hint(fragment)}`, place);
}

function hint(fragment: string): string {
  if (fragment.startsWith("_Z")) return "; leave out the _Z";
  if (!/^[a-z_]\w*(::[a-z_]\w*)*$/i.test(fragment)) return "";
  const parts = fragment.split("::").map((part) => part.length + part);
  return `; mangled, that name is ${parts.length > 1 ? `N${parts.join("")}E` : parts[0]}`;
}

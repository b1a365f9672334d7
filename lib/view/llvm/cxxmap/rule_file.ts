import type { ProposedRule } from "../../../remap/propose/search.ts";
import { type RemapRule, ruleLine } from "../../../remap/rules.ts";
import { demangle } from "../../../symbols/demangle.ts";
import { formatShare, plural } from "../../../table/numbers.ts";
import { escapeTerminal } from "../../render/escape.ts";
import { shortenName } from "../../render/shorten.ts";

const EXAMPLE_WIDTH = 200;

/**
 * The text of a rule file, which `loadRemapRules`, llvm-cxxmap and Clang read. A proposed rule gets a comment with
 * what it recovers and an example.
 *
 * @example
 * ```ts
 * import { toRuleFile } from "@hotlens/hotlens";
 *
 * console.log(toRuleFile([{ kind: "name", before: "3geo", after: "6shapes" }])); // name 3geo 6shapes
 * ```
 */
export function toRuleFile(rules: Iterable<RemapRule | ProposedRule>): string {
  return Array.from(
    rules,
    (rule, i) => `${"symbols" in rule ? (i > 0 ? "\n" : "") + comment(rule) : ""}${ruleLine(rule)}\n`,
  ).join("");
}

function comment({ symbols, share, exampleBefore, exampleAfter }: ProposedRule): string {
  const shown = (symbol: string) => escapeTerminal(shortenName(demangle(symbol), EXAMPLE_WIDTH));
  const recovers = plural(symbols, "symbol") + (share === null ? "" : `, ${formatShare(share)} of the profile`);
  return `# ${recovers}, such as\n#      ${shown(exampleBefore)}\n#   -> ${shown(exampleAfter)}\n`;
}

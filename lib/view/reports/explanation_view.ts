import { describeCulprit } from "../../explain/culprit_words.ts";
import { Explanation } from "../../explain/findings.ts";
import { formatCostDelta } from "../../table/numbers.ts";
import { type Line, type Part, styleOfDelta } from "../render/document.ts";

/** The findings as a list, closed by the remainder. */
export function explanationParts(explanation: Explanation): Part[] {
  const { remainder, remainderText, unit } = explanation;
  const signed = (delta: number) => formatCostDelta(delta, unit);
  const pointers = explanation.toArray().map(describeCulprit);
  const items = explanation.toArray().map(({ delta, text, noise }, i): Line => {
    const first = pointers.indexOf(pointers[i]);
    return [
      noise ? { text: `~${signed(delta)}`, style: "dim" } : { text: signed(delta), style: styleOfDelta(delta) },
      `: ${text}${pointers[i] && first < i ? ` It has the same culprit as finding ${first + 1}.` : pointers[i]}`,
    ];
  });
  const rest = remainder === 0 ? "." : `, in ${remainderText}.`;
  const closing = items.length > 0 || remainder !== 0 ? `Remainder: ${signed(remainder)}${rest}` : "";
  const notes = new Set(
    explanation.toArray().flatMap(({ evidence }) => evidence.noCulprit ?? evidence.culprit?.advice ?? []),
  );
  return [
    { kind: "heading", text: "Findings" },
    ...items.length > 0 ? [{ kind: "list", items, numbered: true } as const] : [],
    { kind: "paragraph", text: items.length > 0 ? closing : `None. ${closing}`.trim() },
    ...notes.size > 0 ? [{ kind: "paragraph", text: [...notes].join(" ") } as const] : [],
  ];
}

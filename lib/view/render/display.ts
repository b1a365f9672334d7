import type { Document } from "./document.ts";
import { drawFigures, type Pictures, renderHtml } from "./html.ts";
import type { ViewOptions } from "./options.ts";
import { terminalWidth } from "./terminal_width.ts";
import { renderText } from "./text.ts";

/** A `page` is a file of its own, which can be searched and sorted, and so has room for more than a `display`. */
export type Medium = "display" | "page";
type ToDocument<Value> = (value: Value, options: ViewOptions, medium: Medium) => Document;

const TO_DOCUMENT = Symbol("toDocument");
const NOTEBOOK_COLUMNS = 120;

/**
 * Makes a class's instances print as their document in the REPL and `console.log`, display in a notebook, and work
 * with `view`, `toMarkdown` and `toHtml`. The class may be abstract or have a private constructor.
 */
export function attachDisplay<Value extends object>(
  { prototype }: { prototype: Value },
  toDocument: ToDocument<Value>,
): void {
  const attach = (key: symbol, value: unknown) => Object.defineProperty(prototype, key, { value, configurable: true });
  attach(TO_DOCUMENT, toDocument);
  attach(Symbol.for("Deno.customInspect"), function (this: Value, _: unknown, options?: Deno.InspectOptions) {
    const width = Deno.stdout.isTerminal() ? terminalWidth() : undefined;
    const document = toDocument(this, {}, "display");
    // Deno does not say what is on the line already, as in `console.log("top", table)` or a field of an object.
    const lineBreak = document[0]?.kind === "table" && document[0].table.length > 0 ? "\n" : "";
    return lineBreak + renderText(document, { color: options?.colors, width }).trimEnd();
  });
  attach(Symbol.for("Jupyter.display"), function (this: Value) {
    const document = toDocument(this, {}, "display");
    if (!document.some((part) => part.kind === "figure")) return bundleOf(document, new Map());
    return drawFigures(document).then((pictures) => bundleOf(document, pictures));
  });
}

/** What the value shows, if its class was given to `attachDisplay`. */
export function documentOf(
  value: unknown,
  options: ViewOptions = {},
  medium: Medium = "display",
): Document | undefined {
  return (value as { [TO_DOCUMENT]?: ToDocument<unknown> } | undefined)?.[TO_DOCUMENT]?.(value, options, medium);
}

/** A client shows the richest form that it can. Exports to PDF know SVG and no HTML. */
function bundleOf(document: Document, pictures: Pictures): Record<string, string> {
  const [picture] = pictures.values();
  return {
    "text/plain": renderText(document, { width: NOTEBOOK_COLUMNS }).trimEnd(),
    "text/html": renderHtml(document, pictures),
    ...(picture && { "image/svg+xml": picture.standalone }),
  };
}

/** A value together with the options that it is to be shown with. */
export class View {
  constructor(readonly value: object, readonly options: ViewOptions) {}
}

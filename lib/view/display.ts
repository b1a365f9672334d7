import { Table } from "../table/table.ts";
import type { Document } from "./document.ts";
import { renderHtml } from "./html.ts";
import { terminalWidth } from "./terminal_width.ts";
import { renderText } from "./text.ts";

const TO_DOCUMENT = Symbol("toDocument");
const DISPLAYED_ROWS = 50;
const NOTEBOOK_COLUMNS = 120;

/**
 * Makes a class's instances print as their document in the REPL and `console.log`, display in a notebook, and work
 * with `toMarkdown` and `toHtml`. The class may be abstract or have a private constructor.
 */
export function attachDisplay<Value extends object>(
  { prototype }: { prototype: Value },
  toDocument: (value: Value) => Document,
): void {
  const attach = (key: symbol, value: unknown) => Object.defineProperty(prototype, key, { value, configurable: true });
  attach(TO_DOCUMENT, toDocument);
  attach(Symbol.for("Deno.customInspect"), function (this: Value, _: unknown, options?: Deno.InspectOptions) {
    const width = Deno.stdout.isTerminal() ? terminalWidth() : undefined;
    return renderText(toDocument(this), { color: options?.colors, width }).trimEnd();
  });
  attach(Symbol.for("Jupyter.display"), function (this: Value) {
    const document = toDocument(this);
    return {
      "text/plain": renderText(document, { width: NOTEBOOK_COLUMNS }).trimEnd(),
      "text/html": renderHtml(document),
    };
  });
}

/** What the value displays, if its class was given to `attachDisplay`. */
export function documentOf(value: unknown): Document | undefined {
  return (value as { [TO_DOCUMENT]?: (value: unknown) => Document } | null | undefined)?.[TO_DOCUMENT]?.(value);
}

attachDisplay<Table<unknown>>(Table, (table) => [{ kind: "table", table, limit: DISPLAYED_ROWS }]);

import "../view/runs/binary_view.ts";
import "../view/runs/bolt_profile_view.ts";
import "../view/runs/diff_page.ts";

export type { ViewOptions } from "../view/options.ts";
export { toCsv, toDot, toHtml, toMarkdown, toSvg, view } from "../view/render.ts";

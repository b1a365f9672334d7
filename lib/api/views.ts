export type { ViewOptions } from "../view/options.ts";
export { toCsv, toDot, toHtml, toMarkdown, toSvg, view } from "../view/render/render.ts";

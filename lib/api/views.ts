export { toCsv, toHtml, toMarkdown } from "../view/render.ts";

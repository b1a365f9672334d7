import { Binary } from "../../binary/binary.ts";
import { BinaryFunction } from "../../binary/binary_function.ts";
import { plural } from "../../table/numbers.ts";
import { figureOf } from "../graph/figure.ts";
import { type Document, functionHeading, warningParts } from "../render/document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";
import { shortenText } from "../render/shorten.ts";
import { functionChart } from "./charts.ts";

const LONGEST_SYMBOL = 100;

export function binaryDocument(binary: Binary, { top = SUMMARY_ROWS }: ViewOptions): Document {
  const functions = binary.functions().top(0);
  const facts = [
    binary.architecture,
    `${plural(functions.length, "function")} in ${plural(functions.sum("size"), "byte")}`,
    binary.debugInfo.file ? "with debug information" : "no debug information",
    binary.buildId && `build-id ${binary.buildId}`,
  ];
  return [
    { kind: "heading", text: `Binary ${binary.file}` },
    { kind: "paragraph", text: facts.filter(Boolean).join(", ") },
    ...warningParts(binary.warnings),
    { kind: "table", table: functions, limit: top },
  ];
}

export function functionDocument(fn: BinaryFunction, options: ViewOptions): Document {
  const facts = [
    fn.symbol !== fn.name && shortenText(fn.symbol, LONGEST_SYMBOL),
    `${plural(fn.size, "byte")} at ${fn.address}`,
  ];
  return [
    functionHeading(fn),
    { kind: "paragraph", text: facts.filter(Boolean).join(", ") },
    figureOf(functionChart(fn, undefined, options), options),
  ];
}

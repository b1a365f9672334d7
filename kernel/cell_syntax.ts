/** Parses a cell: TypeScript is stripped, which keeps every line in its place, and the JavaScript is read. */
import { type AnyNode, parse, type Program } from "npm:acorn@8.19.2";
import { transform } from "npm:sucrase@3.35.1";

export type { AnyNode, ImportDeclaration, Pattern, VariableDeclaration } from "npm:acorn@8.19.2";

export class CellSyntaxError extends Error {
  readonly line: number;
  /** Whether more text could mend it. */
  readonly unfinished: boolean;

  constructor(message: string, line: number, unfinished: boolean) {
    super(message);
    this.line = line;
    this.unfinished = unfinished;
  }
}

export interface ParsedCell {
  javascript: string;
  program: Program;
}

/** Throws `CellSyntaxError`. */
export function parseCell(source: string): ParsedCell {
  // As in a browser's console, `{ a: 1 }` is an object and not a block.
  if (/^\s*\{.*\}\s*$/s.test(source)) {
    try {
      return parseStatements(`(${source})`);
    } catch {
      // It is a block after all.
    }
  }
  return parseStatements(source);
}

/** Answers `is_complete_request`. */
export function completeness(source: string): { status: "complete" | "invalid" | "incomplete"; indent?: string } {
  try {
    parseCell(source);
    return { status: "complete" };
  } catch (error) {
    if (!(error instanceof CellSyntaxError)) throw error;
    if (!error.unfinished) return { status: "invalid" };
    const lastLine = source.trimEnd().split("\n").at(-1)!;
    return { status: "incomplete", indent: /^\s*/.exec(lastLine)![0] + (/[{[(]$/.test(lastLine) ? "  " : "") };
  }
}

function parseStatements(source: string): ParsedCell {
  let text = source;
  try {
    text = transform(source, { transforms: ["typescript"], keepUnusedImports: true, disableESTransforms: true }).code;
    const program = parse(text, {
      ecmaVersion: "latest",
      allowAwaitOutsideFunction: true,
      allowImportExportEverywhere: true,
      preserveParens: true,
      locations: true,
    });
    refuseNamespaces(source, text);
    return { javascript: text, program };
  } catch (error) {
    if (error instanceof CellSyntaxError) throw error;
    // Both parsers put these on their errors.
    const { message, pos = 0, loc } = error as Error & { pos?: number; loc?: { line: number } };
    const unfinished = pos >= text.trimEnd().length || /^Unterminated (template|comment)/.test(message);
    const reason = message.replace(/ \(\d+:\d+\)$/, "");
    throw new CellSyntaxError(reason, loc?.line ?? 1, unfinished && !/^Unterminated (string|reg)/.test(message));
  }
}

/** Sucrase drops a namespace, with the code in it, and says nothing. */
function refuseNamespaces(source: string, javascript: string): void {
  const kept = javascript.split("\n");
  const index = source.split("\n").findIndex((line, i) =>
    /^\s*(export\s+)?namespace\s+[\w$.]+\s*\{/.test(line) && !kept[i].includes("namespace")
  );
  if (index >= 0) {
    throw new CellSyntaxError("A cell cannot declare a namespace; import it from a file", index + 1, false);
  }
}

export function* childNodes(node: AnyNode): Generator<AnyNode> {
  for (const value of Object.values(node)) {
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child?.type === "string") yield child;
    }
  }
}

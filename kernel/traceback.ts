import { fileURLToPath } from "node:url";
import { escapeTerminal, escapeTerminalLines } from "../lib/view/render/escape.ts";
import type { CellLine, Failure } from "./events.ts";
import { CELL_URL } from "./runtime_api.ts";

/** A cell that has been run. `label` is how the notebook knows it: `In[3]`. */
export interface CellSource {
  label: string;
  source: string;
}

/** The content of an `error` message. */
export type ErrorContent = { ename: string; evalue: string; traceback: string[] };

/** Deno writes a frame's file as a URL or as a path. */
const OUR_CODE = ["../lib/", "./"].map((folder) => import.meta.resolve(folder))
  .flatMap((url) => [url, fileURLToPath(url)]);
const DENO_CODE = /(^|[( ])(ext|node):|<anonymous>\)?$|\(index \d+\)$/;
const CELL_FRAME = new RegExp(`^at (?:async )?(?:(.*) \\()?${CELL_URL}(\\d+):(\\d+):\\d+\\)?$`);
const MOST_FRAMES = 12;

/** Shows a failure with the user's frames only, each with its line of the cell. `cells` is indexed by id. */
export function errorContent(failure: Failure, cells: readonly CellSource[]): ErrorContent {
  const traceback: string[] = [];
  for (let current: Failure | undefined = failure; current; current = current.cause) {
    const message = escapeTerminalLines(current.message);
    const name = `\x1b[31m${escapeTerminal(current.name)}\x1b[0m`;
    traceback.push(`${current === failure ? "" : "Caused by "}${name}${message && `: ${message}`}`);
    traceback.push(...userFrames(current, cells));
  }
  if (failure.advice) traceback.push(failure.advice);
  return { ename: failure.name, evalue: failure.message, traceback };
}

function userFrames({ frames, place }: Failure, cells: readonly CellSource[]): string[] {
  const shown = frames.flatMap((frame) => {
    const [, name, cell, line] = CELL_FRAME.exec(frame) ?? [];
    if (cells[Number(cell)]) return [cellFrame({ cell: Number(cell), line: Number(line) }, cells, name)];
    const hidden = DENO_CODE.test(frame) || OUR_CODE.some((folder) => frame.includes(folder));
    return hidden ? [] : [`  ${escapeTerminal(frame)}`];
  });
  if (place && !frames.some((frame) => CELL_FRAME.test(frame))) shown.push(cellFrame(place, cells));
  return shown.filter((frame, i) => frame !== shown[i - 1]).slice(0, MOST_FRAMES);
}

function cellFrame({ cell, line }: CellLine, cells: readonly CellSource[], name?: string): string {
  const { label, source } = cells[cell];
  const text = source.split("\n")[line - 1]?.trim() ?? "";
  const within = name && name !== "eval" && name !== "<anonymous>" ? `, in ${escapeTerminal(name)}` : "";
  return `  at ${label}, line ${line}${within}\n      ${escapeTerminal(text.replaceAll("\t", " ").slice(0, 200))}`;
}

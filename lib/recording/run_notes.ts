/** The one file of our own in a folder of repeats. It says what the tools' formats have no place for. */
import { basename, join } from "node:path";
import { HotlensError } from "../io/error.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { decodeText } from "../io/text.ts";
import type { Course } from "../observation/observation.ts";

export const NOTES_FILE = "hotlens.json";
const VERSION = 1;

/** By the name of each recording. */
export type RunNotes = ReadonlyMap<string, Course>;

export function formatNotes(notes: RunNotes): string {
  return JSON.stringify({ version: VERSION, runs: Object.fromEntries(notes) }, null, 2) + "\n";
}

/** Gives what the notes in a folder say of each of its files. A folder need not have any. */
export function readNotes(folder: string): (file: string) => Course {
  const file = join(folder, NOTES_FILE);
  const bytes = readOptionalFile(file);
  return bytes ? parseNotes(decodeText(bytes), file) : () => ({});
}

export function parseNotes(text: string, file: string): (file: string) => Course {
  let parsed: { version?: unknown; runs?: Record<string, Record<string, unknown> | null> } | null;
  try {
    parsed = JSON.parse(text.trim());
  } catch (error) {
    throw new HotlensError(`expected JSON: ${(error as Error).message}`, { file });
  }
  if (parsed?.version !== VERSION) {
    const remedy = Number(parsed?.version) > VERSION ? "; a newer hotlens wrote it" : "";
    throw new HotlensError(`expected version ${VERSION}, found ${JSON.stringify(parsed?.version) ?? "none"}${remedy}`, {
      file,
    });
  }
  return (recording) => {
    const { command, wall, operations, hasSucceeded } = parsed.runs?.[basename(recording)] ?? {};
    return {
      ...typeof command === "string" && { command },
      ...typeof wall === "number" && wall > 0 && { wall },
      ...typeof operations === "number" && operations > 0 && { operations },
      ...hasSucceeded === true && { hasSucceeded },
    };
  };
}

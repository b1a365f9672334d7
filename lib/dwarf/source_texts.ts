import { dirname, isAbsolute, join } from "node:path";
import { HotlensError, systemError } from "../io/error.ts";
import { nodeModule } from "../io/node_module.ts";
import { ifPermitted, readOptionalFile } from "../io/optional_file.ts";
import { decodeText, encodeText } from "../io/text.ts";
import type { DebugInfo } from "./debug_info.ts";
import { isQuotable, isSystemSource, projectFolder } from "./quotable.ts";
import { fitOf } from "./source_fit.ts";

/** Several times SQLite's amalgamation. A larger file is treated as missing. */
const MAX_SOURCE_BYTES = 64 * 2 ** 20;

const FOLDER_OPTIONS = "with --before-source, --after-source or --source (sourceFolder)";

export interface SourceTextOptions {
  /** A copy of the sources that the binary was built from, under any name. Nothing outside it is quoted. */
  sourceFolder?: string;
  /** Sources are also looked for near the binary. */
  binaryPath: string;
}

/** A source file that was found, and is the version that the binary was built from as far as can be told. */
export interface SourceText {
  /** Where it was found. */
  path: string;
  /** Without line breaks or trailing white space. They are for comparing: only `text` gives what may be shown. */
  lines: readonly string[];
  /** The number of lines that disagree with the line table: none, or too few to refuse it for. */
  misfits: number;
  isQuotable: boolean;
}

/** Finds, checks and reads the source files that a binary's debug information names, each on first use. */
export class SourceTexts {
  readonly #debugInfo: DebugInfo;
  readonly #options: SourceTextOptions;
  readonly #texts = new Map<string, SourceText | undefined>();
  readonly #folders = new Map<string, boolean>();
  readonly #otherVersions = new Set<string>();
  readonly #unquoted = new Set<string>();
  #quotable: { folder: string | undefined } | undefined;
  #foundInFolder = false;

  constructor(debugInfo: DebugInfo, options: SourceTextOptions) {
    if (options.sourceFolder !== undefined) checkFolder(options.sourceFolder);
    this.#debugInfo = debugInfo;
    this.#options = options;
  }

  /** About the files that have been asked for so far. One that is simply not there gets no warning. */
  get warnings(): string[] {
    const { binaryPath, sourceFolder } = this.#options;
    const warnings = [];
    if (this.#otherVersions.size > 0) {
      warnings.push(
        `${filesAre(this.#otherVersions)} not what ${binaryPath} was built from, and so not used; ` +
          `name the folder of its own sources ${FOLDER_OPTIONS}`,
      );
    }
    if (this.#unquoted.size > 0) {
      warnings.push(
        `${filesAre(new Set([...this.#unquoted].sort()))} hidden or outside ${
          sourceFolder ?? "the project that you are working in"
        }, and so not quoted; to allow that, name their folder ${FOLDER_OPTIONS}`,
      );
    }
    return warnings;
  }

  get foundInFolder(): boolean {
    return this.#foundInFolder;
  }

  /** For when files were asked for, and none of them was in the folder given. */
  get folderWarnings(): string[] {
    const { binaryPath, sourceFolder } = this.#options;
    const isQuiet = this.#otherVersions.size === 0;
    const unused = isQuiet && sourceFolder !== undefined && this.#texts.size > 0 && !this.#foundInFolder;
    return unused ? [`${sourceFolder}: it holds none of the source files that the costs of ${binaryPath} lie in`] : [];
  }

  /** The same binary's sources in another folder. */
  inFolder(sourceFolder: string): SourceTexts {
    return new SourceTexts(this.#debugInfo, { ...this.#options, sourceFolder });
  }

  /** The text of a frame's line, if it may be quoted. It keeps its indentation; tabs further on become a space. */
  text(file: string, line: number): string | undefined {
    const found = this.file(file);
    if (found && !found.isQuotable && !isSystemSource(found.path)) this.#unquoted.add(found.path);
    return found?.isQuotable ? found.lines[line - 1]?.replace(/(?<=\S) *\t\s*/g, " ") : undefined;
  }

  /** The file that frames name by this path. */
  file(path: string): SourceText | undefined {
    if (!this.#texts.has(path)) this.#texts.set(path, path === "" ? undefined : this.#find(path));
    return this.#texts.get(path);
  }

  #find(path: string): SourceText | undefined {
    const { sourceFolder, binaryPath } = this.#options;
    const inFolder = sourceFolder === undefined ? [] : endings(path).map((ending) => join(sourceFolder, ending));
    const stated = [...inFolder, path];
    let best: SourceText | undefined;
    let otherVersion: string | undefined;
    for (const candidate of new Set([...stated, ...nearBinary(path, binaryPath)])) {
      const bytes = this.#canRead(dirname(candidate)) && readOptionalFile(candidate, MAX_SOURCE_BYTES);
      if (!bytes) continue;
      this.#foundInFolder ||= inFolder.includes(candidate);
      const text = this.#check(path, candidate, bytes);
      if (text && (!best || text.misfits < best.misfits || isQuotableCopy(text, best))) best = text;
      if (best?.misfits === 0 && best.isQuotable) break;
      if (!text && stated.includes(candidate)) otherVersion ??= candidate;
    }
    if (!best && otherVersion) this.#otherVersions.add(otherVersion);
    return best;
  }

  /** Most candidates lie in folders that do not exist, and Deno takes long to say so of each file. */
  #canRead(folder: string): boolean {
    return this.#folders.getOrInsertComputed(
      folder,
      () => ifPermitted(folder, () => Deno.statSync(folder).isDirectory) ?? false,
    );
  }

  #check(recordedPath: string, path: string, bytes: Uint8Array): SourceText | undefined {
    const md5 = this.#debugInfo.sourceFile(recordedPath)?.md5;
    if (md5 && !hasChecksum(bytes, md5)) return undefined;
    const lines = splitLines(bytes);
    const fit = md5 ? undefined : fitOf(lines, (visit) => this.#debugInfo.visitPositions(recordedPath, visit));
    if (fit?.isOtherVersion) return undefined;
    this.#quotable ??= { folder: this.#options.sourceFolder ?? projectFolder() };
    return { path, lines, misfits: fit?.misfits ?? 0, isQuotable: isQuotable(path, this.#quotable.folder) };
  }
}

/** A tree may have been copied into the project, with the original still in its place. */
function isQuotableCopy(copy: SourceText, original: SourceText): boolean {
  return copy.isQuotable && !original.isQuotable && copy.lines.join("\n") === original.lines.join("\n");
}

/** The subject of a sentence, with its verb. */
function filesAre([first, ...others]: ReadonlySet<string>): string {
  return others.length > 0 ? `${first} and ${others.length} more are` : `${first} is`;
}

function checkFolder(folder: string): void {
  try {
    if (Deno.statSync(folder).isDirectory) return;
  } catch (error) {
    throw systemError(error, "read", folder);
  }
  throw new HotlensError("expected a folder of sources, found a file", { file: folder });
}

/** `a/b/c.h`, `b/c.h` and `c.h`. */
function endings(path: string): string[] {
  const parts = path.split("/").filter((part) => part !== "" && part !== "..");
  return parts.map((_, start) => parts.slice(start).join("/"));
}

/** A tree may have been moved with its binary, and -ffile-prefix-map leaves paths relative to a folder above that. */
function nearBinary(path: string, binaryPath: string): string[] {
  const places = endings(path).map((ending) => join(dirname(binaryPath), ending));
  if (isAbsolute(path)) return places;
  const depth = binaryPath.split("/").length + 1;
  return [...Array.from({ length: depth }, (_, up) => join(dirname(binaryPath), "../".repeat(up), path)), ...places];
}

/** A checkout on another system may have changed the line breaks and nothing else. */
function hasChecksum(bytes: Uint8Array, md5: string): boolean {
  const { createHash } = nodeModule("node:crypto");
  const matches = (content: Uint8Array) => createHash("md5").update(content).digest("hex") === md5;
  return matches(bytes) || ["\n", "\r\n"].some((end) => matches(encodeText(decodeText(bytes).replace(/\r?\n/g, end))));
}

function splitLines(bytes: Uint8Array): string[] {
  return decodeText(bytes).replace(/^\ufeff/, "").split("\n").map((line) => line.trimEnd());
}

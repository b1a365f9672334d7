/** From a line whose code has another number now, to the constant, macro or variable that was given it. */
import { dirname, join } from "node:path";
import type { SourceTexts } from "../../dwarf/source_texts.ts";
import type { SourceMap } from "../../run/source_map.ts";
import type { Definition } from "./definitions.ts";
import type { LineChange } from "./line_change.ts";
import { constantNamesIn, literalsIn, withoutProse, wordsIn } from "./line_text.ts";
import { isOwnFile } from "./own_code.ts";

/** The definition of a named value in the new build's source. Each is one object. */
export interface Setting {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly isGlobal: boolean;
  readonly literals: readonly number[];
  /** Where its file is found. */
  readonly texts: SourceTexts;
}

/** A macro, or a name that is given a value or a length. */
const DEFINITION = /^\s*#\s*define\s+(\w+)\s(.*)|^[\w\s:<>*&,]*?\b(\w+)\s*(?:(?::[^:=][^=]*)?=([^=].*)|(\[.+\]);)/;
const MAX_FILES = 64;
/** Longer lines are generated tables, on which the pattern would be slow. */
const MAX_LINE = 200;

export class Settings {
  readonly #map: SourceMap;
  readonly #inFile = new Map<string, { settings: Setting[]; includes: string[] }>();

  constructor(map: SourceMap) {
    this.#map = map;
  }

  changedOn({ written, lines, hosts: [host] }: Definition, line: number, change: LineChange): Setting | undefined {
    if (!change.text) return undefined;
    const { before, after } = change.code;
    const words = wordsIn(change.text);
    const changed = [...after.variables].filter(([symbol, value]) => (before.variables.get(symbol) ?? value) !== value);
    // A mangled name holds its identifiers as they are, after their lengths.
    const isChanged = (name: string) =>
      changed.some(([symbol]) => symbol.replace(/\..*/, "") === name || symbol.includes(name.length + name));
    if (changed.length === 0 && !change.hasOtherNumbers) return undefined;
    // A definition with code of its own shows by itself whether it was edited.
    const isInScope = (own: Setting) =>
      own.isGlobal ||
      (own.file === written.file && own.line >= written.line && own.line < line && !lines.has(own.line));
    const isOwnLiteral = (literal: number) => literalsIn(change.text!).includes(literal);
    // Rust has no headers, but a constant often lies beside the functions that the code uses.
    const used = lines.values().flatMap(({ inlined }) => inlined.keys().map(({ file }) => file)).filter(isOwnFile);
    return this.#visibleFrom(new Set([written.file, ...used]), this.#map.textsOf(host.binary)).find((own) =>
      words.includes(own.name) && isInScope(own) &&
      (isChanged(own.name) || own.literals.some((literal) => !isOwnLiteral(literal) && change.hasGained(literal)))
    );
  }

  /** Those of some files, and of the headers that they include from their own folders. */
  *#visibleFrom(files: Set<string>, texts: SourceTexts): Generator<Setting> {
    for (const path of files) {
      const { settings, includes } = this.#inFile.getOrInsertComputed(path, () => read(path, texts));
      yield* settings;
      if (files.size < MAX_FILES) { for (const include of includes) files.add(include); }
    }
  }
}

function read(file: string, texts: SourceTexts): { settings: Setting[]; includes: string[] } {
  const lines = texts.file(file)?.lines ?? [];
  const settings = lines.flatMap((text, i) => {
    const [, macro, body, variable, value, length] = DEFINITION.exec(withoutProse(text.slice(0, MAX_LINE))) ?? [];
    const name = macro ?? variable;
    if (!name) return [];
    const isGlobal = !!macro || /^\S|\b(static|constexpr)\b/.test(text) || constantNamesIn(name).length > 0;
    return [{ name, file, line: i + 1, isGlobal, literals: literalsIn(body ?? value ?? length), texts }];
  });
  const includes = lines.flatMap((text) => /^\s*#\s*include\s*"(.+?)"/.exec(text)?.[1] ?? []);
  return { settings, includes: includes.map((name) => join(dirname(file), name)) };
}

/** Finds the settings that the words in a function stand for. */
import { join } from "node:path";
import type { SourceMap } from "../../run/source_map.ts";
import type { Definition } from "./definitions.ts";
import { constantNamesIn, endOfFunction, variablesIn, wordsIn } from "./line_text.ts";
import { isOwnFile } from "./own_code.ts";
import { type FileSettings, isInitialiser, readSettings, type Setting, settingsOn } from "./setting_text.ts";

/** Names are followed through this many declarations, as from a field to its type's alias. */
const MAX_STEPS = 3;
const MAX_FILES = 64;
/** A name that is set in more places than this leads to none of them. */
const MAX_NAMESAKES = 40;

export class SettingIndex {
  readonly #map: SourceMap;
  readonly #inFile = new Map<string, FileSettings>();
  /** By name, for each file and each function. One file may hold a whole program, with thousands of an `i`. */
  readonly #globals = new Map<string, Map<string, Setting[]>>();
  readonly #locals = new Map<Definition, Map<string, Setting[]>>();

  constructor(map: SourceMap) {
    this.#map = map;
  }

  /** What a word in a function may stand for, the nearest first. The name of a class stands for its members. */
  named(word: string, definition: Definition): Setting[] {
    const locals = this.#locals.getOrInsertComputed(definition, () => this.#localsOf(definition));
    return [...locals.get(word) ?? [], ...this.namedInFile(word, definition)];
  }

  /** The same, outside all functions. */
  namedInFile(word: string, definition: Definition): Setting[] {
    return this.#globals.getOrInsertComputed(definition.written.file, () => this.#globalsOf(definition)).get(word) ??
      [];
  }

  /**
   * Those that some text at a line of a function depends on, the nearest first. `intoClasses` lets the name of a class lead
   * to the members that it gives a value.
   */
  reachedFrom(text: string, definition: Definition, line: number, { intoClasses = false } = {}): Setting[] {
    const reached = new Set<Setting>();
    // A method may have the name of a field.
    let words = intoClasses ? wordsIn(text) : [...variablesIn(text), ...constantNamesIn(text)];
    for (let step = 0; step < MAX_STEPS; step++) {
      const found = [...new Set(words)].flatMap((word) => {
        const all = this.named(word, definition).filter((own) => own.isGlobal || own.line < line);
        const namesakes = all.filter(({ name }) => name === word);
        const members = intoClasses ? all.filter(({ name, value }) => name !== word && value !== "") : [];
        return [...meant(namesakes, step === 0 ? text : "", definition), ...members];
      }).filter((own) => !reached.has(own));
      for (const own of found) reached.add(own);
      words = found.flatMap((own) => own.words);
    }
    return [...reached];
  }

  #localsOf({ written: { file, line: first }, lastLine, hosts: [host] }: Definition): Map<string, Setting[]> {
    const texts = this.#map.textsOf(host.binary);
    const lines = texts.file(file)?.lines ?? [];
    const last = endOfFunction(lines, first, Math.min(lastLine, lines.length));
    const own = Array.from({ length: last - first }, (_, i) => settingsOn(file, first + 1 + i, texts)).flat();
    return withoutCrowds(Map.groupBy(own.filter(({ isGlobal }) => !isGlobal), ({ name }) => name));
  }

  /** Those of a function's file, and of the files that it includes. */
  #globalsOf({ written, hosts: [host] }: Definition): Map<string, Setting[]> {
    const texts = this.#map.textsOf(host.binary);
    // A folder is listed only for the sake of code or types in it, which a header of macros lacks.
    const folders = (host.binary.debugInfo.compilationAt(host.start)?.folders ?? [])
      .filter((folder) => isOwnFile(`${folder}/`)).flatMap((folder) => [folder, join(folder, "../include")]);
    const index = new Map<string, Setting[]>();
    const files = new Set([written.file]);
    for (const file of files) {
      const { settings, includes } = this.#inFile.getOrInsertComputed(file, () => readSettings(file, texts, folders));
      for (const own of settings) {
        for (const key of [own.name, own.owner]) if (key) index.getOrInsert(key, []).push(own);
      }
      for (const include of includes) if (files.size < MAX_FILES) files.add(include);
    }
    return withoutCrowds(index);
  }
}

function withoutCrowds(byName: Map<string, Setting[]>): Map<string, Setting[]> {
  return new Map(byName.entries().filter(([, namesakes]) => namesakes.length <= MAX_NAMESAKES));
}

/** Of those with one name, the ones that a text can mean. A field of another class needs an object, and no namesake. */
function meant(namesakes: readonly Setting[], text: string, { written }: Definition): Setting[] {
  const fields = namesakes.filter(({ owner, isStatic }) => owner && !isStatic);
  if (fields.length === 0) return [...namesakes];
  const hasObject = new RegExp(String.raw`(\.|->)\s*${fields[0].name}\b`).test(text);
  const ofOwnClass = fields.filter(({ owner }) => written.key.includes(owner!));
  const isClear = hasObject && fields.filter((own) => !isInitialiser(own)).length <= 1;
  const possible = isClear ? fields : hasObject || !written.file.endsWith(".rs") ? ofOwnClass : [];
  return namesakes.filter((own) => !fields.includes(own) || possible.includes(own));
}

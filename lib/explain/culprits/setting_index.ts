/** The names that a build's source gives a value or a type, as far as that can be told without parsing it. */
import { dirname, join } from "node:path";
import type { SourceTexts } from "../../dwarf/source_texts.ts";
import type { SourceMap } from "../../run/source_map.ts";
import type { Definition } from "./definitions.ts";
import { blockHeadOf, constantNamesIn, literalsIn, variablesIn, withoutProse, wordsIn } from "./line_text.ts";
import { isOwnFile } from "./own_code.ts";

/** A macro, constant, variable, field or alias of a type, where it is declared. Each is one object. */
export interface Setting {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  /** Whether it is declared outside all functions. */
  readonly isGlobal: boolean;
  /** The class that it is a member of, or the variable that it is a field of. */
  readonly owner: string | undefined;
  /** Whether it is a member that needs no object: a type or a constant. */
  readonly isStatic: boolean;
  /** The whole declaration, without comments and white space. */
  readonly text: string;
  /** What it is set to, or its length; empty if neither is written. */
  readonly value: string;
  readonly literals: readonly number[];
  /** The other names in its type and its value. */
  readonly words: readonly string[];
  /** Where its file is found. */
  readonly texts: SourceTexts;
}

const MACRO = /^\s*#\s*define\s+(\w+)(.*)/;
/** A name, perhaps Rust's type after it, and then a value, a length or the end. */
const DECLARATION = /^[\w\s:<>*&,()]*?\b([a-z_]\w*)\s*(?::[^:=][^=]*)?(?:=([^=].*)|([[{].+);|[;,]\s*$)/i;
const TYPE_HEAD = /^(?:\s*pub\(\w+\))?[^(]*?\b(struct|class|union|enum|namespace|impl|mod|extern)\b\s*(\w*)[^(]*$/;
/** A field's value, as C's `.size = 8,` or Rust's `size: 8,`, and the variable or the type that it is given for. */
const INITIALISER = /^\s*\.?(\w+)\s*(?:(?<=\.\w+\s*)=|:)\s*(\d[^,]*|true|false),?\s*$/;
const INITIALISED = /(\w+)\s*=?\s*\{\s*$/;
/** Names are followed through this many declarations, as from a field to its type's alias. */
const MAX_STEPS = 3;
const MAX_FILES = 64;
/** A name that is set in more places than this leads to none of them. */
const MAX_NAMESAKES = 40;
/** Longer lines are generated tables, on which the patterns would be slow. */
const MAX_LINE = 200;

export class SettingIndex {
  readonly #map: SourceMap;
  readonly #inFile = new Map<string, { settings: Setting[]; includes: string[] }>();
  /** By name, for each file and each function. One file may hold a whole program, with thousands of an `i`. */
  readonly #globals = new Map<string, Map<string, Setting[]>>();
  readonly #locals = new Map<Definition, Map<string, Setting[]>>();

  constructor(map: SourceMap) {
    this.#map = map;
  }

  /** What a word in a function may stand for, the nearest first. The name of a class stands for its members. */
  named(word: string, definition: Definition): Setting[] {
    const globals = this.#globals.getOrInsertComputed(definition.written.file, () => this.#globalsOf(definition));
    const locals = this.#locals.getOrInsertComputed(definition, () => this.#localsOf(definition));
    return [...locals.get(word) ?? [], ...globals.get(word) ?? []];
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
    const last = Math.min(lastLine, texts.file(file)?.lines.length ?? 0);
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
      const { settings, includes } = this.#inFile.getOrInsertComputed(file, () => read(file, texts, folders));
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
  const isClear = hasObject && fields.filter(({ text }) => !INITIALISER.test(text)).length <= 1;
  const possible = isClear ? fields : hasObject || !written.file.endsWith(".rs") ? ofOwnClass : [];
  return namesakes.filter((own) => !fields.includes(own) || possible.includes(own));
}

/** The settings that a file declares outside its functions, and the files that it includes. */
function read(file: string, texts: SourceTexts, folders: readonly string[]) {
  const lines = texts.file(file)?.lines ?? [];
  const settings: Setting[] = [];
  // Most lines follow a statement of the same depth, and so are statements too.
  let depthOfStatement: number | undefined;
  lines.forEach((text, i) => {
    const depth = text.search(/\S/);
    if (depth < 0 || (depth === depthOfStatement && !MACRO.test(text) && !INITIALISER.test(text))) return;
    const own = settingsOn(file, i + 1, texts);
    depthOfStatement = own.some(({ isGlobal }) => !isGlobal) && text.endsWith(";") ? depth : undefined;
    settings.push(...own.filter(({ isGlobal }) => isGlobal));
  });
  const places = [...new Set([dirname(file), ...folders])];
  const find = (name: string) => places.map((folder) => join(folder, name)).find((path) => texts.file(path)) ?? [];
  return { settings, includes: [...new Set(lines.flatMap(filesNamedIn))].flatMap(find) };
}

function settingsOn(file: string, line: number, texts: SourceTexts): Setting[] {
  const lines = texts.file(file)?.lines ?? [];
  const textOf = (line: number) => withoutProse(lines[line - 1]?.slice(0, MAX_LINE) ?? "");
  return declarationsIn(textOf(line)).map(({ name, value, text }) => {
    const head = MACRO.test(text) ? undefined : blockHeadOf(lines, line);
    const around = textOf(head ?? 0);
    const [, kind, type] = TYPE_HEAD.exec(around) ?? [];
    const whole = INITIALISER.test(text) ? INITIALISED.exec(around)?.[1] : undefined;
    return {
      name,
      file,
      line,
      isGlobal: !head || !!kind || !!whole,
      owner: whole ?? (/struct|class/.test(kind) && type || undefined),
      isStatic: /\b(static|using|typedef)\b/.test(text),
      text: text.replace(/\s/g, ""),
      value,
      literals: literalsIn(value),
      words: wordsIn(text.replace(/\w+::/g, "")).filter((word) => word !== name),
      texts,
    };
  });
}

function declarationsIn(line: string): { name: string; value: string; text: string }[] {
  const [, macro, body] = MACRO.exec(line) ?? [];
  if (macro) return [{ name: macro, value: body.trim(), text: line }];
  const [, field, given] = INITIALISER.exec(line) ?? [];
  if (field) return [{ name: field, value: given, text: line }];
  const pieces = /\benum\b.*=/.test(line) ? line.split(/[{},]/) : [line];
  return pieces.flatMap((text) => {
    const [, name, value, length] = DECLARATION.exec(text) ?? [];
    return name && !/^\s*(return|use|mod)\b/.test(text)
      ? { name, value: (value ?? length ?? "").replace(/[;,]\s*$/, "").trim(), text }
      : [];
  });
}

/** By `#include`, or by Rust's `mod` and `use`. */
function filesNamedIn(line: string): string[] {
  const [, header] = /^\s*#\s*include\s*["<](.+?\.\w+)[">]/.exec(line.slice(0, MAX_LINE)) ?? [];
  if (header) return [header];
  const [, path] = /^\s*(?:pub\S* )?(?:mod |use (?=crate|super))(.*)/.exec(line) ?? [];
  const modules = wordsIn(path ?? "").filter((word) => /^[a-z]/.test(word));
  return modules.flatMap((name) =>
    /^(crate|super)$/.test(name) ? ["lib.rs", "main.rs"] : [`${name}.rs`, `${name}/mod.rs`]
  );
}

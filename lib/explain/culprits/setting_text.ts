/** The names that a file of C, C++ or Rust gives a value or a type, as far as that can be told without parsing it. */
import { dirname, join } from "node:path";
import type { SourceTexts } from "../../dwarf/source_texts.ts";
import { blockHeadOf, literalsIn, withoutProse, wordsIn } from "./line_text.ts";

export type SettingTexts = Pick<SourceTexts, "file" | "text">;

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
  readonly texts: SettingTexts;
}

export interface FileSettings {
  /** Those outside its functions. */
  readonly settings: readonly Setting[];
  readonly includes: readonly string[];
}

const MACRO = /^\s*#\s*define\s+(\w+)(.*)/;
/** A name, perhaps Rust's type after it, and then a value, a length or the end. */
const DECLARATION = /^[\w\s:<>*&,()]*?\b([a-z_]\w*)\s*(?::[^:=][^=]*)?(?:=([^=].*)|([[{].+);|[;,]\s*$)/i;
const TYPE_HEAD = /^(?:\s*pub\(\w+\))?[^(]*?\b(struct|class|union|enum|namespace|impl|mod|extern)\b\s*(\w*)[^(]*$/;
/** A field's value, as C's `.size = 8,` or Rust's `size: 8,`, and the variable or the type that it is given for. */
const INITIALISER = /^\s*\.?(\w+)\s*(?:(?<=\.\w+\s*)=|:)\s*(\d[^,]*|true|false),?\s*$/;
const INITIALISED = /(\w+)\s*=?\s*\{\s*$/;
/** Longer lines are generated tables, on which the patterns would be slow. */
const MAX_LINE = 200;

/** Whether it gives a field of some variable its value, and so does not declare that field. */
export function isInitialiser({ text }: Setting): boolean {
  return INITIALISER.test(text);
}

/** `folders` are searched for the files that it includes, after its own. */
export function readSettings(file: string, texts: SettingTexts, folders: readonly string[]): FileSettings {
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
  const find = (name: string) => {
    const paths = places.map((folder) => join(folder, name));
    // In a folder of sources, a file is also found by a path of which only the end is right.
    return paths.find((path) => texts.file(path)?.path === path) ?? paths.find((path) => texts.file(path)) ?? [];
  };
  return { settings, includes: [...new Set(lines.flatMap(filesNamedIn))].flatMap(find) };
}

export function settingsOn(file: string, line: number, texts: SettingTexts): Setting[] {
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
    const isParameter = (value ?? length) === undefined && /\([^)]*$/.test(text);
    return name && !isParameter && !/^(struct|class|union|enum)$/.test(name) && !/^\s*(return|use|mod)\b/.test(text)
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

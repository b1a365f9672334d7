/** From a line whose code changed while its text did not, to the constant, macro, variable or type that did. */
import type { SourceMap } from "../../run/source_map.ts";
import { type BySide, bySide, SIDES } from "../../stats/sides.ts";
import type { Definition, Definitions } from "./definitions.ts";
import type { LineChange } from "./line_change.ts";
import { blockHeadOf, canBecome, constantNamesIn, literalsIn, wordsIn } from "./line_text.ts";
import { SettingIndex } from "./setting_index.ts";
import type { Setting } from "./setting_text.ts";

/** Constants with one prefix that are this many lines apart at most are the choices of one mode. */
const MAX_FAMILY = 16;
/** The compiler makes up smaller numbers too often for one to be traced to another line's constant. */
const MIN_DISTINCT = 8;
/** From this size, one is traced even if it is on no line. */
const MIN_RARE = 100;
/** A declaration with more numbers than a product of two has is a table. */
const MAX_LITERALS = 4;
/** What a line depends on is sought in this many lines up to it. */
const MAX_ABOVE = 100;

export class Settings {
  readonly #maps: BySide<SourceMap>;
  readonly #index: BySide<SettingIndex>;
  readonly #newConstants: Definitions["constants"];
  readonly #oldConstants: ReadonlySet<number>;
  /** What the lines that were looked at have shown. */
  readonly #changed = new Set<Setting>();
  readonly #kept = new Set<Setting>();
  readonly #differences = new Map<Setting, boolean | undefined>();
  /** By line, those that it depends on, and those that its text leads to through classes too. */
  readonly #used = new Map<Definition, Setting[][]>();
  readonly #reached = new Map<Definition, Setting[][]>();

  constructor(definitions: BySide<Definitions>) {
    const maps = this.#maps = bySide((side) => definitions[side].map);
    this.#newConstants = definitions.after.constants;
    this.#oldConstants = new Set(definitions.before.constants.values().flatMap((own) => own));
    this.#index = bySide((side) => new SettingIndex(maps[side]));
  }

  /** The setting that accounts for a line's change, or else one that it depends on and that other lines showed changed. */
  behind(definition: Definition, line: number, change: LineChange): Setting | undefined {
    const text = change.text!;
    const used = this.#used.getOrInsert(definition, [])[line] ??= this.#index.after.reachedFrom(text, definition, line);
    const words = wordsIn(text);
    const direct = used.filter(({ name }) => words.includes(name));
    for (const own of direct) {
      if (own.literals.length === 1 && own.literals[0] >= MIN_DISTINCT && change.hasKept(own.literals[0])) {
        this.#kept.add(own);
      }
    }
    const differs = (own: Setting) => this.#differs(own, definition) ?? (this.#kept.has(own) ? false : undefined);
    const found = this.#suggestedBy(definition, line, change, used, direct).find((own) => differs(own) !== false);
    if (found) this.#changed.add(found);
    const isChanged = (own: Setting) => own.isGlobal && (differs(own) ?? this.#changed.has(own));
    // Through a local, only where the code shows something.
    const changed = found ?? used.find(isChanged);
    if (found || !changed || change.certainty() > 0) return changed;
    return this.#index.after.reachedFrom(text, definition, 0).find(isChanged);
  }

  /** The declarations of the same name in the old build's own text; nothing if that is unknown. */
  formerOf(own: Setting, definition: Definition): Setting[] | undefined {
    const old = this.#index.before[own.isGlobal ? "namedInFile" : "named"](own.name, definition.partner!)
      .filter(({ name, owner, isGlobal }) => name === own.name && owner === own.owner && isGlobal === own.isGlobal);
    const pathOf = ({ texts, file }: Setting) => texts.file(file)!.path;
    // After a build in place, both builds lead to the new text.
    return old.length === 0 || old.some((other) => pathOf(other) === pathOf(own)) ? undefined : old;
  }

  /** Those that the line's code points to, the surest first. It depends on `used`, and names `direct`. */
  *#suggestedBy(
    definition: Definition,
    line: number,
    change: LineChange,
    used: readonly Setting[],
    direct: readonly Setting[],
  ): Generator<Setting> {
    const source = this.#maps.after.file(definition.written.file)!.lines;
    const reach = (text: string, at = line) =>
      this.#index.after.reachedFrom(text, definition, at, { intoClasses: true });
    const written = literalsIn(change.text!);
    const giving = (settings: readonly Setting[], isGained: (literal: number) => boolean) =>
      settings.filter((own) =>
        // A local with code of its own shows by itself whether it was edited.
        (own.isGlobal || !definition.lines.has(own.line)) && own.literals.length <= MAX_LITERALS &&
        own.literals.some((literal) => !written.includes(literal) && isGained(literal)) &&
        !this.#isChoice(own, change, definition)
      );
    yield* used.filter(({ name }) => change.hasOtherValue(name)).map((own) => this.#origin(own, change, definition));
    yield* used.filter(({ words }) => change.hasOtherType(words));
    // The compiler may put a number straight into a later line, to which a variable or a field would have taken it.
    const upwards = () => {
      const known = this.#reached.getOrInsert(definition, []);
      const length = Math.min(line - definition.written.line + 1, MAX_ABOVE);
      const lines = Array.from({ length }, (_, i) => line - i);
      return [...new Set(lines.flatMap((at) => known[at] ??= reach(source[at - 1], at + 1)))];
    };
    const { swappedIn } = change;
    if (swappedIn !== undefined) {
      yield* giving(swappedIn > 1 ? upwards() : reach(change.text!), (literal) => literal === swappedIn);
    }
    if (change.hasOtherNumbers) yield* giving(direct, (literal) => change.hasGained(literal));
    if (change.hasOtherNumbers || change.hasOneMoreNumber) {
      yield* giving(
        upwards(),
        (literal) => literal >= MIN_DISTINCT && !change.hadAnywhere(literal) && change.hasGained(literal),
      );
    }
    // It may also move one out of a loop, and so off every line.
    yield* giving(direct, (literal) => this.#isNovel(literal, definition));
    if (change.isSwitchedOn) {
      yield* guardsOf(source, line).flatMap(constantNamesIn).flatMap((name) => reach(name)).filter(isSwitch);
    }
  }

  /** Whether a number that is seldom there by chance is now in a function's code, and was nowhere before. */
  #isNovel(literal: number, { hosts }: Definition): boolean {
    const forms = [literal, 1 / literal].filter((value) =>
      Number.isInteger(value) ? value >= MIN_RARE : value > 0 && isFinite(value)
    );
    return hosts.values().some((host) => forms.some((value) => this.#newConstants.get(host)!.has(value))) &&
      !forms.some((form) => this.#oldConstants.values().some((value) => canBecome(form, value)));
  }

  /** Whether its text differs between the builds; nothing if the old text is unknown. */
  #differs(own: Setting, definition: Definition): boolean | undefined {
    return this.#differences.getOrInsertComputed(own, () =>
      !haveSameChecksum(this.#maps, bySide(() => own.file)) &&
      this.formerOf(own, definition)?.every(({ text }) => text !== own.text));
  }

  /** Where a variable gets the value that changed: in one of its fields, or from a constant that it only names. */
  #origin(variable: Setting, change: LineChange, definition: Definition): Setting {
    const field = this.#index.after.named(variable.name, definition).find(({ owner, literals }) =>
      owner === variable.name && literals.includes(change.swappedIn ?? NaN)
    );
    if (field) return field;
    const constant = this.#index.after.named(variable.value, definition).find(({ value }) => value !== "");
    const isOrigin = constant && !this.#isChoice(constant, change, definition) &&
      this.#differs(constant, definition) !== false;
    return isOrigin ? constant : variable;
  }

  /** Whether a line had the value of a constant like this one, so that it was the name that changed: `MODE_B` for `MODE_A`. */
  #isChoice(own: Setting, change: LineChange, definition: Definition): boolean {
    const prefixOf = (name: string) => /^(k[A-Z][a-z]+|[A-Z\d]+_)/.exec(name)?.[0];
    const source = own.texts.file(own.file)!.lines;
    return source.slice(Math.max(0, own.line - MAX_FAMILY), own.line + MAX_FAMILY).flatMap(constantNamesIn)
      .filter((name) => name !== own.name && prefixOf(own.name) && prefixOf(name) === prefixOf(own.name))
      .flatMap((name) => this.#index.after.named(name, definition))
      .some(({ literals }) => literals.length === 1 && literals[0] < MAX_FAMILY && change.hasLost(literals[0]));
  }
}

export function haveSameChecksum(maps: BySide<SourceMap>, files: BySide<string>): boolean {
  const [before, after] = SIDES.map((side) => maps[side].ownerOf(files[side])?.debugInfo.sourceFile(files[side])?.md5);
  return before !== undefined && before === after;
}

/** The conditions that a line is under: its own, its block's, and the preprocessor's. */
function guardsOf(source: readonly string[], line: number): string[] {
  const directive = source.slice(Math.max(0, line - MAX_ABOVE), line).findLast((text) =>
    /^\s*#\s*(if|endif)/.test(text)
  );
  const head = source[(blockHeadOf(source, line) ?? 0) - 1];
  return [source[line - 1], head ?? "", directive ?? ""].filter((text) => /\bif(n?def)?\b|\s\?\s/.test(text));
}

function isSwitch({ value, text }: Setting): boolean {
  return /^([01]|true|false)$/.test(value) || (value === "" && text.startsWith("#"));
}

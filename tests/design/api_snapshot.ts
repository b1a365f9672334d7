/**
 * All that users may rely on, one fact a line: exports, their members, commands, flags and the JSON fields of `diff`.
 * `deno task api:update` adds what is new to api.txt. It never removes a line: a promise is withdrawn only by hand.
 */
import { allCommands } from "../support/commands.ts";
import { demo, HOTLENS, inRepository, mustRun } from "../support/process.ts";
import { filesUnder } from "../support/sources.ts";

const SNAPSHOT = inRepository("tests/design/api.txt");

/** The parts of `deno doc --json` that are read here. */
interface Documented {
  jsDoc?: { doc?: string; tags?: { kind: string }[] };
}
interface Type {
  kind: string;
  repr?: string;
  value: unknown;
}
interface Member extends Documented {
  name: string;
  kind?: string;
  optional?: boolean;
  isStatic?: boolean;
  accessibility?: string;
  tsType?: Type;
}
interface Definition {
  properties?: Member[];
  methods?: Member[];
  constructors?: Member[];
  extends?: string | Type[];
  tsType?: Type;
}
export interface Export extends Documented {
  name: string;
  kind: string;
  def: Definition;
}

export async function exportsOfMod(): Promise<Export[]> {
  const { stdout } = await mustRun([Deno.execPath(), "doc", "--json", "mod.ts"], { cwd: inRepository("") });
  type Module = { symbols: { name: string; declarations: (Omit<Export, "name"> & { declarationKind: string })[] }[] };
  return Object.values<Module>(JSON.parse(stdout).nodes)[0].symbols.flatMap(({ name, declarations }) =>
    declarations.filter(({ declarationKind }) => declarationKind === "export").map((rest) => ({ name, ...rest }))
  );
}

export const hasTag = ({ jsDoc }: Documented, tag: string) => jsDoc?.tags?.some(({ kind }) => kind === tag) ?? false;

function* definitionFacts(owner: string, definition: Definition): Generator<string> {
  const { properties = [], methods = [], constructors = [], tsType } = definition;
  for (const base of [definition.extends ?? []].flat()) {
    yield `${owner} extends ${typeof base === "string" ? base : base.repr}`;
  }
  for (const member of [...properties, ...methods, ...constructors]) {
    if (hasTag(member, "internal") || (member.accessibility ?? "public") !== "public") continue;
    const isCalled = !properties.includes(member) && member.kind !== "getter" && member.kind !== "setter";
    const name = `${owner}.${member.name}${isCalled ? "()" : ""}`;
    yield member.isStatic ? `${name} is static` : name;
    if (member.optional) yield `${name} is optional`;
    if (member.tsType) yield* typeFacts(name, member.tsType);
  }
  if (tsType) yield* typeFacts(owner, tsType);
}

/** The fields and the string values that a type spells out in place. */
function* typeFacts(owner: string, { kind, value }: Type): Generator<string> {
  if (kind === "typeLiteral") yield* definitionFacts(owner, value as Definition);
  else if (kind === "literal" && "string" in (value as object)) {
    yield `${owner} may be ${JSON.stringify((value as { string: string }).string)}`;
  } else if (["union", "intersection", "array", "parenthesized"].includes(kind)) {
    for (const part of [value as Type | Type[]].flat()) yield* typeFacts(owner, part);
  }
}

async function commandFacts() {
  return (await allCommands()).flatMap(({ words, command: { spec } }) => {
    const path = ["hotlens", ...words].join(" ");
    const flags = Object.entries("flags" in spec ? spec.flags : {}).filter(([, { refused }]) => !refused);
    return [path].concat(flags.flatMap(([name, { aliases = [], choices = [] }]) => [
      ...[name, ...aliases].map((spelling) => `${path} --${spelling}`),
      ...choices.map((choice) => `${path} --${name}=${choice}`),
    ]));
  });
}

async function jsonFacts(by: string) {
  const profiles = ["--before-profile", demo("v1.fdata"), "--after-profile", demo("v2.fdata")];
  const options = ["--by", by, "--top", "0", "--format", "json"];
  const result = JSON.parse(
    (await mustRun([...HOTLENS, "diff", demo("v1"), demo("v2"), ...profiles, ...options])).stdout,
  );
  const rowFields = (result.rows as object[]).flatMap(Object.keys).map((field) => `rows[].${field}`);
  return [...Object.keys(result), ...rowFields].map((field) => `json of diff --by ${by}: ${field}`);
}

export async function currentApi(exports: Export[]): Promise<Set<string>> {
  return new Set([
    ...exports.flatMap((
      { name, kind, def },
    ) => [`export ${name} (${kind})`, ...definitionFacts(`export ${name}`, def)]),
    ...await commandFacts(),
    ...(await Promise.all(["function", "block", "edge", "line", "source-function"].map(jsonFacts))).flat(),
  ]);
}

export function promisedApi(): Set<string> {
  return new Set(Deno.readTextFileSync(SNAPSHOT).match(/.+/g));
}

/** The facts whose own name, such as that of a member, a flag or a field, stands in the manual. */
function shownInManual(facts: Set<string>): Set<string> {
  const pages = ["README.md", ...filesUnder("docs"), ...filesUnder("examples")]
    .filter((path) => /\.(md|ts|ipynb)$/.test(path) && !/architecture|contributing/.test(path));
  const words = new Set(pages.flatMap((path) => {
    const text = Deno.readTextFileSync(inRepository(path));
    return [...text.match(/\w+/g) ?? [], ...text.match(/\w[\w-]*/g) ?? []];
  }));
  const ownName = (fact: string) => fact.replace(/ (\(\w+\)|is \w+)$/, "").match(/\w[\w-]*/g)!.at(-1)!;
  return new Set([...facts].filter((fact) => words.has(ownName(fact))));
}

if (import.meta.main) {
  const promised = promisedApi();
  const shown = shownInManual(await currentApi(await exportsOfMod()));
  Deno.writeTextFileSync(SNAPSHOT, [...promised.union(shown)].sort().join("\n") + "\n");
  console.log(`${shown.difference(promised).size} lines added`);
}

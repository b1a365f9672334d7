/** `deno task help:update` stores what `help()` shows, from `deno doc --json`: one entry to a line, sorted by name. */
import { HELP_FILE, type HelpEntry } from "../../lib/view/help/api_docs.ts";
import { inRepository, mustRun } from "../support/process.ts";
import {
  callableText,
  type DocCallable,
  type DocField,
  type DocType,
  fieldText,
  typeParametersText,
  typeText,
} from "./type_text.ts";

interface Commented {
  jsDoc?: { doc?: string; tags?: { kind: string; doc?: string }[] };
}

interface DocMember extends Commented, DocField, DocCallable {
  kind?: string;
  isStatic?: boolean;
  accessibility?: string;
  functionDef?: DocCallable;
}

interface DocDeclaration extends Commented {
  kind: string;
  declarationKind: string;
  def: DocCallable & {
    tsType?: DocType;
    extends?: string | DocType[];
    constructors?: DocMember[];
    properties?: DocMember[];
    methods?: DocMember[];
  };
}

/** The lines of the stored file, as they should be for a module. */
export async function helpLines(module: string): Promise<string[]> {
  const { stdout } = await mustRun([Deno.execPath(), "doc", "--json", module], { cwd: inRepository("") });
  type Module = { symbols: { name: string; declarations: DocDeclaration[] }[] };
  const entries = Object.values<Module>(JSON.parse(stdout).nodes)[0].symbols.flatMap(({ name, declarations }) =>
    declarations.filter(({ declarationKind }) => declarationKind === "export").flatMap((one) => entriesOf(name, one))
  );
  return Array.from(Map.groupBy(entries, ({ name }) => name).values(), (same) => JSON.stringify(joined(same))).sort();
}

function entriesOf(name: string, declaration: DocDeclaration): HelpEntry[] {
  const { kind, def } = declaration;
  const comment = commentOf(declaration);
  const type = def.tsType ? typeText(def.tsType) : "unknown";
  if (kind === "function") return [{ name, kind, signature: `function ${name}${callableText(def)}`, comment }];
  if (kind === "variable") return [{ name, kind: "const", signature: `const ${name}: ${type}`, comment }];
  const generic = name + typeParametersText(def);
  if (kind === "typeAlias") return [{ name, kind: "type", signature: `type ${generic} = ${type}`, comment }];
  if (kind !== "class" && kind !== "interface") throw new Error(`help() cannot show the ${kind} ${name}`);
  const heritage = [def.extends ?? []].flat().map((base) => typeof base === "string" ? base : typeText(base));
  const signature = `${kind} ${generic}${heritage.length > 0 ? ` extends ${heritage.join(", ")}` : ""}`;
  const bases = heritage.length > 0 ? heritage.map((base) => base.split("<")[0]) : undefined;
  const { constructors = [], properties = [], methods = [] } = def;
  const members = [...constructors, ...properties, ...methods]
    .filter(({ jsDoc, accessibility = "public" }) => jsDoc && accessibility === "public")
    .map((member) => memberEntry(name, member, properties.includes(member)));
  return [{ name, kind, signature, comment, bases }, ...members];
}

function memberEntry(owner: string, member: DocMember, isField: boolean): HelpEntry {
  const name = `${owner}.${member.name}`;
  if (member.jsDoc?.tags?.some(({ kind }) => kind === "internal")) return { name, kind: "internal" };
  const callable = member.functionDef ?? member;
  const text = isField
    ? fieldText(member)
    : member.kind === "getter"
    ? fieldText({ name: member.name, readonly: true, tsType: callable.returnType })
    : `${member.name}${member.optional ? "?" : ""}${callableText(callable)}`;
  return { name, kind: "member", signature: (member.isStatic ? "static " : "") + text, comment: commentOf(member) };
}

function commentOf({ jsDoc: { doc = "", tags = [] } = {} }: Commented): string {
  const parts = [doc.trim(), ...tags.map((tag) => `@${tag.kind}\n${tag.doc ?? ""}`)];
  return parts.join("\n\n").replace(/\{@link(?:code)?\s+([^}]+)\}/g, "`$1`").trim();
}

/** Overloads make one entry. The implementation, which callers do not see, has no comment. */
function joined([first, ...others]: HelpEntry[]): HelpEntry {
  const overloads = [first, ...others.filter(({ comment }) => comment)];
  if (overloads.length === 1) return first;
  const signature = overloads.map(({ signature }) => signature).join("\n");
  return { ...first, signature, comment: overloads.map(({ comment }) => comment).join("\n\n") };
}

if (import.meta.main) Deno.writeTextFileSync(HELP_FILE, (await helpLines("mod.ts")).join("\n") + "\n");

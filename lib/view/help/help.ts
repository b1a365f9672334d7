/** `help()` of the REPL and of notebooks, and the text of the kernel's inspection. */
import { HotlensError, quoted } from "../../io/error.ts";
import { nearestWords } from "../../io/nearest.ts";
import { type Api, apiDocs, docOfValue, type Documented } from "./api_docs.ts";

const WIDTH = 100;
const HINT = 'help(diff), help("Table.top") or help(anObject) tells more.';
const FIRST_STEPS = `const before = await loadRun("old.data"); // from perf record; or loadRun("v1", "v1.fdata")
const after = await loadRun("new.data");
const d = diff(before, after);
d.explain();           // what changed, and what it cost
d.functions().top(10); // a Table: at(0), slice, filter, sortBy, groupBy, toArray
d.function("main");    // one function, with its blocks, lines and graphs`;
const VALUE_GROUPS = { function: "Functions", class: "Classes", const: "Constants" };

/** Help is our own text, and already Markdown where it is prose. */
type HelpSection =
  | { kind: "heading"; text: string }
  | { kind: "prose"; markdown: string }
  | { kind: "code"; text: string }
  | { kind: "terms"; terms: [term: string, summary: string][] };

/** Makes `help`: with no argument it lists the API, and with one it documents that. Its result displays itself. */
export function createHelp(api: Api): (...subject: [unknown?]) => object {
  return function help(...subject) {
    const sections = subject.length === 0 || subject[0] === help ? overview() : page(lookUp(api, subject[0]));
    return {
      [Symbol.for("Deno.customInspect")]: (_: unknown, options?: Deno.InspectOptions) =>
        toText(sections, options?.colors),
      [Symbol.for("Jupyter.display")]: () => toBundle(sections),
    };
  };
}

/** One export or member, keyed by MIME type. */
export function helpBundle(doc: Documented): Record<string, string> {
  return toBundle(page(doc));
}

function lookUp(api: Api, subject: unknown): Documented {
  const doc = docOfValue(api, subject);
  if (doc) return doc;
  if (typeof subject !== "string") throw new HotlensError("that value is not part of the API, which help() lists");
  const names = [...apiDocs().values()].flatMap(({ name, members }) => [name, ...members.map(({ name }) => name)]);
  const nearest = nearestWords(subject, names, 3);
  const advice = nearest.length > 0 ? `did you mean ${nearest.join(", ")}?` : "help() lists it";
  throw new HotlensError(`${quoted(subject)} is not part of the API; ${advice}`);
}

function overview(): HelpSection[] {
  const docs = [...apiDocs().values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
  const values = Object.entries(VALUE_GROUPS).flatMap(([kind, title]) =>
    termList(title, docs.filter((doc) => doc.kind === kind), ({ name }) => name)
  );
  const types = docs.filter(({ kind }) => !(kind in VALUE_GROUPS)).map(({ name }) => name);
  return [
    { kind: "heading", text: "To begin" },
    { kind: "code", text: FIRST_STEPS },
    { kind: "prose", markdown: HINT },
    ...values,
    { kind: "heading", text: "Types" },
    { kind: "prose", markdown: types.join(", ") },
    { kind: "prose", markdown: HINT },
  ];
}

function page({ signature, comment, members }: Documented): HelpSection[] {
  const prose = comment
    .replace(/^@example ?(.*)/gm, (_, title) => `Example:${title && ` ${title}`}\n`)
    // The API is loaded already.
    .replace(/^import \{[^}]*\} from "@hotlens\/hotlens";\n+/gm, "");
  const parts = prose.split(/^```.*\n?/m).map((text, i): HelpSection =>
    i % 2 ? { kind: "code", text: text.trimEnd() } : { kind: "prose", markdown: text.trim() }
  );
  return [
    { kind: "code", text: signature },
    ...parts.filter((part) => part.kind !== "prose" || part.markdown),
    ...termList("Members", members, ({ signature }) => signature.replaceAll("\n", "; ")),
  ];
}

function termList(title: string, docs: Documented[], term: (doc: Documented) => string): HelpSection[] {
  if (docs.length === 0) return [];
  return [{ kind: "heading", text: title }, { kind: "terms", terms: docs.map((doc) => [term(doc), summary(doc)]) }];
}

function summary({ comment }: Documented): string {
  return comment.split(/\n\n|^@/m)[0].replace(/\s+/g, " ").split(/(?<=\.) /)[0];
}

function toBundle(sections: HelpSection[]): Record<string, string> {
  return { "text/plain": toText(sections), "text/markdown": sections.map(toMarkdown).join("\n\n") };
}

function toMarkdown(section: HelpSection): string {
  switch (section.kind) {
    case "heading":
      return `**${section.text}**`;
    case "prose":
      return section.markdown;
    case "code":
      return `\`\`\`typescript\n${section.text}\n\`\`\``;
    case "terms":
      return section.terms.map(([term, text]) => `- \`${term}\`: ${text}`).join("\n");
  }
}

function toText(sections: HelpSection[], color = false): string {
  const bold = (text: string) => color ? `\x1b[1m${text}\x1b[22m` : text;
  const cyan = (text: string) => color ? `\x1b[36m${text}\x1b[39m` : text;
  return sections.map((section) => {
    switch (section.kind) {
      case "heading":
        return bold(section.text);
      case "prose":
        return section.markdown.split(/\n(?=\n|- |@)|(?<=\n)\n/).map((text) => wrap(text, 0)).join("\n") + "\n";
      case "code":
        return cyan(section.text) + "\n";
      case "terms": {
        const column = Math.max(...section.terms.map(([term]) => term.length)) + 4;
        const beside = column <= WIDTH / 3;
        return section.terms.map(([term, text]) =>
          beside
            ? `  ${cyan(term.padEnd(column - 2))}${wrap(text, column).trimStart()}\n`
            : `  ${cyan(term)}\n${wrap(text, 6)}\n`
        ).join("");
      }
    }
  }).join("\n").trimEnd();
}

function wrap(text: string, indent: number): string {
  const lines = text.replace(/\s+/g, " ").match(new RegExp(`\\S.{0,${WIDTH - indent - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return lines.map((line) => " ".repeat(indent) + line).join("\n");
}

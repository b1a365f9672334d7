/**
 * Reads the exported declarations of one of our source files, with their doc comments. It is no TypeScript parser: it
 * relies on `deno fmt`, which starts a declaration in column 0 and a member in column 2.
 */

/** A declaration, or a member of a class or an interface. */
export interface Documented {
  /** `loadRun`, or `Table.top`. */
  name: string;
  kind: "function" | "class" | "interface" | "type" | "const" | "member";
  /** As in the source, without the body. A function with overloads has a line for each. */
  signature: string;
  /** Markdown, with tags such as `@example`. */
  comment: string;
  members: Documented[];
  /** The names of the members that are marked as internal, which `members` leaves out. */
  internals: string[];
  /** The names of the classes or interfaces that it extends. */
  bases: string[];
}

const DECLARATION = /^export (?:abstract |async )?(function|class|interface|type|const)\*? (\w+)/;
const MEMBER = /^ {2}(?:(?:readonly|static|override|abstract|async|declare|get|set) )*\*?(\w+|\[[\w.]+\])[?!]?[(<:; ]/;
const HIDDEN_MEMBER = /^ {2}(private|protected) /;
/** Comments, strings, arrows and comparisons are matched so that the brackets in them are not counted. */
const SIGNATURE_TOKEN = /\/\*[^]*?\*\/|\/\/.*|"(?:\\.|[^"\\])*"|=>|(?<=\S) [<>]+=?(?= )| = | \{\}?$|[<>()[\]{};]/gm;

export function readDeclarations(source: string): Documented[] {
  const found: Documented[] = [];
  let owner: Documented | undefined;
  for (const { comment, lines, at } of commentedLines(source)) {
    const line = lines[at];
    const [, kind, name] = DECLARATION.exec(line) ?? [];
    if (name) {
      owner = addOverload(found, declared(name, kind as Documented["kind"], signatureAt(lines, at, kind), comment));
      if (kind !== "class" && kind !== "interface") owner = undefined;
    } else if (line.startsWith("}")) {
      owner = undefined;
    } else if (owner && comment && !HIDDEN_MEMBER.test(line)) {
      const member = MEMBER.exec(line)?.[1];
      if (!member) continue;
      if (/@(internal|ignore)\b/.test(comment)) owner.internals.push(member);
      else addOverload(owner.members, declared(`${owner.name}.${member}`, "member", signatureAt(lines, at), comment));
    }
  }
  return found;
}

function declared(name: string, kind: Documented["kind"], signature: string, comment: string): Documented {
  const heritage = kind === "class" || kind === "interface" ? withoutTypeArguments(signature) : "";
  const bases = /\sextends\s+(\w+(?:,\s+\w+)*)/.exec(heritage)?.[1].split(/,\s+/) ?? [];
  return {
    name,
    kind,
    signature,
    comment: comment.replace(/\{@link(?:code)?\s+([^}]+)\}/g, "`$1`"),
    members: [],
    internals: [],
    bases,
  };
}

function addOverload(list: Documented[], next: Documented): Documented {
  const first = list.find(({ name }) => name === next.name);
  if (!first) list.push(next);
  // The implementation, which callers do not see, comes last and has no comment.
  else if (next.comment) {
    first.signature += `\n${next.signature}`;
    first.comment += `\n\n${next.comment}`;
  }
  return first ?? next;
}

function withoutTypeArguments(text: string): string {
  const shorter = text.replace(/<[^<>]*>/g, "");
  return shorter === text ? text : withoutTypeArguments(shorter);
}

/** Each line of code, with the doc comment that stands before it, or "". */
function* commentedLines(source: string): Generator<{ comment: string; lines: string[]; at: number }> {
  const lines = source.split(/\r?\n/);
  let comment = "";
  for (let at = 0; at < lines.length; at++) {
    if (/^\s*\/\*\*/.test(lines[at])) {
      const start = at;
      while (at < lines.length - 1 && !lines[at].includes("*/")) at++;
      comment = lines.slice(start, at + 1).join("\n").replace(/^\s*\/\*\*|\*\/[^]*/g, "").replace(/^ *\* ?/gm, "")
        .trim();
    } else if (!/^\s*\/\//.test(lines[at])) {
      yield { comment, lines, at };
      comment = "";
    }
  }
}

/** The text from the start of a line up to the body, the initial value or the final semicolon. */
function signatureAt(lines: readonly string[], at: number, kind = "member"): string {
  const indent = kind === "member" ? /^ {2}/gm : /^export /;
  const text = lines.slice(at).join("\n").replace(indent, "");
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(SIGNATURE_TOKEN)) {
    const endsHere = token === ";" || (kind !== "type" && /^ [={]/.test(token) && !startsObjectType(text, index));
    if (depth === 0 && endsHere) return oneLineIfShort(text.slice(0, index));
    if (/^( \{|[<([{])$/.test(token)) depth++;
    if (/^[>)\]}]$/.test(token)) depth--;
  }
  return lines[at].trim();
}

function startsObjectType(text: string, at: number): boolean {
  return /[:|&]/.test(text[at - 1]);
}

function oneLineIfShort(signature: string): string {
  const line = signature.replace(/([(<])\n\s*/g, "$1").replace(/,?\n\s*([)>])/g, "$1").replace(/\n\s*/g, " ");
  return line.length <= 100 && !/\/[/*]/.test(line) ? line : signature;
}

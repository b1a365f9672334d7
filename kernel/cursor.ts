/** Reads the code around a cursor. It is unfinished, so no parser would take it. */

/** A step from a value to the next: `.name` or `["name"]`, or a call. */
export type Step = { kind: "property"; name: string } | { kind: "call" };

interface Token {
  kind: "word" | "string" | "unclosed" | "mark";
  text: string;
  start: number;
}

/** What is being typed. A path starts at the global object, and is undefined where it is no plain chain. */
export type Typing =
  | { kind: "name"; path: Step[] | undefined; prefix: string; start: number }
  /** Inside the string that is the first argument of `path.method(`. */
  | { kind: "argument"; path: Step[]; method: string; prefix: string; quote: string; start: number }
  | { kind: "text" };

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<word>[\p{ID_Continue}$]+)/u,
    /(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)/,
    /(?<unclosed>["'`].*)/,
    /\.\.\.|\?\.|\S/,
  ].map(({ source }) => source).join("|"),
  "gu",
);

function tokenize(code: string): Token[] {
  return [...code.matchAll(TOKEN)].filter(({ groups }) => !groups!.comment).map(({ 0: text, index, groups }) => {
    const kind = (["word", "string", "unclosed"] as const).find((kind) => groups![kind]) ?? "mark";
    return { kind, text, start: index };
  });
}

export function typingAt(code: string, cursor: number): Typing {
  const tokens = tokenize(code.slice(0, cursor));
  const last = tokens.at(-1);
  const touchesCursor = last !== undefined && last.start + last.text.length === cursor;
  if (touchesCursor && last.kind === "unclosed") {
    const path = tokens.at(-2)?.text === "(" ? pathEndingAt(tokens, tokens.length - 3) : undefined;
    const method = path?.pop();
    if (!path || method?.kind !== "property") return { kind: "text" };
    const prefix = unescape(last.text.slice(1));
    return { kind: "argument", path, method: method.name, prefix, quote: last.text[0], start: last.start + 1 };
  }
  const prefix = touchesCursor && last.kind === "word" ? tokens.pop()!.text : "";
  const path = isDot(tokens.at(-1)) ? pathEndingAt(tokens, tokens.length - 2) : [];
  return { kind: "name", path, prefix, start: cursor - prefix.length };
}

/** What the user may be asking about, best first: the name at the cursor, then the calls that it is within. */
export function subjectsAt(code: string, cursor: number): Step[][] {
  const end = cursor + /^[\p{ID_Continue}$]*/u.exec(code.slice(cursor))![0].length;
  const tokens = tokenize(code.slice(0, end));
  const ends = [tokens.length - 1];
  for (let at = tokens.length - 1; at >= 0; at--) {
    if (tokens[at].text === ")") at = opening(tokens, at);
    else if (tokens[at].text === "(") ends.push(at - 1);
  }
  return ends.map((at) => pathEndingAt(tokens, at)).filter((path) => path !== undefined)
    .map((path) => path.at(-1)?.kind === "call" ? path.slice(0, -1) : path);
}

function pathEndingAt(tokens: readonly Token[], end: number): Step[] | undefined {
  const path: Step[] = [];
  for (let at = end; at >= 0;) {
    const { kind, text } = tokens[at];
    if (kind === "word") {
      path.unshift({ kind: "property", name: text });
      if (!isDot(tokens[at - 1])) return path;
      at -= 2;
    } else if (text === ")") {
      path.unshift({ kind: "call" });
      at = opening(tokens, at) - 1;
    } else if (text === "]" && tokens[at - 2]?.text === "[" && /^["'\d]/.test(tokens[at - 1].text)) {
      const key = tokens[at - 1];
      path.unshift({ kind: "property", name: key.kind === "string" ? unescape(key.text.slice(1, -1)) : key.text });
      at -= 3;
    } else if (text === "!" && path.length > 0) at--;
    else break;
  }
  return undefined;
}

/** The index of the `(` that is closed at `close`, or -1. */
function opening(tokens: readonly Token[], close: number): number {
  for (let at = close, depth = 0; at >= 0; at--) {
    if (tokens[at].text === ")") depth++;
    if (tokens[at].text === "(" && --depth === 0) return at;
  }
  return -1;
}

function isDot(token: Token | undefined): boolean {
  return token?.text === "." || token?.text === "?.";
}

function unescape(text: string): string {
  return text.replace(/\\(.)/g, "$1");
}

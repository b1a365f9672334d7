/** Completion and inspection. They read properties, but never call a function that the user's code names. */
import { docOfMember, docOfValue, type Documented, internalsOf } from "../../lib/view/help/api_docs.ts";
import { helpBundle } from "../../lib/view/help/help.ts";
import * as api from "../../mod.ts";
import { type Step, subjectsAt, typingAt } from "../cursor.ts";
import type { MimeBundle } from "../events.ts";
import { type Completion, RUNTIME } from "../runtime_api.ts";
import { inspectValue } from "./jupyter.ts";

/** `receiver[COMPLETE](method, prefix)` gives the strings that may follow `receiver.method("`. */
const COMPLETE = Symbol.for("hotlens.complete");
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const KEYWORDS = [
  "async",
  "await",
  "class",
  "const",
  "false",
  "function",
  "import",
  "null",
  "return",
  "true",
  "typeof",
];
const MOST_MATCHES = 1000;

/** Where a path leads: a value, and the documentation of the name under which it was found. */
interface Found {
  value: unknown;
  doc?: Documented;
}

export function complete(code: string, cursor: number): Completion {
  const typing = typingAt(code, cursor);
  if (typing.kind === "text" || !typing.path) return { start: cursor, matches: [] };
  const { value } = follow(typing.path);
  const { start, prefix } = typing;
  if (typing.kind === "argument") {
    const strings = attempt(() => Array.from(Object(value)[COMPLETE](typing.method, prefix), String)) ?? [];
    return { start, matches: strings.slice(0, MOST_MATCHES).map((text) => escapeWithin(typing.quote, text)) };
  }
  const names = [...attempt(() => propertyNames(value)) ?? [], ...typing.path.length === 0 ? KEYWORDS : []];
  const matches = new Set(names.filter((name) => name.startsWith(prefix) && IDENTIFIER.test(name) && name !== RUNTIME));
  return { start, matches: [...matches].sort().slice(0, MOST_MATCHES) };
}

export function inspect(code: string, cursor: number): MimeBundle | undefined {
  for (const path of subjectsAt(code, cursor)) {
    const { value, doc } = follow(path);
    const [first] = path;
    // An interface has no value, only a name.
    const typeName = value === undefined && path.length === 1 && first.kind === "property" ? first.name : undefined;
    const documented = doc ?? docOfValue(api, typeName ?? (typeof value === "string" ? undefined : value));
    if (documented) return helpBundle(documented);
    if (value !== undefined) return { "text/plain": typeof value === "function" ? String(value) : inspectValue(value) };
  }
  return undefined;
}

function follow(path: readonly Step[]): Found {
  return path.reduce<Found>(({ value, doc }, step) => {
    if (step.kind === "call") return { value: standInForResult(doc) };
    const property = attempt(() => (value as Record<string, unknown>)[step.name]);
    const exported = typeof property === "function" && value === globalThis ? docOfValue(api, property) : undefined;
    return { value: property, doc: exported ?? docOfMember(api, value, step.name) };
  }, { value: globalThis });
}

/** An empty instance of the class that a function is documented to return, so that `d.functions().` completes. */
function standInForResult(doc: Documented | undefined): unknown {
  const returned = /\): (\w+)(<.*>)?$/s.exec(doc?.signature ?? "")?.[1];
  const type = returned && (api as Record<string, unknown>)[returned];
  return typeof type === "function" ? Object.create(type.prototype) : undefined;
}

function propertyNames(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  // Listing the indices of a large array would take long, and none is a name.
  const isIndexed = typeof value === "string" || Array.isArray(value) || ArrayBuffer.isView(value);
  const levels: string[][] = [];
  let level = isIndexed ? Object.getPrototypeOf(value) : Object(value);
  for (; level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    levels.push(Object.getOwnPropertyNames(level));
  }
  const hidden = ["constructor", ...internalsOf(api, value)];
  return levels.flat().filter((name) => !hidden.includes(name));
}

function escapeWithin(quote: string, text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  if (quote === '"') return escaped;
  return escaped.replace(quote === "'" ? /'/g : /`|\$(?=\{)/g, "\\$&");
}

/** Getters, proxies and hooks are the user's code, and may throw. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

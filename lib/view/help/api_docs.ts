/** The documentation of the public API, read on first use from the file that `deno task help:update` writes. */
import { systemError } from "../../io/error.ts";

/** A declaration, or a member of a class or an interface. */
export interface Documented {
  /** `loadRun`, or `Table.top`. */
  name: string;
  kind: "function" | "class" | "interface" | "type" | "const" | "member" | "internal";
  /** A function with overloads has a line for each. */
  signature: string;
  /** Markdown, with tags such as `@example`. */
  comment: string;
  /** Its own and those that it inherits. */
  members: Documented[];
  /** The names of the members that are marked as internal, which `members` leaves out. */
  internals: string[];
}

/** One line of the stored file. */
export interface HelpEntry extends Pick<Documented, "name" | "kind"> {
  signature?: string;
  comment?: string;
  /** The names of the classes or interfaces that it extends. */
  bases?: string[];
}

/** The values that mod.ts exports. The fronts pass them in, since mod.ts lies above this folder. */
export type Api = Readonly<Record<string, unknown>>;

export const HELP_FILE: URL = new URL("./entries.jsonl", import.meta.url);

let cached: ReadonlyMap<string, Documented> | undefined;

/** Every export of mod.ts by name, types too. */
export function apiDocs(): ReadonlyMap<string, Documented> {
  return cached ??= documentedExports(readEntries());
}

function readEntries(): HelpEntry[] {
  try {
    return Deno.readTextFileSync(HELP_FILE).trimEnd().split("\n").map((line) => JSON.parse(line));
  } catch (error) {
    throw systemError(error, "read the documentation", HELP_FILE.href);
  }
}

function documentedExports(entries: HelpEntry[]): Map<string, Documented> {
  const byExport = Map.groupBy(entries, ({ name }) => name.split(".")[0]);
  const ownName = ({ name }: HelpEntry) => name.slice(name.indexOf(".") + 1);
  const membersOf = (owner: string): HelpEntry[] => {
    const [entry, ...own] = byExport.get(owner) ?? [];
    const taken = ["constructor", ...own.map(ownName)];
    const inherited = entry?.bases?.flatMap(membersOf).filter((member) => !taken.includes(ownName(member))) ?? [];
    return [...own, ...inherited.map((member) => ({ ...member, name: `${owner}.${ownName(member)}` }))];
  };
  const documented = ({ name, kind, signature = "", comment = "" }: HelpEntry): Documented => {
    const { shown = [], hidden = [] } = Object.groupBy(
      membersOf(name),
      ({ kind }) => kind === "internal" ? "hidden" : "shown",
    );
    return { name, kind, signature, comment, members: shown.map(documented), internals: hidden.map(ownName) };
  };
  return new Map(Array.from(byExport, ([name, [entry]]) => [name, documented(entry)]));
}

/** The documentation of a name (`"diff"`, `"Table.top"`), an export, a method, or the class of an object. */
export function docOfValue(api: Api, value: unknown): Documented | undefined {
  if (typeof value === "string") {
    const [name, member] = value.split(".");
    return member === undefined ? apiDocs().get(name) : memberOf(name, member);
  }
  if (Object(value) !== value) return undefined;
  for (const [name, exported] of Object.entries(api)) {
    if (exported === value) return apiDocs().get(name);
    if (typeof exported !== "function" || typeof value !== "function") continue;
    for (const holder of [exported, ...prototypes(exported.prototype)]) {
      if (Object.getOwnPropertyDescriptor(holder, value.name)?.value === value) return memberOf(name, value.name);
    }
  }
  return classNames(value).map((name) => apiDocs().get(name)).find(Boolean);
}

/** The documentation of `receiver[member]`, where the receiver is one of our classes or an instance of one. */
export function docOfMember(api: Api, receiver: unknown, member: string): Documented | undefined {
  if (Object(receiver) !== receiver) return undefined;
  const owners = [...Object.keys(api).filter((name) => api[name] === receiver), ...classNames(receiver)];
  return owners.map((owner) => memberOf(owner, member)).find(Boolean);
}

/** The members of one of our objects that are no part of the API. */
export function internalsOf(api: Api, value: unknown): string[] {
  const owners = Object.entries(api).filter(([, exported]) =>
    typeof exported === "function" && exported.prototype && (value === exported || value instanceof exported)
  );
  return owners.flatMap(([name]) => apiDocs().get(name)?.internals ?? []);
}

function memberOf(owner: string, member: string): Documented | undefined {
  return apiDocs().get(owner)?.members.find(({ name }) => name.endsWith(`.${member}`));
}

/** By name, because a class that users are given but never construct may be exported as a type only. */
function classNames(value: unknown): string[] {
  return prototypes(value).map((level) => Object.getOwnPropertyDescriptor(level, "constructor")?.value?.name);
}

function prototypes(value: unknown): object[] {
  return Object(value) === value && value !== Object.prototype
    ? [value as object, ...prototypes(Object.getPrototypeOf(value))]
    : [];
}

/** The documentation of the public API, read on first use from the doc comments in the package's own source. */
import { systemError } from "../../io/error.ts";
import { type Documented, readDeclarations } from "./declarations.ts";

export type { Documented };

/** The values that mod.ts exports. The fronts pass them in, since mod.ts lies above this folder. */
export type Api = Readonly<Record<string, unknown>>;

/** `import { a, type b as c } from "./x.ts"`, and the same or `*` after `export`. */
const LINK = /^(import|export) (?:type )?(\*|\{[^}]*\})(?: from "(\.[^"]+)")?;/gm;

let cached: ReadonlyMap<string, Documented> | undefined;

/** Every export of mod.ts by name, types too. */
export function apiDocs(): ReadonlyMap<string, Documented> {
  return cached ??= readApiDocs(new URL("../../../mod.ts", import.meta.url));
}

function readApiDocs(entry: URL): ReadonlyMap<string, Documented> {
  const sources = new Sources();
  return new Map([...sources.exportedNames(entry)].flatMap((name) => {
    const doc = sources.find(entry, name);
    return doc ? [[name, { ...doc, name }] as const] : [];
  }));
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

interface DocumentedFile {
  declarations: Documented[];
  /** Where a name that is imported or re-exported comes from. */
  origins: Map<string, { file: URL; name: string }>;
  reexported: string[];
  /** The files of `export *`. */
  included: URL[];
}

class Sources {
  readonly #files = new Map<string, DocumentedFile>();

  *exportedNames(url: URL): Generator<string> {
    const { declarations, reexported, included } = this.#read(url);
    yield* declarations.map(({ name }) => name);
    yield* reexported;
    for (const file of included) yield* this.exportedNames(file);
  }

  /** What `name` means in a file, with the members that it inherits. */
  find(url: URL, name: string): Documented | undefined {
    const { declarations, origins, included } = this.#read(url);
    const origin = origins.get(name);
    if (origin) return this.find(origin.file, origin.name);
    const doc = declarations.find((declaration) => declaration.name === name);
    if (!doc) return included.map((file) => this.find(file, name)).find(Boolean);
    const inherited = doc.bases.flatMap((base) => this.find(url, base)?.members ?? [])
      .map((member) => ({ ...member, name: member.name.replace(/^\w+/, name) }))
      .filter((member) =>
        !member.name.endsWith(".constructor") && !doc.members.some((own) => own.name === member.name)
      );
    return { ...doc, members: [...doc.members, ...inherited] };
  }

  #read(url: URL): DocumentedFile {
    if (!this.#files.has(url.href)) this.#files.set(url.href, readSourceFile(url));
    return this.#files.get(url.href)!;
  }
}

function readSourceFile(url: URL): DocumentedFile {
  let source: string;
  try {
    source = Deno.readTextFileSync(url);
  } catch (error) {
    throw systemError(error, "read the documentation", url.href);
  }
  const file: DocumentedFile = {
    declarations: readDeclarations(source),
    origins: new Map(),
    reexported: [],
    included: [],
  };
  for (const [, verb, list, path] of source.matchAll(LINK)) {
    if (list === "*") file.included.push(new URL(path, url));
    for (const [, name, alias = name] of list.matchAll(/(?:\btype )?(\w+)(?: as (\w+))?/g)) {
      if (path) file.origins.set(alias, { file: new URL(path, url), name });
      if (verb === "export") file.reexported.push(alias);
    }
  }
  return file;
}

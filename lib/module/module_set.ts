/** Turns the modules that observations name into those of one run. */
import { basename, join } from "node:path";
import { type Binary, binaryLike, binaryOf, type BinarySetUp } from "../binary/binary.ts";
import { HotlensError } from "../io/error.ts";
import {
  BLOCKED,
  countsByModule,
  LOST,
  type Observation,
  type ProcessGroup,
  stackPlaces,
} from "../observation/observation.ts";
import { isFile, type ObservedModule } from "../observation/places.ts";
import { instructionAt, type Translation, translationOf } from "./addresses.ts";
import { findFile, type FoundFile } from "./files.ts";
import { isSameBuild } from "./identity.ts";
import { jitMapPath, jitNamer } from "./jit.ts";
import { kernelNamer } from "./kernel.ts";
import { looseTranslation } from "./loose_code.ts";
import { Module, type ModuleContent, type ModuleKind } from "./module.ts";
import { NamedBinary } from "./named_binary.ts";
import { cacheEntries, debugFolders, type SearchPlaces } from "./search.ts";
import type { Namer } from "./symbol_ranges.ts";

export interface ModuleOptions {
  /** The binary that the user named. Only the processes that had it count. */
  binary: Binary | undefined;
  symfs: readonly string[];
  /** Of the program, where it is not named. */
  debugFile?: string | URL;
  ignoreBuildId?: boolean;
}

/** How the offsets that an observation has for a module lead to that module's functions. */
export interface ModuleLink {
  readonly module: Module;
  /** For a module with a binary. */
  readonly addressOf?: Translation;
  /** For one without. */
  readonly nameOf?: Namer;
  /** Whether the binary is proven to be the file that ran, so that a sample inside an instruction is the decoder's fault. */
  readonly isCertain?: boolean;
}

/** An observation with its modules found. */
export interface LinkedObservation {
  readonly observation: Observation;
  /** The groups that are part of the run. */
  readonly groups: readonly ProcessGroup[];
  /** By the `id` of each observed module in which something of those groups fell, or a frame lies. */
  readonly links: readonly (ModuleLink | undefined)[];
  readonly program: Module;
  /** For what lies in no module. */
  readonly unknown: Module;
  readonly warnings: readonly string[];
}

/** A file that was mapped, but in which nothing fell. It is read only if it has cost in another run. */
export interface IdleModule {
  readonly path: string;
  /** `like` is a binary for the same instruction set. Gives nothing if the file that ran is not found. */
  open(like: Binary): Module | undefined;
}

/** A module with less of a recording than this may lack its names without a warning. */
const NOTABLE_SHARE = 0.01;
/** A file with no build-id to prove it is another build if this share of its samples is at no instruction's start. */
const MAX_MISFIT = 0.02;
const JIT = "[jit]";
const KEPT_BY_PERF = "perf keeps a copy of what is linked with -Wl,--build-id, unless it records with -z or to a pipe";

/** The binaries that were found so far and are still in use, so that a library which many runs have is read once. */
const binaries = new Map<string, WeakRef<Binary>>();

/** The modules of one run. Its repeats share them. */
export class ModuleSet {
  readonly #options: ModuleOptions;
  readonly #modules = new Map<Binary | string, Module>();
  readonly #idle = new Map<string, IdleModule>();

  constructor(options: ModuleOptions) {
    this.#options = options;
  }

  get idle(): IdleModule[] {
    const used = new Set(this.#modules.values().map(({ path }) => path));
    return [...this.#idle.values()].filter(({ path }) => !used.has(path));
  }

  get #unknown(): Module {
    return this.#module("[unknown]", "other", "none");
  }

  async link(observation: Observation): Promise<LinkedObservation> {
    const { places, file } = observation;
    const { binary, symfs, ignoreBuildId } = this.#options;
    const named = binary && new NamedBinary(observation, binary.elf, ignoreBuildId);
    const groups = observation.groups
      .filter(({ modules }) => !named || named.translations.keys().some((id) => modules.has(id)));
    const links: ModuleLink[] = [];
    for (const [id, addressOf] of named?.translations ?? []) {
      const isCertain = isSameBuild(places.modules[id].buildId, binary!.elf.buildId);
      links[id] = { module: this.#module(binary!.file, "file", binary!), addressOf, isCertain };
    }
    const warnings = [...named?.warnings ?? []];
    const search = { symfs, recording: file };
    // A profile of the named binary alone, which may be large, has no other module to weigh.
    const isAlone = places.modules.some(({ id, addressing }) => addressing === "link" && links[id]) &&
      groups.every(({ modules }) => modules.size === 1);
    const counts = isAlone ? new Map<number, number>() : countsByModule(places, groups);
    const all = counts.values().reduce((sum, count) => sum + count, 0);
    const programId = named ? named.translations.keys().next().value! : programOf(observation, counts).id;
    const callers = stackPlaces(groups).map((place) => places.moduleId(place));
    for (const id of new Set([programId, ...counts.keys(), ...callers])) {
      const observed = places.modules[id];
      if (links[id] || (observed.addressing === "loose" && id !== programId)) continue;
      const share = (counts.get(id) ?? 0) / all;
      const found = isFile(observed) && observed.path !== ""
        ? await this.#linkFile(observation, observed, search, id === programId)
        : this.#linkNames(observation, observed, search);
      links[id] = found.link;
      if (found.problem && (found.isGrave || share >= NOTABLE_SHARE)) {
        warnings.push(`${file}: ${found.problem}`);
      }
    }
    for (const group of groups) {
      for (const observed of Array.from(group.modules, (id) => places.modules[id])) {
        if (observed.addressing === "loose") {
          links[observed.id] ??= this.#linkLoose(observation, group, observed, links);
        }
      }
    }
    for (const id of new Set(groups.flatMap(({ modules }) => [...modules]))) {
      const observed = places.modules[id];
      if (!links[id] && observed.addressing === "file") this.#noteIdle(observed, observation.host, search);
    }
    return { observation, groups, links, program: links[programId].module, unknown: this.#unknown, warnings };
  }

  async #linkFile(
    observation: Observation,
    observed: ObservedModule,
    search: SearchPlaces,
    isProgram: boolean,
  ): Promise<Linking> {
    const { path, buildId, labels } = observed;
    if (/^\/tmp\/perf-\d+\.map$/.test(path)) return this.#byLabels(observed, JIT, "jit");
    const debugFile = isProgram ? this.#options.debugFile : undefined;
    const found = findFile(
      observed,
      observation.host,
      search,
      debugFile ? () => undefined : (key) => knownBinary(key, search),
    );
    const refusals = "refusals" in found ? found.refusals : [];
    let isOtherBuild = refusals.length > 0;
    if ("elf" in found) {
      try {
        const binary = debugFile
          ? await binaryOf(found.elf, { ...setUpOf(found, search), debugFile })
          : await sharedBinary(found, search);
        const addressOf = translationOf(observed, binary.elf);
        if (addressOf && (found.isCertain || startsInstructions(observation, observed, binary, addressOf))) {
          return { link: { module: this.#module(path, "file", binary), addressOf, isCertain: found.isCertain } };
        }
        isOtherBuild = addressOf !== undefined;
        refusals.push(addressOf ? `${binary.file} is another build` : "the text does not say where it was loaded");
      } catch (error) {
        if (!(error instanceof HotlensError) || debugFile) throw error;
        refusals.push(error.message);
      }
    }
    const { link } = this.#byLabels(observed, path, "file");
    if (labels.size > 0 && !isOtherBuild) return { link };
    const wanted = `${path}${buildId ? ` (build-id ${buildId})` : ""}`;
    const problem =
      `the ${wanted} that ran was not found${
        refusals.length > 0 ? `: ${refusals.join(", and ").replace(path, "the file there")}` : ""
      }. ` +
      (labels.size > 0 ? "Its functions have names but no code" : `Its cost is one row, ${link.module.rest.name}`) +
      "; pass that file, or a folder that has it, with --symfs" +
      (buildId || refusals.length === 0 || labels.size > 0 ? "" : `. ${KEPT_BY_PERF}`);
    return { link, problem, isGrave: refusals.length > 0 && labels.size === 0 };
  }

  /** What is not the program's goes by its name, if it has one. */
  #linkLoose({ places }: Observation, group: ProcessGroup, observed: ObservedModule, links: ModuleLink[]): ModuleLink {
    const nameOf = (offset: number) => observed.labels.get(offset);
    const module = group.program && links[group.program.id]?.module;
    if (!module?.binary) return { module: this.#unknown, nameOf };
    const own = Array.from({ length: group.points.length }, (_, i) => group.points.places.at(i))
      .filter((place) => places.moduleId(place) === observed.id);
    return { module, addressOf: looseTranslation(module.binary, own.map((place) => places.offset(place))), nameOf };
  }

  #linkNames(observation: Observation, observed: ObservedModule, search: SearchPlaces): Linking {
    const { addressing, path, pid } = observed;
    if (addressing === "kernel") {
      const nameOf = kernelNamer(observation, search);
      if (nameOf) return { link: { module: this.#module(path, "kernel", "names"), nameOf } };
      const problem =
        "the symbols of the kernel that ran were not found, or may not be read, so its cost is one row; " +
        "pass a folder with a copy of that machine's /proc/kallsyms, taken as root, with --symfs";
      return this.#byLabels(observed, path, "kernel", problem);
    }
    if (addressing === "names") {
      const kind = path.startsWith("[kernel") ? "kernel" : path === this.#unknown.path ? "other" : "file";
      return this.#byLabels(observed, path, kind);
    }
    if (addressing === "anonymous") {
      const nameOf = jitNamer(pid!, search);
      if (nameOf) return { link: { module: this.#module(JIT, "jit", "names"), nameOf } };
      const problem = `code ran in anonymous memory, and there is no ${jitMapPath(pid!)} to name it; ` +
        "have the runtime write one, as node --perf-basic-prof and python -X perf do";
      return this.#byLabels(observed, observed.labels.size > 0 ? JIT : path, "jit", problem);
    }
    return path === LOST || path === BLOCKED
      ? this.#byLabels(observed, path, "other")
      : this.#byLabels(observed, this.#unknown.path, "other");
  }

  /** By the names that the recording itself has. `problem` holds if it has none. */
  #byLabels(observed: ObservedModule, path: string, kind: ModuleKind, problem?: string): Linking {
    const { labels, buildId, addressing } = observed;
    if (labels.size === 0) return { link: { module: this.#module(path, kind, "none", buildId) }, problem };
    const content = kind === "file" && addressing !== "names" ? "symbols" : "names";
    return { link: { module: this.#module(path, kind, content, buildId), nameOf: (offset) => labels.get(offset) } };
  }

  #noteIdle(observed: ObservedModule, host: Observation["host"], search: SearchPlaces): void {
    const { path } = observed;
    const open = (like: Binary) => {
      const found = findFile(observed, host, search, (key) => knownBinary(key, search));
      if (!("elf" in found) || found.elf.header.machine !== like.elf.header.machine) return undefined;
      const binary = knownBinary(found.key, search) ?? binaryLike(like, found.elf, setUpOf(found, search));
      return new Module(path, "file", binary);
    };
    this.#idle.getOrInsert(path, { path, open });
  }

  #module(path: string, kind: ModuleKind, content: ModuleContent, buildId?: string): Module {
    const key = typeof content === "string" ? `${content} ${buildId} ${path}` : content;
    return this.#modules.getOrInsertComputed(key, () => new Module(path, kind, content, buildId));
  }
}

interface Linking {
  link: ModuleLink;
  /** Why the module has no functions, and what to do about it. */
  problem?: string;
  /** Whether to say so however little the module cost. */
  isGrave?: boolean;
}

/** The executable whose processes had the most, or else the file, or else whatever had the most. */
function programOf({ places, groups }: Observation, counts: ReadonlyMap<number, number>): ObservedModule {
  const byProgram = new Map<ObservedModule, number>();
  for (const group of groups) {
    const count = countsByModule(places, [group]).values().reduce((sum, count) => sum + count, 0);
    if (group.program) byProgram.set(group.program, (byProgram.get(group.program) ?? 0) + count);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]).map(([id]) => places.modules[id]);
  const isExecutable = (module: ObservedModule) => isFile(module) && !/^\[|\.so\b|\.map$/.test(basename(module.path));
  return [...byProgram].sort((a, b) => b[1] - a[1]).at(0)?.[0] ?? ranked.find(isExecutable) ?? ranked.at(0) ??
    places.unknown;
}

/** By observation and module: the offset and the count of each sample and trace, in turn. */
const samplesByModule = new WeakMap<Observation, Map<number, number[]>>();

function groupSamples({ places, groups }: Observation): Map<number, number[]> {
  const samples = new Map<number, number[]>();
  for (const { points, traces } of groups) {
    for (const [list, { counts }] of [[points.places, points], [traces.starts, traces]] as const) {
      for (let i = 0; i < list.length; i++) {
        samples.getOrInsert(places.moduleId(list.at(i)), []).push(places.offset(list.at(i)), counts.approximate(i));
      }
    }
  }
  return samples;
}

function startsInstructions(
  observation: Observation,
  { id }: ObservedModule,
  binary: Binary,
  addressOf: Translation,
): boolean {
  const samples = samplesByModule.getOrInsertComputed(observation, groupSamples).get(id) ?? [];
  let all = 0;
  let misfitting = 0;
  for (let at = 0; at < samples.length; at += 2) {
    const address = addressOf(samples[at]);
    const fn = binary.functionAt(address);
    all += samples[at + 1];
    if (fn && instructionAt(fn, address) < 0) misfitting += samples[at + 1];
  }
  return misfitting <= all * MAX_MISFIT;
}

function setUpOf({ elf: { buildId } }: FoundFile, search: SearchPlaces): BinarySetUp {
  const debugCopies = buildId ? cacheEntries(search, buildId).map((entry) => join(entry, "debug")) : [];
  return { debugFolders: debugFolders(search), debugCopies };
}

function knownBinary(key: string, { symfs }: SearchPlaces): Binary | undefined {
  return binaries.get([key, ...symfs].join("\0"))?.deref();
}

/** Two runs may be loading at once, and then both take the binary that was ready first. */
async function sharedBinary(found: FoundFile, search: SearchPlaces): Promise<Binary> {
  const binary = knownBinary(found.key, search) ?? await binaryOf(found.elf, setUpOf(found, search));
  const shared = knownBinary(found.key, search) ?? binary;
  binaries.set([found.key, ...search.symfs].join("\0"), new WeakRef(shared));
  return shared;
}

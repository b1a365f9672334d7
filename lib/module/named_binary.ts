/** Finds a binary that the user named among the modules of an observation. */
import { basename, resolve } from "node:path";
import { type ElfFile, ET_DYN, PT_INTERP } from "../elf/elf_file.ts";
import { HotlensError, withCauses } from "../io/error.ts";
import { ifPermitted } from "../io/optional_file.ts";
import { countsByModule, type Observation, stackPlaces } from "../observation/observation.ts";
import { isFile, type ObservedModule } from "../observation/places.ts";
import { OUTSIDE, type Translation, translationOf } from "./addresses.ts";
import { fitsMappings, isSameBuild } from "./identity.ts";

/** Where a binary is in an observation. */
export class NamedBinary {
  readonly warnings: string[] = [];
  /** By the `id` of each module that is the binary. Without mmap lines, that may be a whole process that holds it. */
  readonly translations = new Map<number, Translation>();
  readonly #observation: Observation;
  readonly #elf: ElfFile;

  /** Throws if nothing of the observation fell in the binary's code, and says what it does hold. */
  constructor(observation: Observation, elf: ElfFile, ignoreBuildId = false) {
    this.#observation = observation;
    this.#elf = elf;
    withCauses(observation, () => this.#find(ignoreBuildId));
  }

  /** The address in the binary's code, or `OUTSIDE`. */
  address(place: number): number {
    const { places } = this.#observation;
    return this.translations.get(places.moduleId(place))?.(places.offset(place)) ?? OUTSIDE;
  }

  #find(ignoreBuildId: boolean): void {
    const { file, places, metric, eventName } = this.#observation;
    const elf = this.#elf;
    const files = places.modules.filter(isFile);
    // A profile that names places by this binary's symbols was read against it.
    const own = files.filter(({ addressing, path }) => addressing === "link" && path === elf.name);
    if (own.length === 0 && elf.base !== 0n) {
      throw new HotlensError(`recordings cannot be laid on a kernel image, as ${elf.name} is`, { file });
    }
    const modules = own.length > 0
      ? own
      : files.some(({ addressing }) => addressing === "image")
      ? this.#byPrefix(files, ignoreBuildId)
      : this.#byIdentity(files, ignoreBuildId);
    for (const module of modules) {
      const translation = translationOf(module, elf);
      if (translation) this.translations.set(module.id, translation);
    }
    if (this.translations.size === 0) throw this.#cannotPlace(modules);
    if (own.length > 0 || this.#isTouched()) return;
    const what = `${metric.mode === "branches" ? "branch" : "sample"}${eventName && ` of ${eventName}`}`;
    throw new HotlensError(`no ${what} is in the code of ${elf.name}: ${this.#describeContent()}`, { file });
  }

  #isTouched(): boolean {
    for (const { points, jumps, traces } of this.#observation.groups) {
      for (const list of [points.places, jumps.from, traces.branches, traces.starts]) {
        for (let i = 0; i < list.length; i++) if (this.address(list.at(i)) !== OUTSIDE) return true;
      }
    }
    return stackPlaces(this.#observation.groups).some((place) => this.address(place) !== OUTSIDE);
  }

  /** The modules with the most samples, for a message that says what a recording is of. */
  #describeContent(): string {
    const SHOWN = 5;
    const { groups, places } = this.#observation;
    const modules = [...countsByModule(places, groups)].sort((a, b) => b[1] - a[1]).map(([id]) => places.modules[id]);
    const names = [
      ...new Set(
        modules.filter((module) => module.path !== "" && isFile(module)).map(({ path, buildId, addressing }) =>
          buildId && addressing !== "image" ? `${path} (build-id ${buildId})` : path
        ),
      ),
    ];
    if (names.length === 0) return "it has no samples in any file that it names";
    const more = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "";
    return `it has samples of ${names.slice(0, SHOWN).join(", ")}${more}`;
  }

  #byIdentity(modules: ObservedModule[], ignoreBuildId: boolean): ObservedModule[] {
    const { file } = this.#observation;
    const { name, buildId } = this.#elf;
    const same = modules.filter((module) => isSameBuild(module.buildId, buildId));
    const chosen = same.length > 0 ? same : this.#byName(modules, ignoreBuildId);
    // Text gives the build-id with a mapping only, and the frames of call chains by the path alone.
    const chosenPaths = new Set(chosen.map(({ path }) => path));
    const found = modules.filter((module) =>
      chosen.includes(module) || (module.addressing !== "file" && (module.path === "" || chosenPaths.has(module.path)))
    );
    if (found.length > 0) return found;
    const identity = buildId === undefined ? "" : ` (build-id ${buildId})`;
    const remedy = modules.length > 0 && modules.every((module) => module.buildId === undefined)
      ? "; it has no build-ids, so the binary must have the name that it ran under"
      : "";
    throw new HotlensError(`it is not a recording of ${name}${identity}: ${this.#describeContent()}${remedy}`, {
      file,
    });
  }

  #byName(modules: ObservedModule[], ignoreBuildId: boolean): ObservedModule[] {
    const { file } = this.#observation;
    const { name, buildId } = this.#elf;
    const paths = pathsOf(this.#elf);
    let named = modules.filter((module) => hasNameOf(module, this.#elf));
    if (named.some(({ path }) => paths.includes(path))) named = named.filter(({ path }) => paths.includes(path));
    const conflictOf = (module: ObservedModule) =>
      module.buildId !== undefined
        ? `its ${module.path} has the build-id ${module.buildId}, but ${name} has ${buildId ?? "none"}`
        : fitsMappings(module, this.#elf)
        ? undefined
        : `the code of its ${module.path} has another size than that of ${name}`;
    const conflict = named.map(conflictOf).find((reason) => reason !== undefined);
    if (conflict) {
      // A binary may have lost its build-id to objcopy.
      const isTaken = (module: ObservedModule) =>
        ignoreBuildId || !conflictOf(module) || (buildId === undefined && fitsMappings(module, this.#elf));
      named = named.filter(isTaken);
      if (named.length === 0) {
        const remedy = "if the code is the same, pass `ignoreBuildId` (--ignore-build-id)";
        throw new HotlensError(`it was recorded on another build: ${conflict}; ${remedy}`, { file });
      }
      if (named.some(conflictOf)) this.warnings.push(`${file}: ${conflict}; taking it by its name`);
    }
    const namedPaths = new Set(named.map(({ path }) => path));
    if (namedPaths.size > 1) this.warnings.push(`${file}: taking all of ${[...namedPaths].join(", ")} to be ${name}`);
    return named;
  }

  /** In pre-aggregated text a shared object's locations carry its build-id, and an executable's carry none. */
  #byPrefix(modules: ObservedModule[], ignoreBuildId: boolean): ObservedModule[] {
    const { file } = this.#observation;
    const { name, buildId } = this.#elf;
    const prefix = preaggregatedPrefix(this.#elf);
    if (prefix === undefined && isSharedObject(this.#elf)) {
      this.warnings.push(
        `${file}: the shared object ${name} has no build-id, so locations without one are taken as its own`,
      );
    }
    const own = modules.filter((module) => module.buildId === undefined || isSameBuild(module.buildId, buildId));
    const found = own.filter((module) => ignoreBuildId || !module.buildId === !prefix);
    const rule = prefix
      ? `the locations of a shared object start with its build-id, here ${prefix}`
      : "the locations of an executable have no build-id";
    const remedy = own.length > 0 ? "; `ignoreBuildId` (--ignore-build-id) takes both forms" : "";
    if (found.length === 0) throw new HotlensError(`no location is in ${name}: ${rule}${remedy}`, { file });
    if (!prefix && found.length < own.length) {
      this.warnings.push(`${file}: locations with the build-id of ${name} are left out, since ${rule}${remedy}`);
    }
    return found;
  }

  #cannotPlace(modules: ObservedModule[]): HotlensError {
    const { name } = this.#elf;
    let reason = `${name} is position-independent, and the text does not say where it was loaded; ` +
      "add --show-mmap-events to perf script";
    if (modules.every(({ addressing, path }) => addressing === "frame" && path === "")) {
      reason = "its call chains do not name their files; add dso to perf script's -F, or leave the chains out with -G";
    } else if (modules.some(({ symbols }) => symbols.size > 0)) {
      reason = `its symbols are not where ${name} has them, so it is of another build; ` +
        "if it is not, add --show-mmap-events to perf script";
    }
    return new HotlensError(reason, { file: this.#observation.file });
  }
}

/** The kernel records the path that links lead to. */
function pathsOf({ name }: ElfFile): string[] {
  return ifPermitted(name, () => [resolve(name), Deno.realPathSync(name)]) ?? [name];
}

export function hasNameOf({ path }: ObservedModule, elf: ElfFile): boolean {
  return pathsOf(elf).some((own) => basename(own) === basename(path));
}

/** What pre-aggregated text puts before the locations of a file. */
export function preaggregatedPrefix(elf: ElfFile): string | undefined {
  return isSharedObject(elf) ? elf.buildId : undefined;
}

function isSharedObject({ header, segments }: ElfFile): boolean {
  return header.type === ET_DYN && !segments.some(({ type }) => type === PT_INTERP);
}

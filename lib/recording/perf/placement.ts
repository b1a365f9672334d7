/** Finds a binary among the objects of a recording, and turns locations in it into its addresses. */
import { basename, resolve } from "node:path";
import { type ElfFile, ET_DYN, PF_X, PT_INTERP, PT_LOAD, type Segment } from "../../elf/elf_file.ts";
import { HotlensError } from "../../io/error.ts";
import type { Aggregate } from "./aggregate/aggregate.ts";
import type { RecordedObject } from "./aggregate/locations.ts";
import { BiasFinder } from "./load_bias.ts";

/** What `Placement.address` gives for a location that is not in the binary. */
export const OUTSIDE = -1;

export interface PlacementOptions {
  /** Takes a file of the binary's name even if its build-id is another. */
  ignoreBuildId?: boolean;
}

/** From an offset into an object to an address of the binary, which may lie outside its code. */
type Translation = (offset: number) => number;

export class BinaryLocations {
  readonly warnings: string[] = [];
  readonly #aggregate: Aggregate;
  readonly #elf: ElfFile;
  readonly #code: readonly Segment[];
  readonly #isFixed: boolean;
  /** Pre-aggregated text counts from here. */
  readonly #imageBase: number;
  /** What pre-aggregated text puts before the locations of a shared object. */
  readonly #prefix: string | undefined;
  /** By the `id` of each object that is the binary. */
  readonly #translations = new Map<number, Translation>();
  #biasFinder: BiasFinder | undefined;

  /** Throws if the recording does not hold the binary, and says what it does hold. */
  constructor(aggregate: Aggregate, elf: ElfFile, { ignoreBuildId = false }: PlacementOptions = {}) {
    const loads = elf.segments.filter(({ type }) => type === PT_LOAD);
    this.#aggregate = aggregate;
    this.#elf = elf;
    this.#code = loads.filter(({ flags }) => flags & PF_X);
    this.#isFixed = elf.header.type !== ET_DYN;
    this.#imageBase = this.#isFixed ? 0 : loads[0]?.address ?? 0;
    this.#prefix = isSharedObject(elf) ? elf.buildId : undefined;
    const objects = aggregate.format === "preaggregated"
      ? this.#byPrefix(ignoreBuildId)
      : this.#byIdentity(ignoreBuildId);
    for (const object of objects) {
      const translation = this.#translation(object);
      if (translation) this.#translations.set(object.id, translation);
    }
    if (this.#translations.size === 0 && objects.length > 0) throw this.#cannotPlace(objects);
  }

  /** Whether the object with this `id` is the binary. Without mmap lines it may be a whole process that holds it. */
  isBinary(object: number): boolean {
    return this.#translations.has(object);
  }

  /** The address in the binary's code, or `OUTSIDE`. */
  address(location: number): number {
    const { locations } = this.#aggregate;
    const address = this.#translations.get(locations.objectId(location))?.(locations.offset(location)) ?? OUTSIDE;
    return this.#isCode(address) ? address : OUTSIDE;
  }

  holds(location: number): boolean {
    return this.address(location) !== OUTSIDE;
  }

  /** A location as pre-aggregated text has it. */
  preaggregated(location: number): string {
    const address = this.address(location);
    if (address === OUTSIDE) return "0";
    return (this.#prefix ? `${this.#prefix}:` : "") + (address - this.#imageBase).toString(16);
  }

  /** The objects with the most samples, for a message that says what a recording is of. */
  describeContent(): string {
    const SHOWN = 5;
    const { programs, locations } = this.#aggregate;
    const weights = new Map<string, number>();
    for (const [id, { samples, branches }] of programs.flatMap(({ tallies }) => tallies.flatMap((all) => [...all]))) {
      const { path, buildId, addressing } = locations.objects[id];
      if (path === "" || addressing === "none") continue;
      const name = buildId && addressing !== "image" ? `${path} (build-id ${buildId})` : path;
      weights.set(name, (weights.get(name) ?? 0) + samples + branches);
    }
    const names = [...weights].sort((a, b) => b[1] - a[1]).map(([name]) => name);
    if (names.length === 0) return "it has no samples in any file that it names";
    const more = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "";
    return `it has samples of ${names.slice(0, SHOWN).join(", ")}${more}`;
  }

  #isCode(address: number): boolean {
    return this.#code.some((segment) => address >= segment.address && address < segment.address + segment.memorySize);
  }

  #byIdentity(ignoreBuildId: boolean): RecordedObject[] {
    const { file, locations } = this.#aggregate;
    const { name, buildId } = this.#elf;
    const objects = locations.objects.filter(({ addressing }) => addressing !== "none");
    const same = objects.filter((object) => isSameBuild(object.buildId, buildId));
    const paths = pathsOf(name);
    const names = new Set(same.length > 0 ? [] : paths.map((path) => basename(path)));
    let named = objects.filter(({ path }) => names.has(basename(path)));
    if (named.some(({ path }) => paths.includes(path))) named = named.filter(({ path }) => paths.includes(path));
    const other = named.find((object) => object.buildId !== undefined);
    if (other) {
      const conflict = `its ${other.path} has the build-id ${other.buildId}, but ${name} has ${buildId ?? "none"}`;
      if (ignoreBuildId || buildId === undefined) this.warnings.push(`${file}: ${conflict}; taking it by its name`);
      else named = named.filter((object) => object.buildId === undefined);
      if (named.length === 0) {
        const remedy = "if the code is the same, pass `ignoreBuildId` (--ignore-build-id)";
        throw new HotlensError(`it was recorded on another build: ${conflict}; ${remedy}`, { file });
      }
    }
    const namedPaths = new Set(named.map(({ path }) => path));
    if (namedPaths.size > 1) this.warnings.push(`${file}: taking all of ${[...namedPaths].join(", ")} to be ${name}`);
    // Text gives the build-id with a mapping only, and the frames of call chains by the path alone.
    const chosen = new Set([...same, ...named]);
    const chosenPaths = new Set([...same, ...named].map(({ path }) => path));
    const found = objects.filter((object) =>
      chosen.has(object) || (object.addressing !== "file" && (object.path === "" || chosenPaths.has(object.path)))
    );
    if (found.length > 0) return found;
    const identity = buildId === undefined ? "" : ` (build-id ${buildId})`;
    const remedy = objects.length > 0 && objects.every((object) => object.buildId === undefined)
      ? "; it has no build-ids, so the binary must have the name that it ran under"
      : "";
    throw new HotlensError(`it is not a recording of ${name}${identity}: ${this.describeContent()}${remedy}`, { file });
  }

  /** A shared object's locations carry its build-id, and an executable's carry none. */
  #byPrefix(ignoreBuildId: boolean): RecordedObject[] {
    const { file, locations } = this.#aggregate;
    const { name, buildId } = this.#elf;
    const prefix = this.#prefix;
    if (prefix === undefined && isSharedObject(this.#elf)) {
      this.warnings.push(
        `${file}: the shared object ${name} has no build-id, so locations without one are taken as its own`,
      );
    }
    const objects = locations.objects.filter(({ addressing }) => addressing === "image");
    const isOwn = (object: RecordedObject) => object.buildId === undefined || isSameBuild(object.buildId, buildId);
    const found = objects.filter((object) => isOwn(object) && (ignoreBuildId || !object.buildId === !prefix));
    const rule = prefix
      ? `the locations of a shared object start with its build-id, here ${prefix}`
      : "the locations of an executable have no build-id";
    const remedy = objects.some(isOwn) ? "; `ignoreBuildId` (--ignore-build-id) takes both forms" : "";
    if (found.length === 0) throw new HotlensError(`no location is in ${name}: ${rule}${remedy}`, { file });
    if (!prefix && found.length < objects.filter(isOwn).length) {
      this.warnings.push(`${file}: locations with the build-id of ${name} are left out, since ${rule}${remedy}`);
    }
    return found;
  }

  #translation({ addressing, symbols, path }: RecordedObject): Translation | undefined {
    if (addressing === "image") return (offset) => offset + this.#imageBase;
    if (addressing === "file") return (offset) => this.#addressOfFileOffset(offset);
    if (addressing === "process" && this.#isFixed) return (address) => address;
    // Without a file, the frames of all objects are offsets that cannot be told apart.
    if (addressing === "frame" && path === "") return undefined;
    const found = symbols.size > 0
      ? (this.#biasFinder ??= new BiasFinder(this.#elf, this.#code)).find(symbols)
      : undefined;
    // Where the text names the file, all its symbols are the binary's, and most must be found there.
    if (found && (path === "" || found.votes * 2 >= symbols.size)) return (offset) => offset - found.biasAt(offset);
    if (addressing === "process" || symbols.size > 0) return undefined;
    return (frame) => {
      const address = this.#addressOfFileOffset(frame);
      return address === OUTSIDE && this.#isFixed ? frame : address;
    };
  }

  /** Only executable segments count: lld lets several segments share a page of the file, but never a byte. */
  #addressOfFileOffset(offset: number): number {
    const segment = this.#code.find((code) => offset >= code.offset && offset < code.offset + code.fileSize);
    return segment ? offset - segment.offset + segment.address : OUTSIDE;
  }

  #cannotPlace(objects: RecordedObject[]): HotlensError {
    const { name } = this.#elf;
    let reason = `${name} is position-independent, and the text does not say where it was loaded; ` +
      "add --show-mmap-events to perf script";
    if (objects.every(({ addressing, path }) => addressing === "frame" && path === "")) {
      reason = "its call chains do not name their files; add dso to perf script's -F, or leave the chains out with -G";
    } else if (objects.some(({ symbols }) => symbols.size > 0)) {
      reason = `its symbols are not where ${name} has them, so it is of another build; ` +
        "if it is not, add --show-mmap-events to perf script";
    }
    return new HotlensError(reason, { file: this.#aggregate.file });
  }
}

function isSharedObject({ header, segments }: ElfFile): boolean {
  return header.type === ET_DYN && !segments.some(({ type }) => type === PT_INTERP);
}

/** perf keeps 20 bytes of a build-id, and pads a shorter one with zeros. */
function isSameBuild(recorded: string | undefined, own: string | undefined): boolean {
  const padded = (id: string) => id.slice(0, 40).padEnd(40, "0");
  return recorded !== undefined && own !== undefined && padded(recorded) === padded(own);
}

/** The kernel records the path that links lead to. */
function pathsOf(name: string): string[] {
  try {
    return [resolve(name), Deno.realPathSync(name)];
  } catch {
    return [name];
  }
}

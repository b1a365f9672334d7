/** Reads pprof's profile.proto. Frames go by their names, and by their addresses where they have none. */
import { ByteReader } from "../../io/byte_reader.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import * as pprof from "../../io/pprof_format.ts";
import { NamedStacks } from "../../observation/named_stacks.ts";
import type { Observation } from "../../observation/observation.ts";
import type { ObservedModule } from "../../observation/places.ts";
import { skipField } from "./detect.ts";

type ProtoNumber = number | bigint;

const NANOSECONDS: ReadonlyMap<string, number> = new Map(
  Object.entries({ nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9 }),
);

/** `event` names the type of sample; the default is the file's own. */
export async function readPprof(input: Input, { event }: { event?: string }): Promise<Observation> {
  return new PprofReader(decode(await input.bytes(), input.name), input.name).observe(event);
}

function decode(bytes: Uint8Array, file: string): pprof.Profile {
  // The library reads on where a file is cut short.
  for (const reader = new ByteReader(bytes, { file, what: "the profile" }); reader.remaining > 0;) skipField(reader);
  try {
    return pprof.Profile.decode(bytes);
  } catch (error) {
    throw new HotlensError(`the pprof profile is damaged: ${(error as Error).message}`, { file });
  }
}

class PprofReader {
  readonly #profile: pprof.Profile;
  readonly #file: string;
  readonly #stacks: NamedStacks;
  readonly #location: (id: ProtoNumber) => pprof.Location;
  readonly #function: (id: ProtoNumber) => pprof.Function;
  readonly #mappings: Map<ProtoNumber, pprof.Mapping>;
  readonly #leaves = new Map<ProtoNumber, number[]>();
  readonly #callers = new Map<ProtoNumber, number[]>();

  constructor(profile: pprof.Profile, file: string) {
    this.#profile = profile;
    this.#file = file;
    this.#stacks = new NamedStacks(file);
    this.#location = this.#byId(profile.location, "location");
    this.#function = this.#byId(profile.function, "function");
    this.#mappings = new Map(profile.mapping.map((mapping) => [mapping.id, mapping]));
  }

  observe(wanted: string | undefined): Observation {
    const { sample: samples, sampleType, mapping: [main] } = this.#profile;
    const types = sampleType.map(({ type, unit }) => ({ name: this.#string(type), unit: this.#string(unit) }));
    const column = this.#choose(types.map(({ name }) => name), wanted);
    const { name, unit } = types[column];
    const countOf = this.#counter(types, column);
    const scale = NANOSECONDS.get(unit);
    for (const { locationId, value } of samples) {
      if (value.length !== types.length) {
        throw this.#error(`a sample has ${value.length} values for ${types.length} types`);
      }
      const weight = signed(value[column]) * (scale ?? 1);
      if (weight !== 0) {
        this.#stacks.add(locationId.flatMap((id, i) => this.#placesOf(id, i > 0)), countOf(value), weight);
      }
    }
    const periodUnit = scale ? "nanoseconds" : unit === "count" || unit === "" ? name || "samples" : unit;
    const path = main && this.#string(main.filename);
    const program = this.#stacks.places.modules.find((module) => module.path === path);
    return this.#stacks.finish({ mode: "samples", sampled: true, event: name || null, periodUnit }, program, []);
  }

  #choose(names: readonly string[], wanted: string | undefined): number {
    if (names.length === 0) throw this.#error("the profile has no types of sample");
    const preferred = wanted ?? this.#string(this.#profile.defaultSampleType);
    if (preferred !== "" && names.includes(preferred)) return names.indexOf(preferred);
    if (wanted === undefined) return names.length - 1;
    throw this.#error(
      `it has no samples of the type ${quoted(wanted)}, only of ${names.map((name) => quoted(name)).join(", ")}`,
    );
  }

  /** Gives the number of samples behind a row of values, which are already scaled by the period. */
  #counter(types: readonly { name: string; unit: string }[], column: number): (values: ProtoNumber[]) => number {
    const { period, periodType } = this.#profile;
    const counting = (at: number, per = 1) => (values: ProtoNumber[]) => Math.abs(signed(values[at])) / per || 1;
    const counted = types.findIndex(({ name }) => name === "samples");
    if (counted >= 0) return counting(counted);
    if (periodType && signed(period) > 0 && this.#string(periodType.unit) === types[column].unit) {
      return (values) => Math.ceil(counting(column, signed(period))(values));
    }
    return counting(types[column - 1]?.unit === "count" && types[column].unit !== "count" ? column - 1 : column);
  }

  /** A location's lines are the calls that were inlined there, the innermost first. */
  #placesOf(id: ProtoNumber, isCaller: boolean): number[] {
    return (isCaller ? this.#callers : this.#leaves).getOrInsertComputed(id, () => {
      const { places } = this.#stacks;
      const { mappingId, address, line: lines } = this.#location(id);
      const mapping = this.#mappings.get(mappingId);
      const path = (mapping && this.#string(mapping.filename)) || places.unknown.path;
      const names = lines.filter(({ functionId }) => functionId !== 0).map(({ functionId }) => {
        const { name, systemName } = this.#function(functionId);
        return this.#string(name) || this.#string(systemName);
      }).filter((name) => name !== "");
      if (names.length > 0) return names.map((name) => places.locateName(path, name));
      if (!mapping || path === places.unknown.path) return [places.locate(places.unknown, 0)];
      const offset = Number(BigInt(address) - BigInt(mapping.memoryStart) + BigInt(mapping.fileOffset));
      const isInFile = offset > 0 && Number.isSafeInteger(offset);
      return [places.locate(this.#moduleOf(mapping, path), isInFile ? offset - Number(isCaller) : 0)];
    });
  }

  #moduleOf({ buildId }: pprof.Mapping, path: string): ObservedModule {
    const id = this.#string(buildId);
    return this.#stacks.places.module(path, "file", /^[0-9a-f]{16,}$/.test(id) ? id : undefined);
  }

  #byId<Item extends { id: ProtoNumber }>(items: readonly Item[], what: string): (id: ProtoNumber) => Item {
    const byId = new Map(items.map((item) => [item.id, item]));
    return (id) => {
      if (byId.has(id)) return byId.get(id)!;
      throw this.#error(`it refers to ${what} ${id}, which it does not have`);
    };
  }

  #string(index: ProtoNumber): string {
    const { strings } = this.#profile.stringTable;
    if (index === 0 || index < strings.length) return strings[Number(index)] ?? "";
    throw this.#error(`it refers to string ${index}, and has only ${strings.length}`);
  }

  #error(reason: string): HotlensError {
    return new HotlensError(reason, { file: this.#file });
  }
}

function signed(value: ProtoNumber): number {
  return typeof value === "number" ? value : Number(BigInt.asIntN(64, value));
}

/** A raw profile has addresses where any other has the MD5s of functions and vtables. */
import type { ByteReader } from "../../io/byte_reader.ts";
import { type Count, toCount } from "../../io/count.ts";
import { lastAtMost } from "../../io/search.ts";
import type { Names } from "./names.ts";
import type { RawHeader } from "./raw_header.ts";
import { IPVK_INDIRECT_CALL_TARGET, IPVK_VTABLE_TARGET, type Records } from "./records.ts";
import { highHalf, joinCount, lowHalf } from "./u64_list.ts";

interface Vtable {
  start: Count;
  end: Count;
  md5: bigint;
}

/** What lies where in one run of a program or a shared library. */
export class RawAddresses {
  readonly #names: Names;
  readonly #functions = new Map<Count, number>();
  readonly #vtables: Vtable[];

  constructor(names: Names, vtables: ByteReader, { vtables: length, pointerSize }: RawHeader) {
    this.#names = names;
    this.#vtables = Array.from({ length }, () => {
      const md5 = vtables.bigU64();
      const start = pointerSize === 8 ? vtables.u64() : vtables.u32();
      const end = toCount(BigInt(start) + BigInt(vtables.u32()));
      vtables.skip(pointerSize - 4);
      return { start, end, md5 };
    }).sort((a, b) => a.start < b.start ? -1 : Number(a.start > b.start));
  }

  /** Of functions that share an address, the first counts. */
  addFunction(address: Count, nameId: number): void {
    if (address !== 0) this.#functions.getOrInsert(address, nameId);
  }

  /** Turns the addresses in a record's sites into MD5s. One outside the instrumented code becomes 0. */
  translate(records: Records, record: number): void {
    const { values } = records;
    const { md5s } = this.#names;
    for (const kind of [IPVK_INDIRECT_CALL_TARGET, IPVK_VTABLE_TARGET]) {
      for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
        for (let i = records.firstValue(site); i < records.endValue(site); i++) {
          const address = joinCount(values.low(i), values.high(i));
          const id = kind === IPVK_INDIRECT_CALL_TARGET ? this.#functions.get(address) : undefined;
          const vtable = kind === IPVK_VTABLE_TARGET ? this.#vtableAt(address) : 0;
          if (id !== undefined) values.setHalves(i, md5s.low(id), md5s.high(id));
          else values.setHalves(i, lowHalf(vtable), highHalf(vtable));
        }
      }
    }
  }

  /** An object points into its vtable, not at its start. */
  #vtableAt(address: Count): Count {
    const vtables = this.#vtables;
    const vtable = vtables[lastAtMost(vtables.length, (i) => Number(vtables[i].start > address), 0)];
    return vtable && address < vtable.end ? vtable.md5 : 0;
  }
}

import type { Binary } from "../binary/binary.ts";
import { BoltNames } from "../bolt/names.ts";
import { NameTable } from "../io/name_table.ts";
import { UNKNOWN_NAME } from "../profile/branch/branch_profile.ts";
import { type Site, siteOf } from "../profile/branch/record_list.ts";
import { OUTSIDE_BINARY } from "./call_shares.ts";

/** Some addresses of a binary as a BOLT profile spells them. Each is looked up once, and gets the next number. */
export class NamedAddresses {
  readonly names = new NameTable();
  /** By number. */
  readonly sites: Site[] = [];
  readonly offsets: number[] = [];
  readonly #boltNames: BoltNames;
  readonly #numbers = new Map<number, number>();

  constructor(binary: Binary) {
    this.#boltNames = new BoltNames(binary);
  }

  get size(): number {
    return this.sites.length;
  }

  numberOf(address: number): number {
    return this.#numbers.get(address) ?? this.#add(address);
  }

  #add(address: number): number {
    const [name, offset] = address === OUTSIDE_BINARY ? [null, 0] : this.#boltNames.of(address);
    this.#numbers.set(address, this.size);
    this.offsets.push(offset);
    return this.sites.push(siteOf(this.names.intern(name ?? UNKNOWN_NAME), name !== null)) - 1;
  }
}

/** The names of raw profiles. Every run of a program writes the same ones, so the work on them is done once. */
import type { ByteReader } from "../../io/byte_reader.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import { Names, NameUnion } from "./names.ts";
import { readNames } from "./sections.ts";
import { U32List } from "./u32_list.ts";

/** By the size of their section. They are held weakly, and so last about as long as a merge. */
const recentNames = new Map<number, WeakRef<{ section: Uint8Array; names: Names }>>();
const MAX_RECENT_NAMES = 256;

/** The names in a section, each once. Equal sections mostly give the very same object. */
export function sharedNames(reader: ByteReader): Names {
  const { bytes } = reader;
  const recent = recentNames.get(bytes.length)?.deref();
  if (recent && sameBytes(viewOf(recent.section), 0, reader.view, 0, bytes.length)) return recent.names;
  const union = new NameUnion();
  union.addAll(readNames(reader));
  const names = union.finish();
  if (recentNames.size >= MAX_RECENT_NAMES) recentNames.clear();
  recentNames.set(bytes.length, new WeakRef({ section: bytes.slice(), names }));
  return names;
}

/** The names of a file's sections together. Most files have one section, whose names then need no copy. */
export class FileNames {
  #first = new Names(new Uint8Array(), new U32List());
  #union: NameUnion | undefined;

  /** Gives the id in the file of each id in `names`, in which no name may occur twice. */
  add(names: Names): (id: number) => number {
    if (this.#first.size === 0) this.#first = names;
    if (this.#first === names || names.size === 0) return (id) => id;
    if (!this.#union) (this.#union = new NameUnion()).addAll(this.#first);
    const ids = this.#union.addAll(names);
    return (id) => ids[id];
  }

  finish(): Names {
    return this.#union?.finish() ?? this.#first;
  }
}

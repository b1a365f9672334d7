import { NONE } from "./node_store.ts";
import { INLINEE, LINE, type SampleTree } from "./sample_tree.ts";

/** The children of a function or an inlinee, grouped as LLVM's formats and reports lay them out. */
export interface BodyParts {
  lines: number[];
  /** The inlinees, by location. */
  callsites: number[][];
  /** The vtables, by location. */
  vtableSites: number[][];
}

/** The tree must be sorted. */
export function bodyParts(tree: SampleTree, body: number): BodyParts {
  const parts: BodyParts = { lines: [], callsites: [], vtableSites: [] };
  for (let node = tree.first(body); node !== NONE; node = tree.next(node)) {
    const kind = tree.kind(node);
    if (kind === LINE) {
      parts.lines.push(node);
      continue;
    }
    const sites = kind === INLINEE ? parts.callsites : parts.vtableSites;
    const site = sites.at(-1);
    if (site && tree.compareLocations(site[0], node) === 0) site.push(node);
    else sites.push([node]);
  }
  return parts;
}

/** The vtables of a body under the text of their location; `undefined` if there are none, as is usual. */
export function vtablesByLocation(tree: SampleTree, { vtableSites }: BodyParts): Map<string, number[]> | undefined {
  return vtableSites.length > 0 ? new Map(vtableSites.map((site) => [tree.location(site[0]), site])) : undefined;
}

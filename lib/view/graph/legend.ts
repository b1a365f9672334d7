import { plural } from "../../table/numbers.ts";
import { isSampledDiff } from "./flow.ts";
import type { Sketch } from "./sketch.ts";

/** The sentences under a graph: how to read it, and what it leaves out. */
export function legendOf({ flow, nodes, panels, foldedBlocks, omittedLinks }: Sketch): string[] {
  const isDiff = flow.sides.length > 1;
  const links = panels.flatMap((panel) => panel.links);
  return [
    flow.counted === "edges" && `2M× is how often a block ran; cost is in ${flow.unit}.`,
    flow.counted === "edges" && "Edges show probability and count; dotted ones were never taken.",
    flow.counted === "samples" && "● marks an instruction's samples. Edges have no counts.",
    links.some((link) => link.back) && "Purple edges close a loop.",
    links.some((link) => link.exception) && "A dashed edge leads to a landing pad.",
    links.some((link) => link.skips > 0) && '"via 3" is a path through 3 blocks that are not drawn.',
    isDiff && "Paired blocks share a label: + added, - removed, ~ changed.",
    isSampledDiff(flow) && "A grey figure with ~ is a change within noise.",
    nodes.some((node) => node.kind === "brief") && "Hover over a block for all its instructions.",
    foldedBlocks > 0 && `${plural(foldedBlocks, "colder block")} folded.`,
    omittedLinks > 0 && `${plural(omittedLinks, "faint edge")} left out.`,
  ].filter((sentence) => sentence !== false);
}

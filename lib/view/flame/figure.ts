import type { Flame } from "../../api/flame.ts";
import { HotlensError } from "../../io/error.ts";
import type { Document, Figure, Part } from "../render/document.ts";
import { flameListing } from "./listing.ts";
import { drawFlame } from "./svg.ts";

/** A picture where one can be shown, and a tree of text where not. */
export function flameFigure(flame: Flame): Figure {
  return {
    kind: "figure",
    text: (width) => [...flameListing(flame, width), ...flame.notes],
    svg: () => Promise.resolve(drawFlame(flame)),
    dot() {
      throw new HotlensError("a flame graph has no form in Graphviz's language; toSvg() draws it");
    },
  };
}

export function flameDocument(flame: Flame): Document {
  return [{ kind: "heading", text: flame.bottomUp ? "Flame graph, bottom-up" : "Flame graph" }, flameFigure(flame)];
}

/** Both ways up, for the page of a run or a diff that has stacks. */
export function flameParts(subject: { flame(options: { bottomUp: boolean }): Flame }): Part[] {
  return [false, true].flatMap((bottomUp) => flameDocument(subject.flame({ bottomUp })));
}

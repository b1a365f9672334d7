import type { Figure } from "../render/document.ts";
import type { ViewOptions } from "../render/options.ts";
import { writeDot } from "./dot.ts";
import type { FlowChart } from "./flow.ts";
import { listingOf } from "./listing.ts";
import { sceneOf } from "./scene_of.ts";
import { sketchOf } from "./sketch.ts";
import { drawSvg } from "./svg.ts";

/** A graph where pictures can be shown, and a listing where they cannot. */
export function figureOf(flow: FlowChart, options: ViewOptions): Figure {
  const whole = options.all ?? false;
  const scene = () => sceneOf(sketchOf(flow, options), whole);
  return {
    kind: "figure",
    text: (width) => listingOf(flow, options, width),
    svg: () => drawSvg(scene()),
    scene,
    dot: () => writeDot(sketchOf(flow, options), whole),
  };
}

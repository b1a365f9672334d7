import type { FlowBlock, FlowEdge } from "./flow.ts";

/** A box of a drawing. */
export interface SketchNode {
  /**
   * A `brief` block has no instructions. A `region` is folded blocks, and `rest` is those that lie apart from what is
   * shown. The `dispatch` joins the many indirect jumps of a threaded interpreter to their many targets.
   */
  kind: "block" | "brief" | "region" | "rest" | "dispatch";
  blocks: readonly FlowBlock[];
  /** Whether each side has it. */
  sides: readonly boolean[];
  focused?: boolean;
}

/** The nodes and links that are laid out together: those of one side, or of both. */
export interface Panel {
  sides: readonly number[];
  nodes: readonly SketchNode[];
  links: readonly Link[];
}

/** An arrow of a drawing: one edge, or the sum of several. */
export interface Link {
  from: SketchNode;
  to: SketchNode;
  /** The count on each side that has the link. */
  sides: FlowEdge["sides"];
  /** On each side where the link is one of a block's several ways out: how likely it is. */
  probabilities: readonly (number | undefined)[];
  /** Its count, or a guess at it from samples. */
  strength: number;
  /** Whether it closes a loop. */
  back: boolean;
  /** Whether it runs against the flow from top to bottom. Folding makes cycles that are no loops, so some do. */
  upward: boolean;
  exception: boolean;
  /** The number of blocks on its way that are not drawn. Such a link shows a path, and has no count. */
  skips: number;
}

/** The two things that are compared. */
export type SideName = "before" | "after";
export const SIDES: readonly SideName[] = ["before", "after"];

export type BySide<T> = Record<SideName, T>;

export function bySide<T>(make: (side: SideName) => T): BySide<T> {
  return { before: make("before"), after: make("after") };
}

export function otherSide(side: SideName): SideName {
  return side === "before" ? "after" : "before";
}

/** Puts something of one side and its counterpart in the order before, after. */
export function inOrder<T>(side: SideName, own: T, other: T): [before: T, after: T] {
  return side === "before" ? [own, other] : [other, own];
}

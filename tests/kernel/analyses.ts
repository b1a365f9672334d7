/** Work that fills the library's caches, as a cell would write it. Each step may use `before`, `after` and `d`. */
export const ANALYSES: readonly string[] = [
  "after.functions()",
  "(d = diff(before, after)).functions()",
  "d.blocks()",
  "d.edges()",
  "d.lines()",
  "d.sourceFunctions()",
  "d.explain()",
  "d.pairing({ blocks: true })",
  "before.blocks()",
  "before.lines()",
  "transferProfile(before, after.binary).profile",
];

/** The files of two runs, as arguments of `loadRun`. */
export type RunFiles = Record<"before" | "after", string[]>;

export function filesIn(folder: string, before: string, after: string): RunFiles {
  const files = (name: string) => [`${folder}/${name}`, `${folder}/${name}.fdata`];
  return { before: files(before), after: files(after) };
}

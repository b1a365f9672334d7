const MACH_O_NOTE =
  '# Warning: Mach-O may prefix symbols with "_" depending on the linkage and this output does not take ' +
  "that into account. Some post-processing may be required before passing to the linker via -order_file.\n";

/** A file for the linker's `--symbol-ordering-file`. The file of a local function is a comment above it. */
export function* functionOrderText(names: readonly string[], area: number | undefined): Generator<string> {
  yield `# Ordered ${names.length} functions\n`;
  if (area !== undefined) {
    yield `# Total area under the page fault curve: ${area.toExponential(6).replace(/\+(?=\d$)/, "+0")}\n`;
  }
  yield MACH_O_NOTE;
  for (const name of names) yield name.replace(/^([^;]+);(?=.)/s, "# $1\n") + "\n";
}

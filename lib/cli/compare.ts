import { compareFiles } from "../compare/files/compare_files.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { SHOWN_ROWS } from "../view/reports/compare/elf_report.ts";
import { fileComparisonDocument } from "../view/reports/compare/file_comparison_view.ts";
import { type Command, defineCommand } from "./framework/command.ts";
import { print, printWarnings, usesColor } from "./framework/terminal.ts";

export const command: Command = defineCommand({
  usage: "A B [options]",
  description: "Explains how two files differ: ELF files by section and function, profiles by what they mean,\n" +
    "text by line, and others by byte. Exits with 0 when they are equal and 1 when they are not.",
  examples: ["hotlens compare app.base app.new --ignore-section .note.gnu.build-id --ignore-section '.debug_*'"],
  positional: [2, 2],
  flags: {
    "ignore-section": {
      type: "string",
      value: "NAME",
      aliases: ["ignore-sections", "ignore"],
      repeatable: true,
      help: "leave out ELF sections, separated by commas; * stands for any text",
    },
    "top": { type: "integer", default: SHOWN_ROWS, help: "rows to show of each listing; 0 shows all" },
  },
  async run(flags, [before, after]) {
    const ignoreSections = flags["ignore-section"].flatMap((names) => names.split(","));
    const comparison = await compareFiles(before, after, { ignoreSections });
    const color = usesColor();
    printWarnings(comparison.warnings);
    const report = fileComparisonDocument(comparison, { top: flags.top, bold: color });
    await print(renderText(report.filter(({ kind }) => kind !== "warning"), { color, width: terminalWidth() }));
    return comparison.equal ? 0 : 1;
  },
});

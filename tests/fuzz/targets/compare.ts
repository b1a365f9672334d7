import { loadWrapperConfig } from "../../../lib/compare/bolt/config.ts";
import { summarizeTimings } from "../../../lib/compare/bolt/timings.ts";
import { compareFiles } from "../../../lib/compare/files/compare_files.ts";
import { encodeText } from "../../../lib/io/text.ts";
import { renderText } from "../../../lib/view/render/text.ts";
import { fileComparisonDocument } from "../../../lib/view/reports/compare/file_comparison_view.ts";
import { fixture } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const binary = (name: string) => Deno.readFileSync(fixture(`compare/${name}`));

function against(name: string, reference: () => Uint8Array, seeds: () => Uint8Array[]): FuzzTarget {
  return {
    name,
    seeds,
    async parse(bytes) {
      const ignoreSections = bytes.length % 2 ? [] : [".remark"];
      for (const [a, b] of [[reference(), bytes], [bytes, reference()]]) {
        renderText(fileComparisonDocument(await compareFiles(a, b, { ignoreSections })));
      }
    },
  };
}

const TEXT = encodeText("one\ntwo\r\n\nthree\tfour\nfive\nsix\nseven\neight");

export const targets: FuzzTarget[] = [
  {
    name: "wrapper configuration",
    seeds: () => [
      encodeText("[DEFAULT]\nd = /a%%\n[config]\n# c\nbase_bolt = %(d)s/b\ncmp_bolt: c\nverbose\ntimeout = 9\n"),
    ],
    parse: loadWrapperConfig,
  },
  {
    name: "timing log",
    seeds: () => [encodeText("a b; 1.50; 1000; 2.25; 900\n/dev/null; 0.00; 10; 0.01; 12\n")],
    parse: (bytes) => summarizeTimings([bytes]),
  },
  against("comparison of ELF files", () => binary("before"), () => ["before", "after", "after.stripped"].map(binary)),
  against("comparison of texts", () => TEXT, () => [TEXT]),
];

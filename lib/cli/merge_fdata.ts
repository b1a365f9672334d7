import { addCounts, type Count } from "../io/count.ts";
import { HotlensError } from "../io/error.ts";
import { wrongContent } from "../io/identify.ts";
import { openInput } from "../io/input.ts";
import { compareNames } from "../io/text.ts";
import type { BlockProfile, BlockProfileFunction } from "../profile/branch/block_profile.ts";
import { FDATA } from "../profile/branch/fdata.ts";
import { FdataSums } from "../profile/branch/fdata_sums.ts";
import { BlockMerger } from "../profile/branch/merger.ts";
import type { Codec } from "../profile/contract/codec.ts";
import { readWithCodec } from "../profile/contract/read.ts";
import { writeWithCodec } from "../profile/contract/write.ts";
import type { Profile } from "../profile/profile.ts";
import { filesAt } from "./framework/files_at.ts";
import { type Command, defineCommand } from "./framework/command.ts";
import { withResponseFiles } from "./framework/response_files.ts";
import { printMessage, printWarnings } from "./framework/terminal.ts";

export const command: Command = withResponseFiles(defineCommand({
  usage: "FILE|FOLDER... [options]",
  description: "Adds up BOLT profiles, all fdata or all YAML, as merge-fdata does.",
  examples: ["hotlens merge-fdata monday.fdata tuesday.fdata -o app.fdata", "hotlens merge-fdata runs/ > app.fdata"],
  positional: [1, Infinity],
  lastFlagCounts: true,
  flags: {
    "output": { type: "string", aliases: ["o"], value: "FILE", default: "-", help: "where to write" },
    "print": {
      type: "string",
      value: "COUNT",
      choices: ["none", "exec", "branches"],
      default: "none",
      help: "YAML: list the functions by this count, on standard error",
    },
    "q": { type: "boolean", default: false, help: "YAML: write no profile" },
  },
  async run(flags, args) {
    const paths = args.flatMap((arg) => arg.split(",")).flatMap(filesAt);
    if (paths.length === 0) throw new HotlensError("the folder holds no files", { file: args[0] });
    const { profile, codec } = await merged(paths);
    printWarnings(profile.warnings);
    if (profile.kind === "block" && flags.print !== "none") printMessage(functionList(profile, flags.print));
    if (profile.kind === "block" && flags.q) return;
    if (flags.q || (profile.kind !== "block" && flags.print !== "none")) {
      printWarnings(["-q and --print do nothing for fdata, as in merge-fdata"]);
    }
    printWarnings(await writeWithCodec(profile, flags.output, codec, {}));
  },
}));

/** The first input decides the format. */
async function merged(paths: readonly string[]): Promise<{ profile: Profile; codec: Codec<Profile> }> {
  const sums = new FdataSums();
  const blocks = new BlockMerger();
  let yaml: Codec<BlockProfile> | undefined;
  for (const [index, path] of paths.entries()) {
    await using input = await openInput(path);
    if (index === 0 && !FDATA.detect(input.head)) yaml = (await import("../profile/branch/yaml.ts")).BOLT_YAML;
    if (!(yaml ?? FDATA).detect(input.head)) {
      const expected = index === 0 ? "a BOLT profile" : `${yaml ? "BOLT YAML" : "fdata"}, like the first input`;
      throw wrongContent(expected, input.head, input.name);
    }
    if (!yaml) await sums.add(input);
    else {
      const profile = await readWithCodec(input, yaml);
      printWarnings(profile.warnings);
      blocks.add(profile, 1);
    }
  }
  return yaml ? { profile: blocks.finish(), codec: yaml } : { profile: sums.finish(), codec: FDATA };
}

function functionList(profile: BlockProfile, by: "exec" | "branches"): string {
  const branches = ({ blocks }: BlockProfileFunction) =>
    blocks.flatMap(({ successors }) => successors).reduce((sum: Count, { count }) => addCounts(sum, count), 0);
  const rows = Array.from(
    profile.functions(),
    (fn) => ({ name: fn.name, count: by === "exec" ? fn.count : branches(fn) }),
  );
  rows.sort((a, b) => Number(b.count) - Number(a.count) || compareNames(b.name, a.name));
  const heading = `Functions sorted by ${by === "exec" ? "execution" : "total branch"} count:`;
  return [heading, ...rows.map(({ name, count }) => `${name} : ${count}`)].join("\n");
}

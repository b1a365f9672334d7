import { encodeText } from "../../../lib/io/text.ts";
import { loadRun, toFolded, toPprof, toSvg } from "../../../mod.ts";
import { chainOf, CONTEXT_USER, FOLDER, snapshotsOf, started, withCopies } from "../../stacks/calls.ts";
import { heapProfile } from "../../stacks/pprof_builder.ts";
import type { FuzzTarget } from "../mutate.ts";

async function parse(bytes: Uint8Array) {
  const run = await loadRun(bytes, { symfs: FOLDER });
  return [run.functions(), toFolded(run), await toSvg(run.flame()), await toPprof(run)];
}

function chains() {
  const recording = started("calls-fp");
  for (const own of snapshotsOf("calls-fp")) recording.sample({ ip: own.pc, chain: [CONTEXT_USER, ...chainOf(own)] });
  return recording.bytes();
}

const SCRIPT = "app 100 2.000000:  5 cycles:u: \n\tffffffff81000010 read+0x10 ([kernel.kallsyms])\n" +
  "\t             190 get (inlined)\n\t             190 leaf+0x0 (/opt/calls-fp)\n\t    7f0000001234 f (/tmp/perf-1.map)\n\n";

export const targets: FuzzTarget[] = [
  {
    name: "call stacks",
    seeds: () => [withCopies("calls-1").bytes(), withCopies("calls-arm").bytes(), chains(), encodeText(SCRIPT)],
    parse,
  },
  {
    name: "unwind tables",
    seeds: () => [Deno.readFileSync(`${FOLDER}/calls-1`)],
    parse: async (bytes) => (await loadRun(bytes, withCopies("calls-1").bytes())).stacks(),
  },
  { name: "pprof", seeds: () => [heapProfile()], parse },
  { name: "folded stacks", seeds: () => [encodeText("# a note\nmain;a b;c_[k] 12\nmain;_Z1fv 0.5\n 3\n")], parse },
];

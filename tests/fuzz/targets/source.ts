import { effectOfAdded } from "../../../lib/explain/culprits/effect.ts";
import { statementAt, stateNamesIn, variablesIn } from "../../../lib/explain/culprits/line_text.ts";
import { readSettings } from "../../../lib/explain/culprits/setting_text.ts";
import { decodeText, encodeText } from "../../../lib/io/text.ts";
import { fixture } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const RUST = `use crate::limits::{self, MAX};
pub(crate) struct Plan { passes: usize }
const PLAN: Plan = Plan {
    passes: 1 << 4, // "a /* b
};
pub type Counts<K> = HashMap<K, [u8; 0x1_0]>;
enum Mode { Quick = 1, Exact = 'x' as isize }`;

export const targets: FuzzTarget[] = [{
  name: "source text",
  seeds: () => [Deno.readFileSync(fixture("culprits/pool.cpp")), encodeText(RUST)],
  parse(bytes) {
    const lines = decodeText(bytes).split("\n");
    const file = (path: string) => ({ path, lines, misfits: 0, isQuotable: true });
    readSettings("/a/b.c", { file, text: () => undefined }, ["/a/include"]);
    lines.forEach((
      text,
      i,
    ) => [effectOfAdded(statementAt(lines, i + 1), [], false), stateNamesIn(text), variablesIn(text)]);
  },
}];

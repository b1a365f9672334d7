/** An exact profile without BOLT: qemu steps through the program, and binutils say what each instruction is. */
import { mustRun, scratch } from "./process.ts";

export interface Trace {
  fdata: string;
  /** How often each instruction ran, by its link-time address in hex. */
  counts: Record<string, number>;
}

const BRANCH = /^(notrack |bnd |addr32 )*(j\w+|call|b|bl|br|blr|b\.\w+|[ct]bn?z)\s/;

export async function trace(binary: string): Promise<Trace> {
  const isArm = Deno.readFileSync(binary)[18] === 183;
  const binutils = async (tool: string, ...args: string[]) =>
    (await mustRun([(isArm ? "aarch64-linux-gnu-" : "") + tool, ...args, binary])).stdout;
  const { places, texts } = parseListing(await binutils("objdump", "-d", "--no-show-raw-insn"), await binutils("nm"));
  const firstCode = Number(/LOAD +\w+ (\w+) .* R E/.exec(await binutils("readelf", "-lW"))![1]);
  const steps = await stepThrough(binary, isArm, firstCode);

  const isBranch = (address: number) => BRANCH.test(texts.get(address) ?? "");
  const leaders = new Set(steps.filter((_, i) => isBranch(steps[i - 1])));
  for (const text of texts.values()) if (BRANCH.test(text)) leaders.add(parseInt(/(\w+) </.exec(text)?.[1] ?? "", 16));
  const addresses = [...texts.keys()];
  /** From the instruction after a call, to the call. */
  const calls = new Map(
    addresses.flatMap((at, i) => /^(call|bl)/.test(texts.get(at)!) ? [[addresses[i + 1], at]] : []),
  );
  const counts: Record<string, number> = {};
  const records = new Map<string, number>();
  steps.forEach((to, i) => {
    // perf2bolt writes no returns, but one to the start of a block counts as the call falling through.
    const hasReturned = calls.has(to) && leaders.has(to) && /^(repz )?ret/.test(texts.get(steps[i - 1]) ?? "");
    const from = hasReturned ? calls.get(to)! : steps[i - 1];
    if (places.has(to)) counts[`0x${to.toString(16)}`] = (counts[`0x${to.toString(16)}`] ?? 0) + 1;
    if (!places.has(from) && !places.has(to)) return;
    if (places.has(from) && !isBranch(from) && (!leaders.has(to) || /^(repz )?ret/.test(texts.get(from)!))) return;
    const ends = [from, to].map((address) => places.get(address) ?? "0 [unknown] 0").join(" ");
    records.set(ends, (records.get(ends) ?? 0) + 1);
  });
  return { fdata: Array.from(records, ([ends, count]) => `${ends} 0 ${count}\n`).join(""), counts };
}

/** Each instruction's text, and its place as fdata spells it. PLT stubs count as outside. */
function parseListing(listing: string, symbols: string) {
  const places = new Map<number, string>();
  const texts = new Map<number, string>();
  const locals = Map.groupBy(symbols.matchAll(/^(\w+) t (.*)$/gm), ([, , name]) => name);
  for (const [, start, name, body] of listing.matchAll(/^(\w+) <(.*)>:\n((?: .*\n)*)/gm)) {
    if (/[@.]plt/.test(name)) continue;
    const ordinal = locals.get(name)?.map(([, address]) => address).sort().indexOf(start) ?? -1;
    for (const [, digits, text] of body.matchAll(/^ +(\w+):\t(.*)$/gm)) {
      const address = parseInt(digits, 16);
      const offset = address - parseInt(start, 16);
      places.set(address, `1 ${name}${ordinal < 0 ? "" : `/${ordinal + 1}`} ${offset.toString(16)}`);
      texts.set(address, text);
    }
  }
  return { places, texts };
}

/** The link-time address of every instruction that ran, in order. */
async function stepThrough(binary: string, isArm: boolean, firstCode: number) {
  using folder = scratch();
  const qemu = isArm ? ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] : ["qemu-x86_64"];
  await mustRun([...qemu, "-singlestep", "-d", "page,exec,nochain", "-D", folder.file("log"), binary]);
  const log = Deno.readTextFileSync(folder.file("log"));
  const base = Number(/^start_code +(\w+)/m.exec(log)![1]) - firstCode;
  return Array.from(log.matchAll(/^Trace .*?\/(\w+)\//gm), ([, address]) => parseInt(address, 16) - base);
}

if (import.meta.main) {
  for (const binary of Deno.args) {
    const { fdata, counts } = await trace(binary);
    Deno.writeTextFileSync(`${binary}.fdata`, fdata);
    Deno.writeTextFileSync(`${binary}.counts`, JSON.stringify(counts) + "\n");
  }
}

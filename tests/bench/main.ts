/** `deno task bench [SUITE...]` runs the named suites, or all. A suite is a file NAME_suite.ts that exports `bench`. */
import { HOTLENS, mustRun } from "../support/process.ts";

const suites = Array.from(Deno.readDirSync(import.meta.dirname!), ({ name }) => /^(.*)_suite\.ts$/.exec(name)?.[1])
  .filter((name) => name !== undefined).sort();
const unknown = Deno.args.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`no suite ${unknown}; choose from ${suites.join(", ")}`);
  Deno.exit(2);
}
// Downloads and transpiles outside the measurements.
await mustRun([Deno.execPath(), "cache", HOTLENS.at(-1)!]);
for (const name of Deno.args.length > 0 ? Deno.args : suites) {
  console.log(`\n== ${name}`);
  await (await import(`./${name}_suite.ts`)).bench();
}

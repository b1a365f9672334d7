/**
 * `deno task pack [FILE]` builds the package from the last commit: the source that runs, with its lock file, manual and
 * examples. `deno pack` will not do, as it loosens the exact versions of our dependencies and leaves out the modules
 * that the kernel and the REPL start by path.
 */
import { resolve } from "node:path";
import { VERSION } from "../../lib/io/version.ts";
import { inRepository, mustRun } from "../support/process.ts";

const NAME = `hotlens-${VERSION}`;
const LEFT_OUT = ["tests", ".*"];

const output = resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.args[0] ?? `${NAME}.tgz`);
const paths = [".", ...LEFT_OUT.map((pattern) => `:(exclude)${pattern}`)];
await mustRun(["git", "archive", "--format=tar.gz", `--prefix=${NAME}/`, "-o", output, "HEAD", "--", ...paths], {
  cwd: inRepository(""),
});
console.log(output);

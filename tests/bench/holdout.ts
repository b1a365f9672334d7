import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { corpus, corpusSource } from "../support/peers.ts";
import { inRepository, mustRun } from "../support/process.ts";

/** The folder of two SQLite releases with their profiles, on which nothing was tuned. Built once, beside the corpus. */
export async function holdout() {
  const folder = `${dirname(await corpus("lua"))}/holdout`;
  if (!existsSync(`${folder}/.done`)) {
    await mustRun(["bash", inRepository("tests/bench/build_sqlite_releases.sh"), folder, corpusSource("drivers")]);
  }
  return folder;
}

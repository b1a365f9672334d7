import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { corpus, corpusSource } from "../support/peers.ts";
import { mustRun } from "../support/process.ts";

/** The folder of two releases of a library, with their profiles. Built once, beside the corpus. */
export async function releases(library: "sqlite" | "zstd" | "libxml2") {
  const folder = `${dirname(await corpus("lua"))}/${library}-releases`;
  if (!existsSync(`${folder}/.done`)) await mustRun(["bash", corpusSource("build_releases.sh"), folder, library]);
  return folder;
}

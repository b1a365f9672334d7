import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { inRepository, mustRun } from "./process.ts";

/** A program of Debian's LLVM packages. A missing one fails the test: a comparison that is skipped proves nothing. */
export function llvm(program: string, version = 22) {
  return required(`/usr/lib/llvm-${version}/bin/${program}`, "run .ci/install-peers");
}

/** A path among other projects' test files, which lie beside the checkout unless HOTLENS_SHARED says otherwise. */
export function shared(path: string) {
  return required(
    `${Deno.env.get("HOTLENS_SHARED") ?? inRepository("../shared")}/${path}`,
    "this test needs other projects' test files, which are not in the repository. " +
      "Set HOTLENS_SHARED to the folder that holds conformance/; see docs/contributing.md",
  );
}

/** A path among the corpus's scripts, drivers and tools. */
export function corpusSource(path: string) {
  return inRepository(`tests/corpus/${path}`);
}

export function corpusFolder() {
  return Deno.env.get("HOTLENS_CORPUS") ?? `${tmpdir()}/hotlens-corpus`;
}

/** The folder of a corpus entry, built on first use. */
export async function corpus(entry: string) {
  const root = corpusFolder();
  if (!existsSync(`${root}/${entry}/.done`)) {
    await Deno.mkdir(root, { recursive: true });
    await mustRun(["flock", `${root}/.lock`, "bash", corpusSource("build.sh"), root, entry]);
  }
  return `${root}/${entry}`;
}

function required(path: string, remedy: string) {
  if (!existsSync(path)) throw new Error(`${path} is missing: ${remedy}`);
  return path;
}

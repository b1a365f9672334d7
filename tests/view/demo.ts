import { Buffer } from "node:buffer";
import { diff, loadRun } from "../../mod.ts";
import { demo, scratch } from "../support/process.ts";

export const before = await loadRun(demo("v1"), demo("v1.fdata"));
export const after = await loadRun(demo("v2"), demo("v2.fdata"));
export const demoDiff = diff(before, after);

/** What a notebook is sent for a value. */
export async function bundleOf(value: object) {
  return await (value as Record<symbol, () => Promise<Record<string, string>>>)[Symbol.for("Jupyter.display")]();
}

/** As long as `run_vm`'s symbol, so that it can take that one's place in a string table. */
export const HOSTILE_NAME = "<script>\"'\x1b[31m&`|]]>\\N\\";

/** The demo, with a hostile name for `run_vm` and for the files, and markup in a hot source line. */
export async function hostileDiff() {
  using folder = scratch();
  const symbol = new TextEncoder().encode(after.function("run_vm").symbol);
  const renamed = (path: string) => {
    const bytes = Buffer.from(Deno.readFileSync(path));
    for (let at = bytes.indexOf(symbol); at >= 0; at = bytes.indexOf(symbol, at)) bytes.write(HOSTILE_NAME, at);
    return bytes;
  };
  const load = async (version: string) => {
    // fdata doubles a backslash.
    const profile = Deno.readTextFileSync(demo(`${version}.fdata`))
      .replaceAll(after.function("run_vm").symbol, () => HOSTILE_NAME.replaceAll("\\", "\\\\"));
    Deno.mkdirSync(folder.file(`src-${version}`));
    const source = Deno.readTextFileSync(demo(`src-${version}/vm.cpp`));
    folder.file(`src-${version}/vm.cpp`, source.replace("switch (step->op) {", "$& // <script>\x1b[31m"));
    const binary = folder.file(`<script>"\x1b[31m${version}`, renamed(demo(version)));
    return await loadRun(binary, folder.file(`${version}.fdata`, profile), {
      sourceFolder: folder.file(`src-${version}`),
    });
  };
  const result = diff(await load("v1"), await load("v2"));
  // Sources are read on first use, and the folder is about to go.
  result.lines();
  return result;
}

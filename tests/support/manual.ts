/** Runs the code that the manual shows, as a reader would: in a folder that holds examples/, with `hotlens` on PATH. */
import { cpSync, existsSync } from "node:fs";
import { HOTLENS, inRepository, mustRun, scratch } from "./process.ts";
import { filesUnder } from "./sources.ts";

export interface Block {
  /** What follows the opening fence: `sh`, `sh peers`, `ts`, `text`. */
  language: string;
  code: string;
}

const FENCED = /^( *)```(.*)\n([^]*?)^\1```$/gm;

export function blocksOf(markdown: string): Block[] {
  return Array.from(markdown.matchAll(FENCED), ([, indent, language, code]) => ({
    language: language.trim(),
    code: code.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));
}

export const PAGES = ["README.md", ...filesUnder("docs"), ...filesUnder("examples")]
  .filter((path) => path.endsWith(".md") && existsSync(inRepository(path)))
  .map((path) => {
    const text = Deno.readTextFileSync(inRepository(path));
    return { path, blocks: blocksOf(text), prose: text.replace(FENCED, "") };
  });

/**
 * The tasks that examine the project rather than use it. Run from a test they would never end, so a page's mention of
 * one shows only that it exists: a misspelt name is not on this list, and fails.
 */
const OWN_CHECKS = Object.entries<string>(JSON.parse(Deno.readTextFileSync(inRepository("deno.json"))).tasks)
  .filter(([, command]) => /\btests\b|deno check/.test(command)).map(([name]) => name);

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

const PROGRAMS = {
  hotlens: `exec ${HOTLENS.map(quoted).join(" ")} "$@"`,
  deno: `[ "$1" = task ] || exec ${quoted(Deno.execPath())} "$@"
    shift
    case $1 in ${OWN_CHECKS.join("|")}) exit 0 ;; esac
    exec ${quoted(Deno.execPath())} task --config ${quoted(inRepository("deno.json"))} "$@"`,
  npx: `[ "$1" = -y ] && [ "\${2%@*}" = deno ] || { echo "expected npx -y deno@VERSION" >&2; exit 1; }
    shift 2
    exec deno "$@"`,
};

/** A scratch folder that stands in for a checkout. Nothing run in it installs anything for the user. */
export function readersFolder(...programFolders: string[]) {
  const folder = scratch();
  for (const path of ["examples", "deno.json", "deno.lock"]) {
    cpSync(inRepository(path), folder.file(path), { recursive: true });
  }
  folder.file("mod.ts", `export * from ${JSON.stringify(import.meta.resolve("../../mod.ts"))};`);
  Deno.mkdirSync(folder.file("bin"));
  for (const [name, script] of Object.entries(PROGRAMS)) {
    Deno.writeTextFileSync(folder.file(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const env = {
    PATH: [folder.file("bin"), ...programFolders, Deno.env.get("PATH")].join(":"),
    // `deno task` keeps the value that the tests were started with, and some tasks work there.
    INIT_CWD: folder.path,
    TMPDIR: folder.path,
    JUPYTER_DATA_DIR: folder.file("jupyter"),
    DENO_INSTALL_ROOT: folder.file("installed"),
  };
  const options = { cwd: folder.path, env };
  return {
    ...folder,
    /** Every command of the block must succeed. */
    shell: (code: string) => mustRun(["bash", "-euo", "pipefail", "-c", code], options),
    /** Runs TypeScript with the API preloaded, as in the REPL. */
    script(code: string) {
      const script = folder.file("page.ts", `Object.assign(globalThis, await import("./mod.ts"));\n${code}`);
      return mustRun([Deno.execPath(), "run", "-A", script], options);
    },
  };
}

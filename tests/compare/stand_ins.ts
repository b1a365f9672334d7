import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { installShims, shellWord } from "../../lib/compare/bolt/shims.ts";
import { HOTLENS, run, scratch } from "../support/process.ts";

/** Notes the arguments beside the program, one a line, and sets `$o` and `$w` from each spelling of those flags. */
const PRELUDE = `#!/bin/sh
printf '%s\\n' "$@" >"$0.args"
for arg; do
  case $last in -o|--o) o=$arg;; -w|--w) w=$arg;; esac
  case $arg in -o=*|--o=*) o=\${arg#*=};; -w=*|--w=*) w=\${arg#*=};; esac
  last=$arg
done
`;

/**
 * Shims, two builds whose `llvm-bolt.real` runs the given shell script, and a working folder with a configuration. Every
 * path has a space and an accent in it.
 */
export async function standIns(base: string, cmp = base, options = "") {
  const folder = scratch();
  const root = folder.file("a café's");
  const path = (name: string) => `${root}/${name}`;
  const write = (name: string, content: string, mode = 0o644) => {
    Deno.mkdirSync(dirname(path(name)), { recursive: true });
    Deno.writeTextFileSync(path(name), content, { mode });
    return path(name);
  };
  const program = (name: string, script: string) =>
    write(name, `${PRELUDE}root=${shellWord(root)}\n${script}\n`, 0o755);
  const builds = `base_bolt = ${program("base/llvm-bolt.real", base)}\ncmp_bolt = ${
    program("cmp/llvm-bolt.real", cmp)
  }`;
  write("work/llvm-bolt-wrapper.ini", `[config]\n${builds}\n${options}\n`);
  Deno.mkdirSync(path("tmp"));
  await installShims(path("shims"), [...HOTLENS, "bolt-wrapper", "run"]);
  const place = { cwd: path("work"), env: { TMPDIR: path("tmp"), NO_COLOR: "1" } };
  const read = (name: string) => Deno.readTextFileSync(path(name));
  return {
    path,
    place,
    write,
    program,
    read,
    exists: (name: string) => existsSync(path(name)),
    list: (name: string) => Array.from(Deno.readDirSync(path(name)), (entry) => entry.name).sort(),
    call: (shim: string, ...args: string[]) => run([path(`shims/${shim}`), ...args], place),
    /** What a program was last given, with TMP for its temporary folder. */
    args: (name = "base/llvm-bolt.real") =>
      read(`${name}.args`).replaceAll(root, "").replace(/\/tmp\/hotlens-.*\//g, "TMP/").trimEnd().split("\n"),
    [Symbol.dispose]: folder[Symbol.dispose],
  };
}

/** Shell code that waits, for at most about ten seconds, until a file exists. */
export function awaiting(file: string) {
  return `i=0; until [ -e "${file}" ]; do [ $((i += 1)) -lt 1000 ] || exit 9; sleep 0.01; done`;
}

export async function until(condition: () => boolean) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 2000) throw new Error(`still not true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** A process that has ended stays listed until its parent collects it. */
export function isAlive(pid: string) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", pid] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

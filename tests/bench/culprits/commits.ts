/** Builds and records the benchmark's commits, and keeps both for the next time. */
import { createHash } from "node:crypto";
import { cpSync, existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { mustRun } from "../../support/process.ts";
import type { Edit } from "./edits.ts";
import { type ProgramName, PROGRAMS } from "./programs.ts";

export const STACK_FLAGS = { dwarf: ["--call-graph", "dwarf"], fp: ["-g"], none: [] };
export type StackMode = keyof typeof STACK_FLAGS;

const ROOT = `${Deno.env.get("HOTLENS_CORPUS") ?? tmpdir()}/hotlens-culprits`;
const REPEATS = 5;
const APT = "apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=$PWD/parts " +
  "-o Dir::State::lists=$PWD/lists -o Dir::Cache=$PWD/cache";
const LIST_SOURCES = "mkdir -p parts lists/partial cache && " +
  "sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >parts/debian.sources && $APT update";

const hashOf = (text: string) => createHash("sha1").update(text).digest("hex").slice(0, 12);

/** A program with some edits. All are built in one folder, as by a user who edits and builds again in place. */
export class Commit {
  readonly program: ProgramName;
  /** The files that differ from the package's. */
  readonly texts = new Map<string, string>();
  /** The lines that the last edit wrote or, if it only took some away, those on either side. */
  readonly lastLines: number[] = [];
  readonly #home: string;

  private constructor(program: ProgramName, edits: readonly Edit[]) {
    this.program = program;
    this.#home = `${ROOT}/${program}`;
    for (const [file, find, put] of edits) {
      const old = this.texts.get(file) ?? PROGRAMS[program].inputs[file] ??
        Deno.readTextFileSync(`${this.#home}/original/${file}`);
      const text = old.replace(find, put);
      if (text === old) throw new Error(`${program}: ${file} has no ${find}`);
      this.texts.set(file, text);
      this.lastLines = writtenLines(old.split("\n"), text.split("\n"));
    }
  }

  static async of(program: ProgramName, edits: readonly Edit[]): Promise<Commit> {
    const cwd = `${ROOT}/${program}`;
    if (!existsSync(`${cwd}/original`)) {
      Deno.mkdirSync(`${cwd}/objects`, { recursive: true });
      await mustRun(["sh", "-c", `APT="${APT}"; ${LIST_SOURCES} && ${PROGRAMS[program].fetch}`], { cwd });
    }
    return new Commit(program, edits);
  }

  get folder(): string {
    return `${this.#home}/${hashOf(JSON.stringify([...this.texts]))}`;
  }

  get binary(): string {
    return `${this.folder}/${this.program}`;
  }

  /** Puts its sources where every commit's debug information says that they are. */
  checkOut(): string {
    const tree = `${this.#home}/src`;
    cpSync(`${this.#home}/original`, tree, { recursive: true });
    for (const [file, text] of [...Object.entries(PROGRAMS[this.program].inputs), ...this.texts]) {
      Deno.writeTextFileSync(`${tree}/${file}`, text);
    }
    return tree;
  }

  async build(): Promise<void> {
    if (existsSync(this.binary)) return;
    const { units, compile, link } = PROGRAMS[this.program];
    const cwd = this.checkOut();
    const headers = [...this.texts].filter(([file]) => file.endsWith(".h"));
    const objects = [];
    for (const unit of units(Array.from(Deno.readDirSync(cwd), ({ name }) => name).sort())) {
      const object = `../objects/${unit}.${hashOf(JSON.stringify([this.texts.get(unit), headers]))}.o`;
      if (!existsSync(`${cwd}/${object}`)) await mustRun([...compile, "-c", unit, "-o", object], { cwd });
      objects.push(object);
    }
    Deno.mkdirSync(this.folder, { recursive: true });
    await mustRun(link(objects, this.binary), { cwd });
  }

  /** Records it in turn with `base`, and gives the recordings of both. */
  async record(base: Commit, mode: StackMode): Promise<{ before: string[]; after: string[] }> {
    const files = (side: string) =>
      Array.from({ length: REPEATS }, (_, i) => `${this.folder}/${mode}.${side}.${i}.data`);
    const [before, after] = [files("before"), files("after")];
    const done = `${this.folder}/${mode}.done`;
    if (existsSync(done)) return { before, after };
    await base.build();
    await this.build();
    const perf = [
      "perf",
      "record",
      "-q",
      "-N",
      "--buildid-mmap",
      "--no-bpf-event",
      "-e",
      "cpu-clock",
      ...STACK_FLAGS[mode],
    ];
    for (let i = 0; i < REPEATS; i++) {
      for (const [{ binary }, file] of [[base, before[i]], [this, after[i]]] as const) {
        const command = [...perf, "-o", file, binary, ...PROGRAMS[this.program].args];
        await mustRun(["sh", "-c", 'exec "$@" >/dev/null', "sh", ...command], { cwd: `${this.#home}/src` });
      }
    }
    Deno.writeTextFileSync(done, "");
    return { before, after };
  }
}

function writtenLines(before: readonly string[], after: readonly string[]): number[] {
  let start = 0;
  while (before[start] === after[start]) start++;
  let end = after.length;
  while (
    end > start && end - after.length + before.length > start &&
    after[end - 1] === before[end - 1 - after.length + before.length]
  ) end--;
  return end > start ? Array.from({ length: end - start }, (_, i) => start + i + 1) : [start, start + 1];
}

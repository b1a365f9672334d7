import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { systemError } from "../../io/error.ts";
import { openInput } from "../../io/input.ts";
import { writeOutput } from "../../io/output.ts";
import { compareNames } from "../../io/text.ts";

/** An argument that names a file to be written. The command gets a temporary path in its place. */
export interface OutputArgument {
  /** Where the caller wants the file. */
  output: string;
  /** What stands before the path within the same argument, such as `-o=`. */
  prefix?: string;
  /** The file, and others beside it, are handed back but not compared. */
  uncompared?: boolean;
}

/** A program and its arguments. They reach the program as they are, and no shell sees them. */
export type CommandLine = readonly [program: string, ...args: (string | OutputArgument)[]];

/** A file that a command wrote. */
export interface WrittenFile {
  temporary: string;
  /** Where it belongs, as the caller would spell it. */
  destination: string;
  compared: boolean;
}

/** A temporary folder that stands in for one of the caller's. */
interface StandIn {
  folder: string;
  /** The caller's folder up to its last slash; empty for the working folder. */
  prefix: string;
  compared: boolean;
}

/** The temporary folder of one command: its log, and a folder for each one that it was told to write in. */
export class Workspace {
  /** The command with its outputs redirected. */
  readonly command: readonly string[];
  readonly logFile: string;
  readonly #root: string;
  readonly #standIns: StandIn[] = [];

  constructor(root: string, command: CommandLine) {
    this.#root = root;
    this.logFile = `${root}.log`;
    this.command = command.map((arg) => typeof arg === "string" ? arg : (arg.prefix ?? "") + this.#redirect(arg));
  }

  /** Pairs of a temporary path's start and what the caller wrote in its place, the longer first. */
  get pathReplacements(): [temporary: string, original: string][] {
    return this.#standIns.flatMap(({ folder, prefix }) => [[`${folder}/`, prefix], [folder, dirname(`${prefix}x`)]]);
  }

  /** Every file in the stand-in folders, at any depth. */
  writtenFiles(): WrittenFile[] {
    return this.#standIns.flatMap(({ folder, prefix, compared }) =>
      filesUnder(folder).map((temporary) => ({
        temporary,
        destination: prefix + relative(folder, temporary),
        compared,
      }))
    );
  }

  #redirect({ output, uncompared }: OutputArgument): string {
    if (!isRedirectable(output)) return output;
    const prefix = output.slice(0, output.lastIndexOf("/") + 1);
    const compared = !uncompared;
    let standIn = this.#standIns.find((other) => other.prefix === prefix && other.compared === compared);
    if (!standIn) {
      // Equal widths keep one folder's path from being the start of another's.
      const folder = join(this.#root, String(this.#standIns.length + 1).padStart(2, "0"));
      Deno.mkdirSync(folder, { recursive: true });
      this.#standIns.push(standIn = { folder, prefix, compared });
    }
    return `${standIn.folder}/${output.slice(prefix.length)}`;
  }
}

/** A path that cannot be written stays as it is, so that the command fails on it as it would have. */
function isRedirectable(output: string): boolean {
  if (output === "" || output === "-" || output.endsWith("/") || resolve(output) === "/dev/null") return false;
  return isFolder(dirname(output)) && !isFolder(output);
}

function isFolder(path: string): boolean {
  return existsSync(path) && Deno.statSync(path).isDirectory;
}

function filesUnder(folder: string): string[] {
  return [...Deno.readDirSync(folder)].sort((a, b) => compareNames(a.name, b.name)).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory ? filesUnder(path) : [path];
  });
}

/** Copies a file to where the caller asked for it, with its permissions: BOLT's output is a program. */
export async function handBack({ temporary, destination }: WrittenFile): Promise<void> {
  try {
    await Deno.mkdir(dirname(destination), { recursive: true });
    await using input = await openInput(temporary, { raw: true });
    await writeOutput(destination, input.chunks(), { copyOf: await Deno.stat(temporary) });
  } catch (error) {
    throw systemError(error, "write", destination);
  }
}

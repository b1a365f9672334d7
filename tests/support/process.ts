import { fileURLToPath } from "node:url";

/** A path in the repository. */
export const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const fixture = (path: string) => inRepository(`tests/fixtures/${path}`);
export const demo = (name: string) => inRepository(`examples/demo/${name}`);
/** The command line that starts hotlens. */
export const HOTLENS = [Deno.execPath(), "run", "-A", inRepository("lib/cli/main.ts")];

/** The options of a test that needs what only Linux has, such as /dev/full. */
export const ON_LINUX = { ignore: Deno.build.os !== "linux" };

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
}

/** Runs a program to its end. `bytes` is its standard output undecoded. */
export async function run([program, ...args]: string[], { cwd, env, stdin }: RunOptions = {}) {
  const child = new Deno.Command(program, {
    args,
    cwd,
    env: { NO_COLOR: "1", ...env },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const fed = stdin !== undefined && new Blob([stdin as BlobPart]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, stdout, stderr }] = await Promise.all([child.output(), fed]);
  const decoder = new TextDecoder();
  return { code, bytes: stdout, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Like `run`, but a non-zero exit status fails the test. */
export async function mustRun(command: string[], options?: RunOptions) {
  const result = await run(command, options);
  if (result.code !== 0) throw new Error(`${command.join(" ")} exited ${result.code}:\n${result.stderr.slice(-2000)}`);
  return result;
}

export const hotlens = (args: string[], options?: RunOptions) => run([...HOTLENS, ...args], options);

/** A scratch folder, removed at the end of its `using` scope. */
export function scratch() {
  const path = Deno.makeTempDirSync({ prefix: "hotlens-test-" });
  return {
    path,
    /** A path inside the folder. The file is written if content is given. */
    file(name: string, content?: string | Uint8Array) {
      const file = `${path}/${name}`;
      if (typeof content === "string") Deno.writeTextFileSync(file, content);
      else if (content) Deno.writeFileSync(file, content);
      return file;
    },
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}

/** The command under the kernel's limits on its memory, typed arrays included, and on its processor time. */
export function capped(command: string[], { megabytes, seconds }: { megabytes: number; seconds?: number }) {
  return [
    "sh",
    "-c",
    `ulimit -d ${megabytes * 1024}; ulimit -t ${seconds ?? "unlimited"}; exec "$@"`,
    "sh",
    ...command,
  ];
}

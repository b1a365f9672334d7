/**
 * A kernel or a REPL starts in any folder. With these flags Deno ignores a `deno.json` or `package.json` that it
 * finds there, and adds the user's imports to no lock file.
 */
export const PACKAGE_FLAGS: readonly string[] = ["--no-config", "--no-lock", "--node-modules-dir=none"];

const imports = { "@hotlens/hotlens": import.meta.resolve("../mod.ts") };

/** Deno's flags for a process that runs what the user types. */
export const SESSION_FLAGS: readonly string[] = [
  "--allow-all",
  ...PACKAGE_FLAGS,
  `--import-map=data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`,
];

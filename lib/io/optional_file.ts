import { noteInput } from "./input_files.ts";
import { MAX_FILE_BYTES } from "./limits.ts";

/**
 * The bytes of a file that is only hoped for, such as one that debug information names. Anything but a regular file
 * within the size limit counts as absent, since the name may be that of a pipe or a device. So does a file that Deno has
 * no permission to read: the user is not asked.
 */
export function readOptionalFile(path: string, maxBytes: number = MAX_FILE_BYTES): Uint8Array | undefined {
  return ifPermitted(path, () => {
    const info = Deno.statSync(path);
    noteInput(path, info);
    return info.isFile && info.size <= maxBytes ? Deno.readFileSync(path) : undefined;
  });
}

/** Runs a read of `path` whose failure, for whatever cause, only means that there is nothing to be had. */
export function ifPermitted<T>(path: string, read: () => T): T | undefined {
  try {
    return Deno.permissions.querySync({ name: "read", path }).state === "granted" ? read() : undefined;
  } catch {
    return undefined;
  }
}

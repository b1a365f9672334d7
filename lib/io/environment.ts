/** Nothing if Deno has no permission to read the variable: the user is not asked. */
export function environment(variable: string): string | undefined {
  return Deno.permissions.querySync({ name: "env", variable }).state === "granted" ? Deno.env.get(variable) : undefined;
}

/** What a notebook or the REPL says when a variable has taken a name of the API. */
export function recoveryAdvice(name: string): string {
  return `Your variable "${name}" hides the one of hotlens. Write hotlens.${name}, ` +
    `or get the name back with: const { ${name} } = hotlens`;
}

/** The advice, if the error is V8's for the use of such a variable in place of the function or class. */
export function adviceForError(message: string, api: object): string | undefined {
  const name = /^(\w+) is not (a function|a constructor|defined)$/.exec(message)?.[1];
  return name && Object.hasOwn(api, name) ? recoveryAdvice(name) : undefined;
}

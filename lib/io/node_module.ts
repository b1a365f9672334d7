/**
 * One of Node's modules, loaded when it is first asked for. Importing any of them, even `node:process`, adds 5 to 25 ms
 * to the start of every command that could come to need it.
 */
export const nodeModule: typeof globalThis.process.getBuiltinModule = (name: string) =>
  globalThis.process.getBuiltinModule(name) as never;

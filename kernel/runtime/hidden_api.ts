import { recoveryAdvice } from "../../lib/view/help/recovery.ts";

/** Notices when a cell's variable takes the name of something in the API, as `const diff = diff(a, b)` does. */
export class HiddenApi {
  readonly #api: Record<string, unknown>;
  #hidden: string[] = [];

  constructor(api: Record<string, unknown>) {
    this.#api = api;
  }

  /** A line for each name that has been hidden since the last call. */
  newNotes(): string[] {
    const known = this.#hidden;
    this.#hidden = Object.keys(this.#api)
      .filter((name) => Object.getOwnPropertyDescriptor(globalThis, name)?.value !== this.#api[name]);
    return this.#hidden.filter((name) => !known.includes(name)).map(recoveryAdvice);
  }
}

import { HotlensError } from "../io/error.ts";

/** One fault tends to repeat in every unit, so only the first few are told. */
const MAX_WARNINGS = 5;

/** Turns faults in debug information into warnings. A diff can do without source positions, so none may end it. */
export class Damage {
  readonly #messages = new Set<string>();

  get warnings(): string[] {
    const messages = [...this.#messages];
    const untold = messages.length - MAX_WARNINGS;
    return untold > 1 ? [...messages.slice(0, MAX_WARNINGS), `${untold} more faults in debug information`] : messages;
  }

  warn(message: string): void {
    this.#messages.add(message);
  }

  /** The result of `read`, or nothing if what it reads is damaged. */
  survive<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof HotlensError)) throw error;
      this.warn(`${error.message}; some source positions are unknown`);
      return undefined;
    }
  }
}

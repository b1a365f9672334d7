/** Makes whole numbers of the averages of repeats, in a way that keeps their sum. */
export class Rounder {
  #remainder = 0;

  round(exact: number): number {
    const nearest = Math.round(exact + this.#remainder);
    const rounded = exact < 0 ? nearest : Math.max(0, nearest);
    this.#remainder += exact - rounded;
    return rounded;
  }
}

/** Finding a function of an LLVM profile by a name that a person would type. */
import { HotlensError, quoted } from "../../io/error.ts";
import { nearestWords } from "../../io/nearest.ts";
import { demangle } from "../../symbols/demangle.ts";

/** IR-level profiles write `file;`, and front-end ones `file:`. An Objective-C name has colons after its bracket. */
const FILE_PREFIX = /^(.*;|[^[]*:)/s;

export function checkQuery(name: string): void {
  if (typeof name !== "string") throw new HotlensError("expected the name of a function, as a string");
}

/** A profile's name with and without the file of a local function, mangled and not, with parameters and without. */
export function spellingsOf(name: string): string[] {
  const symbols = new Set([name, name.replace(FILE_PREFIX, "")]);
  return [...symbols].flatMap((symbol) => [symbol, demangle(symbol), demangle(symbol, { parameters: false })]);
}

/** The end of a message about a name that fits none of `names`: the nearest, in the spelling that is nearest. */
export function nearestHint(query: string, names: readonly string[]): string {
  const nameOf = new Map(names.flatMap((name) => spellingsOf(name).map((spelling) => [spelling, name])));
  const nearest = nearestWords(query, nameOf.keys(), Infinity);
  const best = Map.groupBy(nearest, (spelling) => nameOf.get(spelling)).values().map(([spelling]) => quoted(spelling));
  return nearest.length > 0 ? `; try ${best.take(5).toArray().join(", ")}` : "";
}

/** Names by which a module whose file was found can be compared with one that has only the recording's own names. */
import { hasCode, type ModuleFunction } from "../module/module.ts";
import { demangle } from "../symbols/demangle.ts";
import { fragmentParent, withoutCloneSuffix } from "../symbols/suffix.ts";

/**
 * Gives one symbol to the functions of both sides that are the same. perf prints no parameters, so one of its names may
 * stand for several functions, which then all get it. What has no symbol is left out.
 */
export function commonNames(functions: readonly ModuleFunction[]): Map<ModuleFunction, string> {
  const spelled = functions.filter(hasCode).flatMap((fn) =>
    fn.aliases.map(wholeFunction).flatMap((alias) => [demangle(alias), demangle(alias, { parameters: false })])
      .map((name) => ({ fn, key: spelling(name) }))
  );
  const bySpelling = Map.groupBy(spelled, ({ key }) => key);
  const names = new Map<ModuleFunction, string>();
  for (const named of functions) {
    if (hasCode(named) || named.symbol === null) continue;
    const key = spelling(demangle(wholeFunction(named.symbol)));
    const same = [...new Set(bySpelling.get(key)?.map(({ fn }) => fn))];
    const given = same.map((fn) => names.get(fn)).find((name) => name !== undefined);
    const name = given ?? (same.length === 1 ? same[0].symbol : named.symbol);
    for (const fn of [named, ...same]) names.set(fn, name);
  }
  for (const fn of functions) if (hasCode(fn) && !fn.isUnnamed) names.getOrInsert(fn, fn.symbol);
  return names;
}

function wholeFunction(symbol: string): string {
  return withoutCloneSuffix(fragmentParent(symbol) ?? symbol);
}

/** Without what demanglers and tools print differently: spaces, clones, versions and Rust's hashes. */
function spelling(name: string): string {
  return name.replace(/@plt$/, "@PLT").replace(/\[clone \.[\w.]+\]|@@?(?!PLT$)[\w.]+$|::h[0-9a-f]{16}$|\s/g, "");
}

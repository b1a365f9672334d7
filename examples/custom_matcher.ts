/** A matcher of your own: it knows that a namespace was renamed, so it pairs functions even if their code changed. */
import { byName, diff, loadRun, type Matcher } from "../mod.ts";

function byNamespace(oldName: string, newName: string): Matcher {
  return {
    name: "namespace",
    // `before` and `after` are the functions that the earlier matchers left.
    *match(before, after) {
      const candidates = Map.groupBy(after, (fn) => fn.name);
      for (const fn of before) {
        const partners = candidates.get(fn.name.replaceAll(`${oldName}::`, `${newName}::`));
        // No match is better than a wrong one: it leaves a removed row and an added one, which hide nothing.
        if (partners?.length === 1) yield { before: [fn], after: partners, confidence: 0.9 };
      }
    },
  };
}

const demo = (name: string) => new URL(`demo/${name}`, import.meta.url);
const before = await loadRun(demo("v1"), demo("v1.fdata"));
const after = await loadRun(demo("v2"), demo("v2.fdata"));

for (const matchers of [[byName()], [byName(), byNamespace("util", "integrity")]]) {
  console.log(`Matching by ${matchers.map((matcher) => matcher.name).join(", then by ")}:`);
  const rows = diff(before, after, { matchers }).functions().filter((row) => row.name.includes("checksum"));
  for (const row of rows.sortBy("delta")) {
    console.log(`  ${row.name}: ${row.status}, delta ${row.delta}, matched by ${row.matchedBy ?? "nothing"}`);
  }
}

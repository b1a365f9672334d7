/** How much the matchers find, and how much of it is right. */
import { diff, loadRun } from "../../mod.ts";
import { corpus } from "../support/peers.ts";
import { scoreHiddenNames } from "./hidden_names.ts";
import { releases } from "./releases.ts";

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

export async function bench() {
  for (
    const [name, folder] of [["lua", await corpus("lua")], ["llvm", await corpus("llvm")], [
      "SQLite 3.39 to 3.49",
      await releases("sqlite"),
    ]]
  ) {
    const before = await loadRun(`${folder}/a`, `${folder}/a.fdata`);
    const after = await loadRun(`${folder}/b`, `${folder}/b.fdata`);
    const unmatched = diff(before, after).functions().filter(({ status }) => status === "added").sum("afterShare");
    const { right, wrong, unjudged, ...score } = scoreHiddenNames(before, after);
    console.log(`${name}: ${percent(unmatched)} of the new build's cost is in unmatched functions`);
    console.log(
      `  names hidden: ${right} right and ${wrong} wrong (${percent(right / (right + wrong))}),`,
      `covering ${percent(score.coverage)} of the cost that has a partner`,
    );
    console.log(
      `  ${unjudged} more join two functions that have no namesake;`,
      `${score.unjudgedNamesakes} of those differ only in scope, template arguments or parameters`,
    );
    console.log(
      `  a tenth of the partners withheld: ${percent(score.orphansMatched)} of their counterparts are matched`,
      `(${percent(score.searchedOrphansMatched)} of those that are searched for)`,
    );
  }
}

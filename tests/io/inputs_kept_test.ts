/** No output takes the place of an input, by whatever path either is named. */
import assert from "node:assert/strict";
import { writeOutput } from "../../lib/io/output.ts";
import { loadBinary, loadProfile, mergeProfiles, saveProfile, toDot } from "../../mod.ts";
import { demo, fixture, HOTLENS, hotlens, ON_LINUX, run, scratch } from "../support/process.ts";

const PROFILE = "work:100:10\n 1: 100\n";
const MERGE = ["profdata", "merge", "--sample", "--text"];
const REFUSAL = /cannot write: it is (an|the) input/;

async function assertKept(folder: string, input: string, args: string[]) {
  const before = Deno.readFileSync(`${folder}/${input}`);
  const { code, stderr } = await hotlens(args, { cwd: folder });
  assert.match(stderr, REFUSAL, args.join(" "));
  assert.equal(code, 1);
  assert.deepEqual(Deno.readFileSync(`${folder}/${input}`), before);
}

Deno.test("an input is known by a link, a hard link and a detour", async () => {
  using folder = scratch();
  const path = folder.file("app.prof", PROFILE);
  Deno.symlinkSync("app.prof", folder.file("soft"));
  Deno.linkSync(path, folder.file("hard"));
  Deno.symlinkSync(".", folder.file("here"));
  await Promise.all(
    ["soft", "hard", "here/./app.prof", path].map((output) =>
      assertKept(folder.path, "app.prof", ["profdata", "show", "--sample", "app.prof", "-o", output])
    ),
  );
});

Deno.test("a merge may replace a profile that it adds up, but none of its other inputs", async () => {
  using folder = scratch();
  Deno.mkdirSync(folder.file("runs"));
  const total = folder.file("runs/total.prof", PROFILE);
  folder.file("runs/new.prof", PROFILE);
  folder.file("list", "runs\n");
  folder.file("symbols", "work\n");
  folder.file("renames", "work play\n");
  await Promise.all([
    assertKept(folder.path, "list", [...MERGE, "-f", "list", "-o", "list"]),
    assertKept(folder.path, "symbols", [...MERGE, "runs", "--prof-sym-list=symbols", "-o", "symbols"]),
    assertKept(folder.path, "renames", [...MERGE, "runs", "-r", "renames", "-o", "renames"]),
  ]);
  await hotlens([...MERGE, "-f", "list", "-o", total], { cwd: folder.path });
  assert.equal(Deno.readTextFileSync(total), "work:200:20\n 1: 200\n");
});

Deno.test("a transfer does not replace the measured profile, nor one output with the other", async () => {
  using folder = scratch();
  folder.file("v1.fdata", Deno.readFileSync(demo("v1.fdata")));
  const transfer = ["transfer", demo("v1"), demo("v2"), "--profile", "v1.fdata"];
  const [{ stderr }] = await Promise.all([
    hotlens([...transfer, "-o", "out", "--report", "./out"], { cwd: folder.path }),
    assertKept(folder.path, "v1.fdata", [...transfer, "-o", "./v1.fdata"]),
  ]);
  assert.match(stderr, /name the same file/);
});

Deno.test("a file that the shell opened as standard input is an input", ON_LINUX, async () => {
  using folder = scratch();
  const path = folder.file("app.prof", PROFILE);
  const { stderr } = await run(["sh", "-c", '"$@" - -o "$0" <"$0"', path, ...HOTLENS, "profdata", "show", "--sample"]);
  assert.match(stderr, REFUSAL);
  assert.equal(Deno.readTextFileSync(path), PROFILE);
});

Deno.test("a debug file that was found by its link is an input, even if the output's content first reads it", async () => {
  using folder = scratch();
  for (const name of ["linked", "gcc5.debug"]) folder.file(name, Deno.readFileSync(fixture(`dwarf/built/${name}`)));
  const binary = await loadBinary(folder.file("linked"));
  function* report() {
    yield toDot(binary.function("digest"));
  }
  await assert.rejects(writeOutput(folder.file("gcc5.debug"), report()), REFUSAL);
});

Deno.test("a script may load, change and save a profile in one place, but not over a binary that it loaded", async () => {
  using folder = scratch();
  const path = folder.file("app.prof", PROFILE);
  for (let round = 0; round < 2; round++) {
    const profile = await loadProfile(path);
    await saveProfile(await mergeProfiles([profile, profile]), path, { format: "text" });
  }
  assert.equal(Deno.readTextFileSync(path), "work:400:40\n 1: 400\n");

  const binary = folder.file("v1", Deno.readFileSync(demo("v1")));
  await loadBinary(binary);
  await assert.rejects(saveProfile(await loadProfile(path), binary), REFUSAL);
});

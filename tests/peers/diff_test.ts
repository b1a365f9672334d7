/** Counts and graphs against llvm-bolt's, merging against merge-fdata, and the laws of a diff on real programs. */
import assert from "node:assert/strict";
import { costsOf } from "../../lib/api/run.ts";
import { Operand } from "../../lib/arch/instructions.ts";
import { diff, type FunctionRun, loadRun, mergeProfiles, type Run, saveProfile } from "../../mod.ts";
import { boltFunctions } from "../support/bolt_cfg.ts";
import { assertAddsUp, assertAllZero, assertSwapFlipsSigns } from "../support/diff_laws.ts";
import { corpus, llvm } from "../support/peers.ts";
import { hotlens, mustRun, scratch } from "../support/process.ts";

type BoltFunction = Awaited<ReturnType<typeof boltFunctions>>[number];

const runOf = (binary: string) => loadRun(binary, `${binary}.fdata`);

/** The offsets at which only one of us starts a block, in the fragment that BOLT takes for a function. */
function boundaryDifferences(run: Run, { address, blocks }: BoltFunction) {
  const { graph } = costsOf(run).of(run.function(address).function!);
  const { size } = run.binary.symbols.fragmentAt(address)!;
  const ours = new Set<number>();
  const theirs = new Set<number>();
  for (let block = 0; block < graph.blockCount; block++) {
    const offset = graph.address(block) - address;
    if (offset >= 0 && offset < size && !graph.isJoinedJump(block)) ours.add(offset);
  }
  for (const { offset } of blocks) if (offset !== undefined) theirs.add(offset);
  return [...ours.symmetricDifference(theirs)].map((offset) => offset.toString(16));
}

for (const [entry, side] of [["lua", "a"], ["lua", "b"], ["sqlite", "a"], ["sqlite", "b"]]) {
  Deno.test(`${entry}/${side}: costs are within 1% of BOLT's, and blocks are the same`, async () => {
    const binary = `${await corpus(entry)}/${side}`;
    const run = await runOf(binary);
    const theirs = await boltFunctions(binary, `${binary}.fdata`);
    const scores = new Map<FunctionRun, number>(run.functions().map((row) => [run.function(row), 0]));
    for (const { address, score } of theirs) {
      scores.set(run.function(address), (scores.get(run.function(address)) ?? 0) + score);
    }
    const total = scores.values().reduce((sum, score) => sum + score);
    const apart = scores.entries().reduce((sum, [fn, score]) => sum + Math.abs(fn.cost - score), 0);
    assert(Math.abs(run.total - total) < total / 100 && apart < total / 100);
    if (entry === "lua") {
      const interpreter = run.function("luaV_execute");
      assert(Math.abs(interpreter.cost / scores.get(interpreter)! - 1) < 0.01 && interpreter.cost > total / 4);
    }
    const differences = theirs.map((fn) => [fn.name, ...boundaryDifferences(run, fn)]).filter(({ length }) =>
      length > 1
    );
    assert.deepEqual(differences, []);
  });
}

for (const entry of ["lua", "sqlite", "lua-aarch64"]) {
  Deno.test(`${entry}: rows add up, swapping flips signs, and a run equals itself`, async () => {
    const folder = await corpus(entry);
    const before = await runOf(`${folder}/a`);
    const after = await runOf(`${folder}/b`);
    const result = diff(before, after);
    const isPaired = (row: { before: number; after: number }) => row.before * row.after > 0;
    assert(result.blocks().filter(isPaired).length > 1000 && result.edges().filter(isPaired).length > 500);
    assert.equal(after.coverage().at(0)!.share, 1);
    assertAddsUp(before, after);
    assertAllZero(after, await runOf(`${folder}/b`));
    assertSwapFlipsSigns(before, after);
  });

  Deno.test(`${entry}: BOLT's YAML gives the costs of its fdata, with or without block hashes`, async () => {
    using folder = scratch();
    const binary = `${await corpus(entry)}/a`;
    const yaml = folder.file("a.yaml");
    const expected = await runOf(binary);
    await mustRun([llvm("llvm-bolt"), binary, "--strict", "--data", `${binary}.fdata`, "-w", yaml, "-o", "/dev/null"]);
    const bare = folder.file("bare.yaml", Deno.readTextFileSync(yaml).replace(/^ {8}hash:.*\n/gm, ""));
    for (const profile of [yaml, bare]) {
      const run = await loadRun(binary, profile);
      assert.equal(run.coverage().at(0)!.share, 1);
      assert(diff(expected, run).functions().sum(({ delta }) => Math.abs(delta)) < expected.total / 10_000);
    }
  });
}

Deno.test("on AArch64, the low bits of addresses are exactly those that have relocations", async () => {
  const path = `${await corpus("lua-aarch64")}/b`;
  const { binary } = await runOf(path);
  const { stdout } = await mustRun([llvm("llvm-readelf"), "-r", path]);
  const relocations = stdout.matchAll(/^(\w+) +\w+ R_AARCH64_\w*(ABS|GOT)_LO12_NC/gm);
  const isLowBits = (word: number) => (word & 0x1f000000) !== 0x10000000 && (word & 0x3b000000) !== 0x18000000;
  const found = binary.all.filter((fn) => !fn.isPlt).flatMap(({ code }) =>
    Array.from({ length: code.length }, (_, i) => i)
      .filter((i) =>
        code.operand(i) === Operand.Address && isLowBits(binary.elf.view.getInt32(code.fileOffset(i), true))
      )
      .map((i) => code.address(i))
  );
  assert.deepEqual(new Set(found), new Set(relocations.map(([, address]) => parseInt(address, 16))));
});

Deno.test("merging gives merge-fdata's records, and llvm-bolt reads them", async () => {
  using folder = scratch();
  const sqlite = await corpus("sqlite");
  const out = folder.file("merged.fdata");
  const samples = (side: string) => {
    const text = Deno.readTextFileSync(`${sqlite}/${side}.fdata`);
    const records = Array.from(text.matchAll(/^(1 \S+ \w+) .* (\d+)$/gm), ([, place, count]) => `${place} ${count}\n`);
    return folder.file(`${side}.samples`, `no_lbr\n${records.join("")}`);
  };
  const sorted = (text: string) => text.trim().split("\n").sort();
  for (const [a, b] of [[samples("a"), samples("b")], [`${sqlite}/a.fdata`, `${sqlite}/b.fdata`]]) {
    await saveProfile(await mergeProfiles([a, { profile: b, weight: 2 }]), out);
    const { stdout } = await mustRun([llvm("merge-fdata"), a, b, b]);
    assert.deepEqual(sorted(Deno.readTextFileSync(out)), sorted(stdout));
    await mustRun([llvm("llvm-bolt"), `${sqlite}/a`, "--data", out, "-w", folder.file("y"), "-o", "/dev/null"]);
  }
});

Deno.test("each wrong input exits 1 with the file's name and no stack trace", async () => {
  using folder = scratch();
  const lua = await corpus("lua");
  const good = ["a", "b", "a.fdata", "b.fdata"].map((name) => `${lua}/${name}`);
  const profile = Deno.readTextFileSync(good[2]);
  const replacing = (position: number, file: string) => [file, good.with(position, file)] as const;
  const cases = [
    replacing(2, folder.file("empty.fdata", "")),
    replacing(2, folder.file("cut.fdata", profile.slice(0, profile.indexOf("\n", profile.length / 2) + 8))),
    replacing(1, folder.file("cut", Deno.readFileSync(good[1]).slice(0, 100_000))),
    replacing(3, `${await corpus("sqlite")}/a.fdata`),
    replacing(3, good[2]),
    [good[3], [good[0], good[1], good[3], good[2]]] as const,
  ];
  for (const [culprit, [before, after, beforeProfile, afterProfile]] of cases) {
    const flags = ["--before-profile", beforeProfile, "--after-profile", afterProfile];
    const { code, stdout, stderr } = await hotlens(["diff", before, after, ...flags]);
    assert.deepEqual([code, stdout, stderr.includes(culprit)], [1, "", true], stderr);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

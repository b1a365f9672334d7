import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { compareFiles } from "../../lib/compare/files/compare_files.ts";
import { encodeText } from "../../lib/io/text.ts";
import { loadProfile } from "../../lib/profile/load.ts";
import { saveProfile } from "../../lib/profile/save.ts";
import { fc } from "../support/fast_check.ts";
import { hotlens, scratch } from "../support/process.ts";

const compareTexts = (before: string, after: string) => compareFiles(encodeText(before), encodeText(after));

async function diffOf(before: string, after: string) {
  const { details } = await compareTexts(before, after);
  assert.ok(details.kind === "text");
  return details;
}

async function profileDifferences(before: string, after: string) {
  const { details, equal } = await compareTexts(before, after);
  assert.ok(details.kind === "profile");
  assert.equal(equal, details.differences.length === 0);
  return details.differences.map((row) => Object.values(row).join(" | ")).toArray();
}

Deno.test("the exit status is 0 for equal files, 1 for others or a missing one, and 2 for wrong usage", async () => {
  using folder = scratch();
  const file = folder.file("a file", "same\n");
  assert.equal((await hotlens(["compare", file, "-"], { stdin: "same\n" })).code, 0);
  assert.equal((await hotlens(["compare", file, folder.file("empty", "")])).code, 1);
  const { code, stderr } = await hotlens(["compare", file, folder.path]);
  assert.deepEqual([code, /it is a folder/.test(stderr)], [1, true]);
  assert.equal((await hotlens(["compare", file])).code, 2);
});

Deno.test("a differing byte is found at the edge of any block, as is a longer file", async () => {
  using folder = scratch();
  const bytes = new Uint8Array(2 ** 18 + 5);
  const file = folder.file("a", bytes);
  assert.equal((await compareFiles(file, folder.file("b", bytes))).details.kind, "identical");
  for (const offset of [0, 2 ** 14 - 1, 2 ** 14, 2 ** 17, bytes.length - 1]) {
    const { firstOffset, details } = await compareFiles(file, folder.file("b", bytes.with(offset, 1)));
    assert.deepEqual([firstOffset, details.kind === "bytes" && details.differingBytes], [offset, 1]);
  }
  const { firstOffset, details } = await compareFiles(file, folder.file("b", bytes.subarray(3)));
  assert.deepEqual([firstOffset, details.kind === "bytes" && details.differingBytes], [bytes.length - 3, 3]);
});

Deno.test("text gives the hunks of diff -u, numbered from the start of the file", async () => {
  const lines = Array.from({ length: 20000 }, (_, i) => `line ${i + 1}\n`);
  const { diff, truncated } = await diffOf(lines.join(""), lines.with(9999, "other\n").join(""));
  const context = (...numbers: number[]) => numbers.map((number) => ` line ${number}`);
  const hunk = [...context(9997, 9998, 9999), "-line 10000", "+other", ...context(10001, 10002, 10003)];
  assert.deepEqual([diff, truncated], [["@@ -9997,7 +9997,7 @@", ...hunk], false]);
  assert.deepEqual((await diffOf("a\n", "a")).diff, ["@@ -1 +1 @@", "-a", "+a", "\\ No newline at end of file"]);
  assert.deepEqual((await diffOf("", "a\n")).diff, ["@@ -0,0 +1 @@", "+a"]);
  const long = await diffOf(lines.join(""), lines.join("").toUpperCase());
  assert.ok(long.truncated && long.diff.length <= 60);
});

Deno.test("applying the diff of two short texts to the first gives the second", async () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "ab\n", "\n"), { maxLength: 20, size: "max" });
  await fc.assert(fc.asyncProperty(text, text, fc.nat(20), async (lines, added, at) => {
    const before = lines.join("");
    const after = lines.toSpliced(at, at % 3, ...added.slice(0, at % 4)).join("");
    fc.pre(before !== after);
    let patched = "";
    let next = 0;
    for (const line of (await diffOf(before, after)).diff) {
      const start = /^@@ -(\d+)/.exec(line)?.[1];
      while (start && next < Number(start) - 1) patched += lines[next++];
      if (line[0] === "-" || line[0] === " ") assert.equal(lines[next++], `${line.slice(1)}\n`);
      if (line[0] === "+" || line[0] === " ") patched += `${line.slice(1)}\n`;
    }
    assert.equal(patched + lines.slice(next).join(""), after);
  }));
});

Deno.test("texts that differ only in their packing are not equal, and the reason is given", async () => {
  const { equal, warnings } = await compareFiles(encodeText("text\n"), gzipSync("text\n"));
  assert.deepEqual([equal, /only in compression/.test(warnings[0])], [false, true]);
  assert.equal((await compareTexts("text\n", "text\r\n")).equal, false);
});

Deno.test("fdata is compared by its sums, whatever the order and splitting of its records", async () => {
  const before = "1 main 4 1 f 0 0 7\n1 f 2 1 f 9 1 3\n0 [unknown] 0 1 main 0 0 1\n";
  assert.deepEqual(
    await profileDifferences(
      before,
      "0 [unknown] 0 1 main 0 0 1\r\n1 f 2 1 f 9 1 3\r\n1 main 4 1 f 0 0 5\r\n1 main 4 1 f 0 0 2",
    ),
    [],
  );
  assert.deepEqual(await profileDifferences(before, "1 main 4 1 f 0 0 18446744073709551615\n1 f 2 1 f 9 0 3\n"), [
    "[unknown] | whole function | 1 record | ",
    "f | branch +0x2 -> +0x9, mispredicted | 1 | ",
    "main | branch +0x4 -> f+0x0 | 7 | 18446744073709551615",
  ]);
  assert.deepEqual(await profileDifferences("no_lbr\n1 f 2 3\n", "no_lbr\n1 f 2 4\n"), ["f | samples at +0x2 | 3 | 4"]);
});

Deno.test("YAML is compared by its callees' names, whatever their ids", async () => {
  const fn = (name: string, id: number, blocks: string) =>
    `  - { name: ${name}, fid: ${id}, hash: 0x1, exec: 5, nblocks: 2, blocks: [ ${blocks} ] }\n`;
  const caller = (id: number, callee: number, count: number) =>
    fn("main", id, `{ bid: 0, insns: 3, calls: [ { off: 0x4, fid: ${callee}, cnt: ${count} } ] }`);
  const yaml = (...functions: string[]) =>
    `---\nheader:\n  profile-version: 1\n  profile-flags: [ lbr ]\nfunctions:\n${functions.join("")}...\n`;
  const before = yaml(caller(1, 2, 5), fn("f", 2, ""));
  assert.deepEqual(await profileDifferences(before, yaml(fn("f", 1, ""), caller(2, 1, 5))), []);
  assert.deepEqual(await profileDifferences(before, yaml(fn("f", 1, ""), caller(2, 1, 6))), [
    "main | block 0, call at +0x4 to f | 5 | 6",
  ]);
  // The reader leaves pseudo probes out, so it cannot vouch that they are equal.
  const probes = (guid: number) => before.replace("...\n", `pseudo_probe_desc:\n  - gs: [ ${guid} ]\n...\n`);
  assert.equal((await compareTexts(probes(1), probes(2))).equal, false);
});

Deno.test("sample profiles are compared down to inlinees and call targets", async () => {
  const main = (count: number) => `main:90:1\n 1: 40 f:30 g:10\n 2.1: h:50\n  3: ${count}\n`;
  const f = "f:30:30\n 0: 30\n";
  assert.deepEqual(await profileDifferences(main(50) + f, f + main(50).replace("f:30 g:10", "g:10 f:30")), []);
  assert.deepEqual(await profileDifferences(main(50) + f, f + main(51).replace("g:10", "k:10")), [
    "main | line 1, calls of g | 10 | ",
    "main | line 2.1, inlined h, line 3 | 50 | 51",
    "main | line 1, calls of k |  | 10",
  ]);
});

Deno.test("instrumentation profiles are compared by hash, counter and value site", async () => {
  const main = (count: number) => `main\n16\n2\n1\n${count}\n1\n0\n1\n1\nf:${count}\n\n`;
  const f = "f\n32\n1\n9\n\n";
  assert.deepEqual(await profileDifferences(`:ir\n${main(9)}${f}`, `:ir\n${f}${main(9)}`), []);
  assert.deepEqual(await profileDifferences(`:ir\n${main(9)}${f}`, `:ir\n:entry_first\n${f}${main(8)}`), [
    " | entry first | false | true",
    "main | hash 0x10, counter 1 | 9 | 8",
    "main | hash 0x10, indirect call 0, f | 9 | 8",
  ]);
  assert.match(
    (await profileDifferences(`:ir\n${f}`, "f:30:30\n 0: 30\n"))[0],
    /kind \| .*instrumentation.* \| .*sample/,
  );
});

Deno.test("a profile equals its binary form, also where that keeps only the hash of a call target", async () => {
  using folder = scratch();
  for (const text of [":ir\nmain\n16\n1\n9\n1\n0\n1\n1\nelsewhere:9\n", "main:9:1\n 1: 9 elsewhere:9\n"]) {
    await saveProfile(await loadProfile(encodeText(text)), folder.file("binary"), {
      format: text.startsWith(":ir") ? "indexed" : "extbinary",
    });
    const { equal, details } = await compareFiles(encodeText(text), folder.file("binary"));
    assert.deepEqual([equal, details.kind], [true, "profile"]);
  }
});

Deno.test("a profile that cannot be read is compared as text, with a warning", async () => {
  const good = "1 main 4 1 f 0 0 7\n";
  const { details, warnings } = await compareTexts(good, `${good}1 main\n`);
  assert.equal(details.kind, "text");
  assert.match(warnings[0], /:2: /);
});

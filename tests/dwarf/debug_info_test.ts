import assert from "node:assert/strict";
import { posix } from "node:path";
import { type DebugInfoOptions, openDebugInfo } from "../../lib/dwarf/debug_info.ts";
import { ElfFile } from "../../lib/elf/elf_file.ts";
import { fixture, mustRun, scratch } from "../support/process.ts";

const built = (name: string) => fixture(`dwarf/built/${name}`);
const readElf = (path: string) => new ElfFile(Deno.readFileSync(path), path);

/** llvm-symbolizer's answers: for each instruction, its frames as "function at file:line:column". */
function peerFrames(name: string) {
  const answers = Deno.readTextFileSync(built(`${name}.frames`)).trimEnd().split(/\n(?=0x)/);
  return answers.map((answer) => {
    const [, address, text] = /^(0x\w+): (.*)$/s.exec(answer)!;
    const frames = text.endsWith("??:0:0") ? [] : text.split("\n (inlined by) ");
    return { address: BigInt(address), frames: frames.map((frame) => frame.replace(/\/.*/, posix.normalize)) };
  });
}

/** Asks for every instruction of the binary that `reference` names, and gives both sets of answers. */
function lookUp(elf: ElfFile, reference: string, options?: DebugInfoOptions) {
  const debugInfo = openDebugInfo(elf, options);
  const expected = peerFrames(reference);
  const ours = expected.map(({ address }) =>
    debugInfo.frames(Number(address - elf.base)).map(({ file, line, column, function: source }) =>
      `${source?.symbol ?? source?.name} at ${file}:${line}:${column}`
    )
  );
  return { ours, theirs: expected.map(({ frames }) => frames), warnings: debugInfo.warnings };
}

function assertFrames(path: string, reference: string, options?: DebugInfoOptions) {
  const { ours, theirs, warnings } = lookUp(readElf(path), reference, options);
  assert(theirs.some((frames) => frames.length > 1));
  assert.deepEqual(ours, theirs);
  assert.deepEqual(warnings, []);
}

const positions = (answers: string[][]) => answers.map((frames) => frames[0]?.split(" at ")[1]);

/** A scratch folder with copies of fixtures, each given as its new path and its name. */
function folderWith(files: Record<string, string>) {
  const folder = scratch();
  for (const [path, name] of Object.entries(files)) {
    Deno.mkdirSync(posix.dirname(folder.file(path)), { recursive: true });
    Deno.copyFileSync(built(name), folder.file(path));
  }
  return folder;
}

for (const name of ["gcc4", "gcc5", "clang4", "clang5", "gcc-lto", "clang-lto", "dwarf64", "kernel"]) {
  Deno.test(`every instruction of ${name} has the frames that llvm-symbolizer gives`, () => {
    assertFrames(built(name), name);
  });
}

Deno.test("compressed sections, dwz files and .dwo files give the frames of the plain build", () => {
  for (const name of ["gcc5-zlib", "gcc5-zlib-gnu", "gcc5-zstd", "dwz", "dwz5"]) assertFrames(built(name), "gcc5");
  for (const name of ["gcc4", "gcc5", "clang5"]) assertFrames(built(`split-${name}`), name);
});

Deno.test("a function that the linker discarded does not cover real code", () => {
  for (const name of ["gcc4", "clang5"]) assertFrames(built(`discarded-${name}`), name);
});

Deno.test("a function has the file and line of its definition, and a scope if it has no symbol", () => {
  for (const name of ["gcc5", "gcc-lto", "dwz"]) {
    const debugInfo = openDebugInfo(readElf(built(name)));
    const functions = peerFrames(name === "dwz" ? "gcc5" : name)
      .flatMap(({ address }) => debugInfo.frames(Number(address)).map((frame) => frame.function));
    assert.deepEqual(functions.find((source) => source?.name === "add"), {
      symbol: "_ZN4hash5State3addEj",
      name: "add",
      scope: "",
      file: "/src/include/mix.h",
      line: 11,
    });
    assert.deepEqual(functions.find((source) => source?.name === "finish"), {
      symbol: undefined,
      name: "finish",
      scope: "(anonymous namespace)::",
      file: "/src/digest.cpp",
      line: 4,
    });
  }
});

Deno.test("Clang's checksum of a source file is its MD5", async () => {
  const debugInfo = openDebugInfo(readElf(built("clang5")));
  for (const { address } of peerFrames("clang5")) debugInfo.frames(Number(address));
  const { createHash } = await import("node:crypto");
  const md5 = createHash("md5").update(Deno.readFileSync(fixture("dwarf/src/include/mix.h"))).digest("hex");
  assert.deepEqual(debugInfo.sourceFile("/src/include/mix.h"), {
    path: "/src/include/mix.h",
    md5,
    buildFolder: "/src",
  });
});

Deno.test("a debug link is followed beside the binary, into .debug, and from a symbolic link's target", () => {
  using beside = folderWith({ "bin/app": "linked", "bin/gcc5.debug": "gcc5.debug" });
  assertFrames(beside.file("bin/app"), "gcc5");
  Deno.symlinkSync("bin/app", beside.file("shortcut"));
  assertFrames(beside.file("shortcut"), "gcc5");
  using hidden = folderWith({ app: "linked", ".debug/gcc5.debug": "gcc5.debug" });
  assertFrames(hidden.file("app"), "gcc5");
});

Deno.test("a linked debug file with another checksum is refused with a warning", () => {
  using folder = folderWith({ app: "linked", "gcc5.debug": "gcc4" });
  const { ours, warnings } = lookUp(readElf(folder.file("app")), "gcc5");
  assert.deepEqual(ours.flat(), []);
  assert.match(warnings[0], /gcc5\.debug: ignored, because it is from another build: its CRC is 0x/);
  assert.match(warnings[1], /app: its debug file, gcc5\.debug, was not found/);
});

Deno.test("a debug file is found by build-id, and refused if its own differs", () => {
  const id = readElf(built("stripped")).buildId!;
  const path = `.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`;
  using right = folderWith({ [path]: "gcc5.debug" });
  assertFrames(built("stripped"), "gcc5", { debugFolders: [right.path] });
  using wrong = folderWith({ [path]: "gcc4" });
  const { ours, warnings } = lookUp(readElf(built("stripped")), "gcc5", { debugFolders: [wrong.path] });
  assert.deepEqual(ours.flat(), []);
  assert.match(warnings[0], new RegExp(`its build-id is \\w+, not ${id}`));
});

Deno.test("a debug file that the user names must exist, have debug information and be of this build", () => {
  using folder = folderWith({ app: "linked" });
  for (const binary of [built("stripped"), folder.file("app")]) {
    for (const debugFile of [built("gcc5.debug"), readElf(built("gcc5"))]) assertFrames(binary, "gcc5", { debugFile });
    const open = (name: string) => () => openDebugInfo(readElf(binary), { debugFile: built(name) });
    assert.throws(open("clang5"), /HotlensError: .*clang5: it is not the debug file of/);
    assert.throws(open("stripped"), /HotlensError: .*it has no debug information/);
    assert.throws(open("absent"), /HotlensError: .*absent: cannot read: no such file/);
  }
});

Deno.test("a binary without debug information has no frames and no warning", () => {
  const { ours, warnings } = lookUp(readElf(built("stripped")), "gcc5", { debugFolders: [] });
  assert.deepEqual([ours.flat(), warnings], [[], []]);
});

Deno.test("without permission to read it, a debug file is just not found", async () => {
  using folder = scratch();
  const script = folder.file(
    "script.ts",
    `import { openDebugInfo } from "${import.meta.resolve("../../lib/dwarf/debug_info.ts")}";
     import { ElfFile } from "${import.meta.resolve("../../lib/elf/elf_file.ts")}";
     const debugInfo = openDebugInfo(new ElfFile(Deno.readFileSync(Deno.args[0]), Deno.args[0]));
     console.log(debugInfo.file, debugInfo.warnings.length);`,
  );
  const { stdout } = await mustRun([
    Deno.execPath(),
    "run",
    `--allow-read=${built("linked")}`,
    script,
    built("linked"),
  ]);
  assert.equal(stdout, "undefined 1\n");
});

Deno.test("split units are found in a .dwp file", () => {
  for (const name of ["gcc4", "clang5"]) {
    using folder = folderWith({ app: `split-${name}`, "app.dwp": `${name}.dwp` });
    assertFrames(folder.file("app"), name);
  }
});

Deno.test("without its .dwo files, or with another build's, split DWARF gives lines and says what is missing", () => {
  for (const name of ["gcc4", "gcc5", "clang5"]) {
    using folder = folderWith({ app: `split-${name}`, [`split-${name}-main.dwo`]: `split-${name}-digest.dwo` });
    const { ours, theirs, warnings } = lookUp(readElf(folder.file("app")), name);
    assert.deepEqual(positions(ours), positions(theirs));
    assert.match(warnings.join(), /split debug information in split-.*\.dwo and 1 more are missing.*lines are known/);
  }
});

Deno.test("without its dwz file, a binary gives lines and names that file", () => {
  using folder = folderWith({ app: "dwz" });
  const { ours, theirs, warnings } = lookUp(readElf(folder.file("app")), "gcc5");
  const withoutFolder = (answers: string[][]) => positions(answers).map((place) => place && posix.basename(place));
  assert.deepEqual(withoutFolder(ours), withoutFolder(theirs));
  assert.match(warnings.join(), /its dwz file, shared\.dwz, was not found/);
});

/** gcc5 with bytes of one section overwritten. */
function damaged(section: string, offset: number, length: number) {
  const elf = readElf(built("gcc5"));
  const start = elf.section(section)!.offset + offset;
  elf.bytes.fill(0xee, start, start + length);
  return lookUp(elf, "gcc5");
}

Deno.test("damaged entries leave the lines, and the other units, as they are", () => {
  const { ours, theirs, warnings } = damaged(".debug_info", 60, 100);
  assert.deepEqual(positions(ours), positions(theirs));
  const inDigest = (_: unknown, i: number) => theirs[i].at(-1)?.includes("digest.cpp");
  assert.deepEqual(ours.filter(inDigest), theirs.filter(inDigest));
  assert.match(warnings.join(), /gcc5: byte \d+: .*; some source positions are unknown/);
});

Deno.test("a damaged line table leaves the functions", () => {
  const { ours, theirs, warnings } = damaged(".debug_line", 4, 2);
  const names = (answers: string[][]) => answers.map((frames) => frames.map((frame) => frame.split(" at ")[0]));
  assert.deepEqual(names(ours), names(theirs));
  assert.match(warnings.join(), /a line table has DWARF version 61166/);
});

Deno.test("a damaged index of addresses is not needed", () => {
  const { ours, theirs, warnings } = damaged(".debug_aranges", 0, 4);
  assert.deepEqual(ours, theirs);
  assert.equal(warnings.length, 1);
});

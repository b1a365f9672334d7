/** Files as people really have them: every text input, in every form that editors, shells and pipes give it. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { loadWrapperConfig } from "../../lib/compare/bolt/config.ts";
import { summarizeTimings } from "../../lib/compare/bolt/timings.ts";
import { loadSymbolFile } from "../../lib/remap/symbol_file.ts";
import * as api from "../../mod.ts";
import { demo, fixture, hotlens, inRepository, mustRun, scratch } from "../support/process.ts";

const read = (path: string) => Deno.readTextFileSync(path);
const CUT = /the last line has no line break/;
const tiny = await api.loadBinary(fixture("perf/tiny-pie"));

/** What a profile holds, as the bytes of a file in its own format. */
async function rewritten(source: api.Source) {
  using folder = scratch();
  const profile = await api.loadProfile(source);
  await api.saveProfile(profile, folder.file("out"), { format: profile.format });
  return Buffer.from(Deno.readFileSync(folder.file("out"))).toString("latin1");
}

async function placed(source: api.Source) {
  const run = await api.loadRun(tiny, source);
  return [
    run.coverage().toArray(),
    run.blocks().toArray(),
    run.warnings.filter((warning) => !CUT.test(warning)).length,
  ];
}

const stacked = async (source: api.Source) => api.toFolded(await api.loadRun(source));

const YAML = `---
header:
  profile-version: 1
  binary-name: app
  binary-build-id: '<unknown>'
  profile-flags: [ lbr ]
  profile-origin: branch profile reader
  profile-events: ''
  dfs-order: false
  hash-func: xxh3
functions:
  - name: main
    fid: 1
    hash: 0xFEDCBA9876543210
    exec: 7
    nblocks: 2
    blocks:
      - bid: 0
        insns: 3
        succ: [ { bid: 1, cnt: 7, mis: 1 } ]
...
`;
const MMAP =
  "app 100 1.000000: PERF_RECORD_MMAP2 100/100: [0x55d000022000(0x1000) @ 0x1000 00:00 0 0]: r-xp /opt/tiny-pie\n";

const INPUTS: Record<string, [text: string, load: (source: api.Source) => Promise<unknown>]> = {
  "fdata": [read(demo("v1.fdata")), rewritten],
  "fdata of plain samples": ["no_lbr cycles:u:\n1 main 2 5\n1 leaf/1 0 7\n", placed],
  "BOLT YAML": [YAML, rewritten],
  "a sample profile": [read(fixture("sample/plain.prof")), rewritten],
  "a context-sensitive sample profile": [read(fixture("sample/contexts.prof")), rewritten],
  "an instrumentation profile": [read(fixture("instr/everything.proftext")), rewritten],
  "perf script text with branches": [
    MMAP + "  100  0x55d000022096/0x55d000022077/P/-/-/0/  0x55d000022072/0x55d000022090/M/-/-/0/\n",
    placed,
  ],
  "perf script text with samples": [
    MMAP + "app 100/100 [001] 2.000000:  5 cycles:u:      55d000022072 main+0x2 (/opt/tiny-pie)\n" +
    "app 100/100 [001] 2.000001:  9 cycles:u:      55d000022090 leaf+0x0 (/opt/tiny-pie)\n",
    placed,
  ],
  "perf script text with call chains": [
    "app 100 2.000000:  5 cycles:u: \n\t            1090 café+0x0 (/no/app)\n\t            1077 main+0x7 (/no/app)\n\n",
    stacked,
  ],
  "folded stacks": ["main;café 5\nmain;a b 7\n", stacked],
  "pre-aggregated text": ["E cycles\nB 22072 22090 9 2\nF 22077 2207d 4\n", placed],
  "a list of symbols": [read(inRepository("examples/renames/old.symbols")), api.loadSymbols],
  "a list of plain symbols": ["main\n_Z1fv\ncafé\n", api.loadSymbols],
  "remapping rules": ["# Two renames.\nname 1a 1b\ntype i l\n", api.loadRemapRules],
  "a table of renames": ["# old new\n_Z1fv _Z1gv\ncafé tea\n", api.loadRenames],
  "the wrapper's configuration": [
    "[config]\n# Two builds.\nbase_bolt = /opt/à b/llvm-bolt\ncmp_bolt = /opt/c/llvm-bolt\nverbose\n",
    async (source) => (await loadWrapperConfig(source)).settings,
  ],
  "the wrapper's timing log": [
    "a; 1.50; 1000; 2.25; 900\nb; 1.00; 10; 0.50; 12\n",
    async (source) => JSON.stringify((await summarizeTimings([source])).calls),
  ],
};

const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const utf16 = (text: string) => Buffer.from(text, "utf16le");

const FORMS: Record<string, (text: string) => string | Uint8Array> = {
  "CRLF": crlf,
  "CRLF converted twice": (text) => crlf(crlf(text)),
  "CR alone": (text) => text.replaceAll("\n", "\r"),
  "CR alone, with a last LF": (text) => text.trimEnd().replaceAll("\n", "\r") + "\n",
  "a byte-order mark": (text) => `\ufeff${text}`,
  "UTF-16 from a PowerShell redirect": (text) => utf16(`\ufeff${crlf(text)}`),
  "mixed line ends": (text) => text.replace(/\n/g, (_, at) => ["\n", "\r", "\r\n"][at % 3]),
  "big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
  "blank lines": (text) => `\n \n${text.replaceAll("\n", "\n\n")}\t\n`,
  "trailing spaces": (text) => text.replaceAll("\n", " \t \n"),
  "no final newline": (text) => text.trimEnd(),
  "gzip": (text) => gzipSync(text),
  "gzip in two members": (text) => Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))]),
  "gzip padded to a block": (text) => Buffer.concat([gzipSync(text), Buffer.alloc(300)]),
  "gzipped UTF-16": (text) => gzipSync(utf16(`\ufeff${crlf(text)}`)),
};

for (const [input, [text, load]] of Object.entries(INPUTS)) {
  Deno.test(`${input} reads the same in every form, and from every kind of place`, async () => {
    using folder = scratch();
    const expected = await load(folder.file("plain", text));
    const check = async (form: string, source: api.Source) =>
      assert.deepEqual({ [form]: await load(source).catch(String) }, { [form]: expected });
    for (const [form, convert] of Object.entries(FORMS)) await check(form, folder.file("form", convert(text)));

    const awkward = folder.file("mes données #1 100%.txt", text);
    const pipe = folder.file("pipe");
    await check("a path with spaces and accents", awkward);
    await check("a URL", pathToFileURL(awkward));
    await check("bytes", Buffer.from(text));
    await mustRun(["mkfifo", pipe]);
    await Promise.all([check("a pipe", pipe), mustRun(["cp", awkward, pipe])]);
  });

  Deno.test(`in place of ${input}, a folder, a missing file and a picture are each named`, async () => {
    using folder = scratch();
    const png = folder.file("chart.png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"));
    await assert.rejects(load(folder.path), {
      file: folder.path,
      message: /it is a folder|expected a folder of recordings/,
    });
    await assert.rejects(load(folder.file("none")), { file: folder.file("none"), message: /no such file/ });
    await assert.rejects(load(png), { file: png, message: /expected .*, found binary data/ });
  });
}

Deno.test("a text that tools write gets a warning if it stops inside its last line, and only then", async () => {
  const warningsOf = new Map<unknown, (source: api.Source) => Promise<{ warnings?: readonly string[] }>>([
    [rewritten, api.loadProfile],
    [placed, (source) => api.loadRun(tiny, source)],
    [api.loadSymbols, loadSymbolFile],
    [INPUTS["the wrapper's timing log"][1], (source) => summarizeTimings([source])],
  ]);
  for (const [input, [text, load]] of Object.entries(INPUTS).filter(([, [, load]]) => warningsOf.has(load))) {
    const forms = [text, FORMS["CR alone"](text), `${text} `, text.trimEnd(), gzipSync(`${text.trimEnd()} `)];
    const counts = await Array.fromAsync(forms, async (form) => {
      const { warnings = [] } = await warningsOf.get(load)!(Buffer.from(form));
      return warnings.filter((warning) => CUT.test(warning)).length;
    });
    assert.deepEqual(counts, [0, 0, 0, 1, 1], input);
  }
});

Deno.test("standard input reads as a file does, also gzipped or in UTF-16", async () => {
  const [text] = INPUTS["a sample profile"];
  const merge = ["profdata", "merge", "--sample", "--text"];
  const [expected, ...results] = await Promise.all([
    hotlens([...merge, fixture("sample/plain.prof")]),
    ...[text, FORMS["gzipped UTF-16"](text)].map((stdin) => hotlens([...merge, "-"], { stdin })),
  ]);
  assert.match(expected.stdout, /^\S+:\d+:\d+$/m);
  for (const result of results) assert.deepEqual(result, expected);
});

Deno.test("standard input cannot be two inputs", async () => {
  const args = ["diff", demo("v1"), demo("v1"), "--before-profile", "-", "--after-profile", "-"];
  const { code, stderr } = await hotlens(args, { stdin: INPUTS.fdata[0] });
  assert.deepEqual([code, stderr], [1, "error: <stdin>: cannot read: only one input can be standard input\n"]);
});

Deno.test("an encoding that cannot be read is named as the cause", async () => {
  const text = utf16("\ufeffno_lbr\n1 main 2 5\n");
  await assert.rejects(api.loadProfile(text.subarray(0, -1)), /starts as UTF-16, but is cut short/);
  const unmarked = text.subarray(2);
  const utf32 = Buffer.from(Uint32Array.from("\ufeffno_lbr\n", (character) => character.charCodeAt(0)).buffer);
  for (const bytes of [unmarked, Buffer.from(unmarked).swap16(), utf32, Buffer.from(utf32).swap32()]) {
    await assert.rejects(api.loadProfile(bytes), /UTF-32, or in UTF-16 without a byte-order mark \(save it as UTF-8/);
  }
});

Deno.test("a file in the wrong place is called what it is", async () => {
  const example = (path: string) => inRepository(`examples/${path}`);
  const binary = demo("v1");
  const cases: [() => Promise<unknown>, string][] = [
    [() => api.loadRun(demo("v1.fdata"), binary), "a BOLT profile (fdata)"],
    [() => api.loadRun(example("recordings/v1.perf.data"), binary), "a perf.data recording"],
    [() => api.loadRun(example("recordings/v1.branches.data.gz"), binary), "a perf.data recording"],
    [() => api.loadRun(binary, demo("v2")), "an ELF binary"],
    [() => api.loadRun(binary, example("profiles/before.prof")), "an LLVM sample profile (text)"],
    [() => api.loadRun(binary, example("profiles/after.afdo")), "an LLVM sample profile"],
    [() => api.loadRun(binary, fixture("sample/plain.binary")), "an LLVM sample profile"],
    [() => api.loadRun(binary, fixture("sample/plain.compact")), "an LLVM sample profile"],
    [() => api.loadRun(binary, example("instr/circles.profraw")), "a raw LLVM instrumentation profile"],
    [() => api.loadRun(binary, fixture("instr/both.profdata")), "an indexed LLVM instrumentation profile"],
    [() => api.loadRun(binary, example("renames/old.proftext")), "an LLVM instrumentation profile (text)"],
    [() => api.loadRun(binary, example("renames/old.symbols")), "a list of symbols"],
    [() => api.loadRun(binary, new Uint8Array(0)), "an empty file"],
    [() => api.loadProfile(binary), "an ELF binary"],
    [() => api.loadProfile(example("renames/renames.map")), "a file of remapping rules"],
    [() => api.loadRemapRules(binary), "an ELF binary"],
    [() => api.loadRemapRules(example("renames/old.symbols")), "a list of symbols"],
    [() => api.loadRemapRules(demo("v1.fdata")), "a BOLT profile (fdata)"],
    [() => api.loadRenames(demo("v1.fdata")), "a BOLT profile (fdata)"],
    [() => api.loadSymbols(example("renames/renames.map")), "a file of remapping rules"],
    [() => api.summarizeRecording(demo("v1.fdata")), "a BOLT profile (fdata)"],
  ];
  const messages = await Promise.all(cases.map(([load]) => load().then(() => "no error", String)));
  assert.deepEqual(messages.filter((message, i) => !message.includes(`found ${cases[i][1]}`)), []);
});

Deno.test("names that are not UTF-8 survive a round trip through every format that can be written", async () => {
  using folder = scratch();
  const NAME = "caf\xe9\xff\xc3";
  const cases = [
    [`1 ${NAME} 2 1 main 0 0 6\n`, "fdata"],
    [YAML.replace("name: main", `name: ${NAME}`), "yaml"],
    [`${NAME}:10:1\n 1: 10 ${NAME}:3\n`, "text", "binary", "extbinary"],
    [`:ir\n${NAME}\n7\n1\n10\n`, "text", "indexed"],
  ];
  for (const [text, ...formats] of cases) {
    const profile = await api.loadProfile(Buffer.from(text, "latin1"));
    for (const format of formats) {
      await api.saveProfile(profile, folder.file("between"), { format });
      const back = await api.loadProfile(folder.file("between"));
      await api.saveProfile(back, folder.file("out"), { format: formats[0] });
      assert.ok(Buffer.from(Deno.readFileSync(folder.file("out"))).includes(NAME, 0, "latin1"), format);
    }
  }
});

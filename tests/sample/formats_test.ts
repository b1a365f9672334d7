import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { SAMPLE_CODECS } from "../../lib/profile/sample/codecs.ts";
import { HotlensError, SampleProfile } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";
import { functions, type Shape } from "./arbitrary.ts";
import { gccProfile, profileOf2019, sampleFixture } from "./files.ts";
import { load, textOf, written } from "./profiles.ts";

const fixtureText = (name: string) => new TextDecoder().decode(sampleFixture(name));

Deno.test("text becomes plain data", async () => {
  assert.deepEqual((await load(sampleFixture("plain.prof"))).function("main"), {
    name: "main",
    total: 900,
    head: 12,
    lines: [
      { line: 4, discriminator: 2, count: 50 },
      { line: 9, count: 70, targets: [{ name: "foo", count: 40 }, { name: "bar", count: 30 }] },
    ],
    inlinees: [
      {
        line: 10,
        name: "inl",
        total: 300,
        lines: [{ line: 1, count: 200, targets: [{ name: "foo", count: 200 }] }],
        inlinees: [{ line: 2, name: "deep", total: 100, lines: [{ line: 0, count: 100 }] }],
      },
      { line: 10, name: "other", total: 480, lines: [{ line: 3, count: 480 }] },
    ],
    vtables: [{ line: 9, name: "_ZTV1A", count: 40 }, { line: 9, name: "_ZTV1B", count: 4 }],
  });
  assert.deepEqual((await load(sampleFixture("contexts.extbinary"))).function("main:3 @ parse:2.1 @ scan"), {
    name: "scan",
    callers: [{ name: "main", line: 3 }, { name: "parse", line: 2, discriminator: 1 }],
    total: 700,
    head: 7,
    lines: [{ line: 1, count: 700 }],
    checksum: "0xffffffffffffffff",
    attributes: 2,
  });
});

Deno.test("the binary formats have the bytes that llvm-profdata wrote", async () => {
  const profile = await load(sampleFixture("plain.prof"));
  assert.deepEqual(written(profile, "binary").bytes, sampleFixture("plain.binary"));
  const listed = profile.withSymbolList(["main", "unused", "foo"]);
  assert.deepEqual(written(listed, "extbinary").bytes, sampleFixture("plain.extbinary"));
});

Deno.test("hashed names are read from ExtBinary and compact binary, and found by their real names", async () => {
  for (const name of ["plain.md5", "plain.compact"]) {
    const profile = await load(sampleFixture(name));
    assert.equal(textOf(profile), fixtureText("plain.md5.txt"));
    assert.equal(profile.function("main").name, "md5:15822663052811949562");
    assert.equal(textOf(SampleProfile.from({ functions: profile.functions() })), fixtureText("plain.md5.txt"));
    assert.equal((await load(written(profile, "extbinary").bytes)).function("foo").total, 240);
  }
});

Deno.test("GCC's totals follow from its lines, and an alias adds only its head", async () => {
  assert.equal(textOf(await load(gccProfile())), "main:12:4\n 2.1: 5 foo:4\n 3: foo:7\n  1: 7\n");
  await assert.rejects(load(encodeText("adcg\x02\0\0\0\0\0\0\0")), /byte 4: expected version "\*704"/);
});

Deno.test("repeated functions and lines add up, and a target repeated in one line keeps its last count", async () => {
  const profile = await load("f:1:2\n 1: 3 a b<c::d>:4 g:5 g:6\n  # note\nf:10:20\n 1: 30 g:1\n");
  assert.equal(textOf(profile), "f:11:22\n 1: 33 g:7 a b<c::d>:4\n");
});

Deno.test("contexts of equal totals are ordered frame by frame, and a negative offset wraps", async () => {
  const ordered = ["a", "a:0 @ a", "a:2 @ b", "a:2 @ b:1 @ a", "a:2.1 @ a", "a:10 @ a", "a:4294967295 @ a", "b"];
  const text = (contexts: string[]) => contexts.map((context) => `[${context}]:1:0\n`).join("");
  assert.equal(textOf(await load(text(ordered.toReversed()).replace("4294967295", "-1"))), text(ordered));
});

Deno.test("lines and targets in any order and number are all kept", async () => {
  const order = Array.from({ length: 5000 }, (_, i) => i * 2027 % 5000);
  const lines = order.map((line) => ` ${line}: 1\n 0.1: 1 t${line}:${line}\n`).join("");
  const { lines: found } = (await load(`f:1:1\n${lines}${lines}`)).function("f");
  const [calls] = found.splice(1, 1);
  assert.deepEqual(found, order.map((_, line) => ({ line, count: 2 })));
  assert.deepEqual(calls.targets, order.map((_, i) => ({ name: `t${4999 - i}`, count: 2 * (4999 - i) })));
});

Deno.test("malformed text is refused with its line", async () => {
  const cases: [string, RegExp][] = [
    ["f:1:x\n 1: 1\n", /:1: expected 'NAME:TOTAL:HEAD'/],
    ["f:1:1\n\n 1: x\n", /:3: expected 'OFFSET/],
    ["f:1:1\n 65536: 1\n", /:2: expected a line offset up to 65535/],
    ["f:1:1\n 1: 18446744073709551616\n", /:2: expected a count below 2\^64/],
    ["f:1:1\n 1: 5 g\n", /:2: expected 'OFFSET/],
    ["1:1:1\n 1: 2:3\n", /:2: .*MD5/],
    ["f:1:1\n !CFGChecksum: 1\n 1: 1\n", /:3: samples cannot follow/],
    ["f:1:1\n !Other: 1\n", /:2: expected '!CFGChecksum/],
    ["[f:1:1\n", /:1: expected '\[CONTEXT\]/],
    ["f:1:1\n 1: 1 a\0b:1\n", /byte 13: a name holds a NUL/],
    [`f:1:1\n${Array.from({ length: 1001 }, (_, i) => `${" ".repeat(i + 1)}1: g:1\n`).join("")}`, /:1002: .*nested/],
  ];
  for (const [text, message] of cases) await assert.rejects(load(text), message);
});

Deno.test("text that the compiler would misread is read its way, with a warning", async () => {
  const profile = await load("f:1:1\n 1:100\n !Attributes: 1\n !CFGChecksum: 5\n");
  assert.equal(textOf(profile), "f:1:1\n 1: 0\n !CFGChecksum: 5\n");
  assert.match(profile.warnings.join("\n"), /line 2 lacks a space[^]*line 4 cancels the attributes/);
});

Deno.test("a format refuses what it cannot hold, or says what it drops", async () => {
  const plain = await load(sampleFixture("plain.extbinary"));
  const hashed = await load(sampleFixture("plain.md5"));
  const warnings = (...args: Parameters<typeof written>) => written(...args).warnings.join("\n");
  assert.equal(warnings(plain, "extbinary"), "");
  assert.match(warnings(plain, "binary"), /2 vtable counts are left out[^]*symbol list is lost/);
  assert.match(warnings(plain, "extbinary", { vtables: false }), /2 vtable counts/);
  assert.match(warnings(hashed, "text"), /only by their MD5[^]*partial/);
  assert.match(warnings(await load("f:1:1\n !Attributes: 1\n"), "extbinary"), /attributes of 1 functions/);
  assert.match(warnings(await load("f:1:1\n 1: vtables V:1\n"), "text"), /1 vtable counts/);
  const named = (name: string) => SampleProfile.from({ functions: [{ name, total: 1, head: 0, lines: [] }] });
  assert.match(warnings(named("#f"), "text"), /"#f" cannot be read back/);
  assert.throws(() => written(named("a\nb"), "text"), /line break/);
  const contexts = await load(sampleFixture("contexts.prof"));
  const far = await load("f:1:1\n 70000.1: 1\n");
  assert.throws(() => written(contexts, "binary"), /cannot hold a context-sensitive profile/);
  assert.throws(() => written(far, "extbinary"), /f has samples at 70000.1/);
});

Deno.test("a size limit leaves out the coldest functions", async () => {
  const profile = await load("hot:30:0\n 1: 30\nmid:20:0\n 1: 20\nlow:10:0\n 1: 10\n");
  const { bytes, warnings } = written(profile, "text", { sizeLimit: 40 });
  assert.equal(new TextDecoder().decode(bytes), "hot:30:0\n 1: 30\nmid:20:0\n 1: 20\n");
  assert.match(warnings[0], /the 1 coldest functions/);
  assert.throws(() => written(profile, "text", { sizeLimit: 5 }), /no function fits/);
});

Deno.test("names that are not UTF-8 survive every format", async () => {
  const text = encodeText("caf\udce9:1:1\n 1: 1 \udcff:1\n");
  for (const format of ["extbinary", "binary"]) {
    assert.deepEqual(written(await load(written(await load(text), format).bytes), "text").bytes, text);
  }
});

Deno.test("writing and then reading changes nothing", async () => {
  const everything = { huge: true, probes: true, attributes: true, vtables: true };
  const cases: [Shape, string[]][] = [
    [{ huge: true }, ["text", "binary", "extbinary"]],
    [everything, ["text", "extbinary"]],
    [{ ...everything, contexts: true }, ["text", "extbinary"]],
  ];
  for (const [shape, formats] of cases) {
    const options = fc.record({ compress: fc.boolean(), splitLayout: fc.boolean() });
    await fc.assert(
      fc.asyncProperty(functions(shape), options, async (functions, options) => {
        // Without a single attribute 2, ExtBinary keeps attributes only if it is told that the profile is pre-inlined.
        const profile = SampleProfile.from({ functions, preInlined: shape.attributes ?? false });
        assert.equal(profile.functionCount, functions.length);
        for (const { name, callers, total, head, lines } of functions.filter(({ callers }) => !callers?.length)) {
          const found = profile.function(name);
          assert.deepEqual([found.total, found.head, found.lines.length, found.callers], [
            total,
            head,
            lines.length,
            callers,
          ]);
        }
        assert.deepEqual(SampleProfile.from(JSON.parse(JSON.stringify(profile))).toJSON(), profile.toJSON());
        for (const format of formats) {
          const { bytes } = written(profile, format, format === "extbinary" ? options : {});
          assert.deepEqual((await load(bytes)).functions().toArray(), profile.functions().toArray());
        }
      }),
      { seed: 4, numRuns: 40 },
    );
  }
});

Deno.test("every truncation of a binary file is an error", () => {
  const files = ["plain.extbinary", "plain.md5", "contexts.extbinary", "plain.compact", "plain.binary"].map(
    sampleFixture,
  );
  for (const bytes of [...files, gccProfile(), profileOf2019(["a", "b"], true)]) {
    const codec = SAMPLE_CODECS.find((codec) => codec.detect(bytes))!;
    for (let size = 0; size < bytes.length; size++) {
      assert.throws(
        () => codec.read(bytes.slice(0, size), { file: "cut", warn() {} }),
        (error) => error instanceof HotlensError && error.offset !== undefined,
        `${codec.name}, ${size} bytes`,
      );
    }
  }
});

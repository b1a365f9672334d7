import assert from "node:assert/strict";
import { parseFlags, UsageError } from "../../lib/cli/framework/flags.ts";

const SPECS = {
  output: { type: "string", aliases: ["o"], default: "-", help: "" },
  top: { type: "integer", help: "" },
  share: { type: "number", help: "" },
  sparse: { type: "boolean", words: { none: false }, help: "" },
  profile: { type: "string", repeatable: true, help: "" },
  format: { type: "string", choices: ["text", "json"], help: "" },
  correlate: { type: "boolean", refused: "it needs debug information", help: "" },
} as const;

const parse = (line: string) => parseFlags(line.split(" "), SPECS);

Deno.test("a flag takes one dash or two, and its value after = or a space", () => {
  for (const line of ["-top=5", "--top=5", "-top 5", "--top 5", "--top 5 --top 0x5"]) {
    assert.equal(parse(line).flags.top, 5, line);
  }
  assert.equal(parse("-o=a=b").flags.output, "a=b");
  assert.equal(parse("--share -0.5").flags.share, -0.5);
});

Deno.test("flags that are not given have their defaults, and repeatable ones collect", () => {
  const { output, top, profile } = parse("a").flags;
  assert.deepEqual([output, top, profile], ["-", undefined, []]);
  assert.deepEqual(parse("--profile a -profile=b").flags.profile, ["a", "b"]);
});

Deno.test("a boolean takes a value only after =", () => {
  const lines = ["-sparse", "-sparse=1", "-sparse=TRUE", "-sparse=0", "--sparse=false", "-sparse=none"];
  assert.deepEqual(lines.map((line) => parse(line).flags.sparse), [true, true, true, false, false, false]);
  assert.deepEqual(parse("--sparse false").positional, ["false"]);
});

Deno.test("a lone dash, and all after two, are arguments", () => {
  assert.deepEqual(parse("a -o - - -- --top b").positional, ["a", "-", "--top", "b"]);
});

Deno.test("wrong usage says what was expected, or what may have been meant", () => {
  const cases = {
    "--fromat=json": "unknown flag --fromat; did you mean --format?",
    "--zebra": "unknown flag --zebra",
    "--constructor": "unknown flag --constructor",
    "--top": "--top needs a value",
    "--top -1": '--top takes a whole number, found "-1"',
    "-top=1.5": '-top takes a whole number, found "1.5"',
    "--share=": '--share takes a number, found ""',
    "--share=Infinity": '--share takes a number, found "Infinity"',
    "--sparse=yes": '--sparse takes true or false, found "yes"',
    "--format xml": '--format takes one of text, json, found "xml"',
    "-correlate": "-correlate is not supported: it needs debug information",
  };
  for (const [line, message] of Object.entries(cases)) {
    assert.throws(() => parse(line), (error) => error instanceof UsageError && error.message === message, line);
  }
});

Deno.test("a second value for a flag is an error, under any of its names", () => {
  assert.throws(() => parse("-o a --output=b"), /--output is given twice, as "a" and "b", but takes one value/);
  assert.throws(() => parse("--sparse --sparse=0"), /--sparse is given twice/);
});

Deno.test("in a drop-in the last value counts, with a warning, unless an input would be dropped", () => {
  const specs = { ...SPECS, rules: { type: "string", isInput: true, help: "" } } as const;
  const { flags, warnings } = parseFlags(["-top=1", "-top=2", "-rules=a", "-rules=a"], specs, true);
  assert.deepEqual([flags.top, warnings], [2, ['-top is given twice, as "1" and "2"; the last one counts']]);
  assert.throws(() => parseFlags(["-rules=a", "-rules=b"], specs, true), /-rules is given twice/);
});

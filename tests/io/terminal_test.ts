import assert from "node:assert/strict";
import { showControls, showControlsInLines } from "../../lib/io/control_characters.ts";
import { HotlensError } from "../../lib/io/error.ts";
import { demo, HOTLENS, mustRun, ON_LINUX, scratch } from "../support/process.ts";

const NAME = "a\x1b[8mb\x9bc\u202ed\u200fe\u061cf\x7f";
const SHOWN = String.raw`a\x1b[8mb\u009bc\u202ed\u200fe\u061cf\u007f`;

/** What a command writes to a terminal, which util-linux's `script` lends it. */
async function onTerminal(args: string[]) {
  const command = [...HOTLENS, ...args].map((word) => `'${word}'`).join(" ");
  return (await mustRun(["script", "-qec", command, "/dev/null"], { env: { NO_COLOR: "" } })).stdout;
}

Deno.test("controls, marks of direction and what XML forbids are shown as escapes", () => {
  assert.equal(showControls("\t\u2066é\ufffe\udc80\u200e"), String.raw`\x09\u2066é\ufffe\x80\u200e`);
  assert.equal(showControlsInLines(`${NAME}\t\r\n\r\n\r`), `${SHOWN}\t\r\n\r\n\\x0d`);
  assert.equal(showControlsInLines("\x1b[1ma\x1b[2J", true), "\x1b[1ma\\x1b[2J");
  assert.equal(JSON.parse(showControlsInLines(JSON.stringify(NAME))), NAME);
  assert.equal(new HotlensError("no", { file: NAME }).message, `${SHOWN}: no`);
});

Deno.test("no command passes a control character in a name on to a terminal", ON_LINUX, async () => {
  using folder = scratch();
  const profile = folder.file("app.prof", `${NAME}:10:1\n 1: 10\n`);
  const symbol = (scope: string) => `_ZN1${scope}${new TextEncoder().encode(NAME).length}${NAME}Ev`;
  const lists = ["a", "b"].map((scope) => folder.file(scope, `${symbol(scope)}\n`));
  const outputs = await Promise.all([
    ["demangle", NAME],
    ["profdata", "merge", "--sample", "--text", profile],
    ["profdata", "merge", "--sample", "--text", profile, "-o", "/dev/tty"],
    ["cxxmap", ...lists, "-r", folder.file("rules", "name 1a 1b\n")],
  ].map((args) => onTerminal(args)));
  for (const output of outputs) assert.ok(output.includes(SHOWN), JSON.stringify(output));
});

Deno.test("a report's own colours reach a terminal", ON_LINUX, async () => {
  const profiles = ["--before-profile", demo("v1.fdata"), "--after-profile", demo("v2.fdata")];
  const output = await onTerminal(["diff", demo("v1"), demo("v2"), ...profiles]);
  assert.ok(output.includes("\x1b[0m") && !output.includes("\\x1b"), output);
});

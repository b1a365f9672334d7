import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { isQuotable, isSystemSource } from "../../lib/dwarf/quotable.ts";
import { demo, scratch } from "../support/process.ts";

const MAIN = fileURLToPath(new URL("../../lib/cli/main.ts", import.meta.url));

Deno.test("a file is quotable by where it really lies, and never if it is hidden", () => {
  using folder = scratch();
  const at = (path: string) => folder.file(path);
  for (const name of ["app/src", "app/.git", "app2"]) Deno.mkdirSync(at(name), { recursive: true });
  for (const name of ["app/src/a.c", "app/.git/config", "app/.env", "app2/b.c"]) Deno.writeTextFileSync(at(name), "");
  Deno.symlinkSync(at("app2/b.c"), at("app/src/link.c"));
  Deno.symlinkSync(at("app2"), at("app/linked"));
  Deno.symlinkSync(at("app"), at("alias"));
  const names = ["src/a.c", "src/link.c", "linked/b.c", "src/../../app2/b.c", "../app2/b.c", ".git/config", ".env"];
  assert.deepEqual(names.filter((name) => isQuotable(`${at("app")}/${name}`, at("alias"))), ["src/a.c"]);
  assert.deepEqual(["/usr/include/c++/12/vector", at("app2/b.c")].map(isSystemSource), [true, false]);
});

Deno.test("a report quotes the checkout that it is run in, but not a neighbour's or the whole home folder", async () => {
  using folder = scratch();
  const at = (path: string) => folder.file(path);
  cpSync(demo(""), at("home/app"), { recursive: true });
  for (const name of ["home/.git", "home/app/.git", "home/app/build", "home/other"]) Deno.mkdirSync(at(name));
  const cache = Deno.env.get("DENO_DIR") ??
    `${Deno.env.get("XDG_CACHE_HOME") ?? `${Deno.env.get("HOME")}/.cache`}/deno`;
  const report = async (cwd: string) => {
    const inputs = ["--binary", at("home/app/v1"), at("home/app/v1.fdata")];
    const { stdout } = await new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", MAIN, "report", ...inputs, "--by", "line", "--format", "json"],
      cwd: at(cwd),
      env: { HOME: at("home"), DENO_DIR: cache },
    }).output();
    const { rows, warnings } = JSON.parse(new TextDecoder().decode(stdout));
    return [rows.some(({ text }: { text: string | null }) => text), /ledger\.cpp.*not quoted/.test(warnings.join())];
  };
  assert.deepEqual(await report("home/app/build"), [true, false]);
  assert.deepEqual(await report("home/other"), [false, true]);
  assert.deepEqual(await report("home"), [false, true]);
});

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { diff, loadRun, Table, toHtml } from "../../mod.ts";
import { openBrowser } from "../support/browser.ts";
import { corpus } from "../support/peers.ts";
import { scratch } from "../support/process.ts";
import { after, demoDiff } from "../view/demo.ts";

/** What the reader sees: the report or one function. */
const SHOWN = 'document.querySelector("main:not([hidden]), section:not([hidden])")';
const PATIENCE = 60_000;

interface Seen {
  title: string;
  text: string;
  graphs: number;
  /** In pixels. */
  smallestText: number;
  isWiderThanWindow: boolean;
}

Deno.test("a page in Chromium", async (test) => {
  using folder = scratch();
  await using browser = await openBrowser();
  const file = (name: string, html: string) => pathToFileURL(folder.file(name, html)).href;
  const until = (condition: string) =>
    browser.evaluate(`(async () => {
      for (const end = Date.now() + ${PATIENCE}; !(${condition}); await new Promise((resolve) => setTimeout(resolve, 10))) {
        if (Date.now() > end) throw new Error("never: " + ${JSON.stringify(condition)});
      }
    })()`);
  const load = async (url: string) => {
    await browser.load("about:blank");
    await browser.load(url);
  };
  /** With the mouse, so that what is covered or out of the window cannot be clicked. */
  const click = async (element: string) => {
    const place = await browser.evaluate<object>(`{
      const element = ${element};
      element.scrollIntoView({ block: "center" });
      const [{ left, top }] = element.getClientRects();
      ({ x: left + 4, y: top + 6 });
    }`);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await browser.send("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount: 1 });
    }
  };
  const seenFunction = async () => {
    await until(`${SHOWN}.tagName === "SECTION"`);
    return await browser.evaluate<Seen>(`({
      title: ${SHOWN}.querySelector("h1").innerText,
      text: ${SHOWN}.innerText,
      graphs: [...${SHOWN}.querySelectorAll("svg")].filter((svg) => svg.querySelector(".node")).length,
      smallestText: Math.min(...[...${SHOWN}.querySelectorAll("svg text")].map((text) =>
        parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)),
      isWiderThanWindow: document.documentElement.scrollWidth > innerWidth,
    })`);
  };
  const back = async () => {
    await browser.evaluate("history.back()");
    await until(`${SHOWN}.tagName === "MAIN"`);
  };
  const tableUnder = (heading: string) =>
    `[...document.querySelectorAll("main h3, main table")].find((_, i, all) => all[i - 1]?.innerText === "${heading}")`;
  const search = async (table: string, text: string) => {
    await browser.evaluate(`${table}.parentNode.previousSibling.previousSibling.select()`);
    await browser.send("Input.insertText", { text });
    await until(`${table}.parentNode.previousSibling.value`);
    return await browser.evaluate<string[]>(`Array.from(${table}.tBodies[0].rows, (row) => row.innerText)`);
  };
  const followRow = async (page: string, heading: string, index: number, name: string, expected: RegExp) => {
    const link = `${tableUnder(heading)}.tBodies[0].rows[${index}].querySelector("a")`;
    await load(page);
    await click(link);
    const { title, text, graphs } = await seenFunction();
    assert.deepEqual([title, graphs], [name, 2]);
    assert.match(text, expected);
    const address = await browser.evaluate<string>("location.href");
    await back();
    assert.ok(
      await browser.evaluate(`{
          const { left, top } = ${link}.getBoundingClientRect();
          document.elementFromPoint(left + 4, top + 6) === ${link};
        }`),
    );
    await load(address);
    assert.equal((await seenFunction()).title, title);
  };

  const lua = await corpus("lua");
  const luaDiff = diff(await loadRun(`${lua}/a`, `${lua}/a.fdata`), await loadRun(`${lua}/b`, `${lua}/b.fdata`));
  const luaPage = file("lua.html", await toHtml(luaDiff, { top: 40 }));
  const demoPage = file("demo.html", await toHtml(demoDiff));

  for (const width of [1400, 400]) {
    await browser.send("Emulation.setDeviceMetricsOverride", {
      width,
      height: 800,
      deviceScaleFactor: 1,
      mobile: false,
    });

    await test.step(`a finding leads to its function's callers, lines and graphs, ${width} pixels wide`, async () => {
      await load(demoPage);
      await click('document.querySelector("ol a")');
      const { title, text, graphs, smallestText, isWiderThanWindow } = await seenFunction();
      assert.match(title, /^run_vm\(/);
      assert.match(text, /Callers.*\bmain\b.*Source lines.*if \(top - stack >= kStackSize\).*Graphs/s);
      assert.deepEqual([graphs, smallestText >= 10.5, isWiderThanWindow], [2, true, false]);
      await back();
    });

    await test.step(`so does a row below the twentieth, and Back returns to it, ${width} pixels wide`, async () => {
      const functions = luaDiff.functions().toArray();
      const lines = demoDiff.lines().toArray();
      const changed = functions.findIndex(({ status }, i) => i > 25 && status === "changed");
      const inVm = lines.findIndex(({ name }, i) => i > 20 && name.startsWith("run_vm"));
      await followRow(demoPage, "Source lines", inVm, lines[inVm].name, /Source lines.*vm\.cpp:\d+.*Graphs/s);
      await followRow(luaPage, "Functions", changed, functions[changed].name, /Callers.*Build with -g.*Graphs/s);
    });
  }

  await test.step("a line is found by the function that it was inlined into, and leads there", async () => {
    await load(demoPage);
    // The old build has `slot_of` only inside `post_totals`.
    const found = await search(tableUnder("Source lines"), "post_totals 0xd6e8feb86659fd93");
    assert.match(found[0], /slot_of/);
    await load(`${demoPage}#fn-no_such_function`);
    await until(`document.body.innerText.includes("no such function")`);
  });

  await test.step("the page of one run leads to a function's lines and graph", async () => {
    await load(file("run.html", await toHtml(after)));
    await click(`[...${tableUnder("Functions")}.querySelectorAll("a")].find((a) => a.innerText === "main")`);
    const { text, graphs } = await seenFunction();
    assert.match(text, /Source lines.*main\.cpp:\d+/s);
    assert.equal(graphs, 1);
  });

  await test.step("the last rows of a long table are searched and sorted too, and intervals as numbers", async () => {
    const rows = Array.from({ length: 2100 }, (_, i) => ({ name: `f${i}<b>`, interval: [i * 10, 1e6] }));
    await load(file("long.html", await toHtml(new Table(rows))));
    await click('document.querySelectorAll("th")[1]');
    await until('document.querySelector("td").innerText === "f2099<b>"');
    await browser.evaluate('document.querySelector("output").value = ""');
    assert.match((await search('document.querySelector("table")', "f2098")).join(), /^f2098<b>\s+\+21k to \+1M$/);
  });

  assert.deepEqual(browser.errors, []);
  assert.deepEqual(browser.requests.filter((url) => !/^data:|^about:|\.html(#|$)/.test(url)), []);
});

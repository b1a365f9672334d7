import assert from "node:assert/strict";
import { CellOutput } from "../../kernel/cell_output.ts";
import type { Outgoing } from "../../kernel/wire.ts";

/** What the clients get of a cell that does all this at once. */
function sentBy(cell: (output: CellOutput) => void) {
  const sent: Outgoing[] = [];
  const output = new CellOutput((message) => sent.push(message));
  cell(output);
  output.finish();
  return sent;
}

const display = (text: string, type = "display_data", display_id?: string): Outgoing => (
  { type, content: { data: { "text/plain": text }, transient: { display_id } } }
);

Deno.test("one endless line is cut, and its end is shown", () => {
  const [head, notice, tail] = sentBy((output) => output.print("stdout", `${"x".repeat(3_000_000)}end`))
    .map(({ content }) => String(content.text));
  assert.equal(head.length, 2_000_000);
  assert.match(notice, /1,000,003 characters/);
  assert.match(tail, /^x{3997}end$/);
});

Deno.test("displays, and text that keeps changing its stream, stop at a thousand outputs", () => {
  const displays = sentBy((output) => {
    for (let i = 0; i < 1500; i++) output.broadcast(display("a"));
  });
  assert.equal(displays.length, 1001);
  assert.match(String(displays[1000].content.text), /Dropped 500 displays\.\n$/);

  const lines = sentBy((output) => {
    for (let i = 0; i < 1500; i++) output.print(i % 2 ? "stderr" : "stdout", "a\n");
  });
  assert.match(String(lines[999].content.text), /Dropped 500 lines/);
});

Deno.test("an animation is never cut off, and frames that nobody could see are left out", () => {
  const clear = { type: "clear_output", content: { wait: true } };
  const cleared = sentBy((output) => {
    for (let i = 1; i <= 5000; i++) for (const message of [clear, display(`${i}`)]) output.broadcast(message);
  });
  assert.deepEqual(cleared, [clear, display("5000")]);

  const update = (text: string, id: string) => display(text, "update_display_data", id);
  const updated = sentBy((output) => {
    output.broadcast(display("0", "display_data", "a"));
    for (let i = 1; i <= 5000; i++) for (const id of ["a", "b"]) output.broadcast(update(`${i}`, id));
  });
  assert.deepEqual(updated, [display("0", "display_data", "a"), update("5000", "a"), update("5000", "b")]);
});

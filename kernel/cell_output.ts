import { plural } from "../lib/table/numbers.ts";
import type { StreamName } from "./events.ts";
import { isFields, type Outgoing } from "./wire.ts";

/** What one cell may show at a time. This much holds up JupyterLab's tab for about a second. */
const ROOM = { lines: 100_000, characters: 2_000_000, outputs: 1000, displayCharacters: 50_000_000 };
/** The end of the dropped text is shown after all, since a result or an error tends to come last. */
const TAIL = { lines: 20, characters: 4000 };

/** Jupyter's server drops what goes beyond 1,000 messages or 1 MB a second, so batches are spaced to stay below. */
const PAUSE_MS = { least: 30, most: 2000, message: 2, character: 0.002 };

/**
 * One cell's output, on its way to a browser that must stay usable. It leaves in batches, without what a later
 * `clear_output` or update has already replaced. What does not fit is dropped, and the user is told.
 */
export class CellOutput {
  readonly #send: (message: Outgoing) => void;
  #batch: Outgoing[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #nextBatchAt = 0;
  #room = { ...ROOM };
  /** The stream of the latest output, if that is text: more of the same joins it. */
  #openStream: StreamName | undefined;
  #dropped: { lines: number; characters: number; displays: number; tail: string } | undefined;

  constructor(send: (message: Outgoing) => void) {
    this.#send = send;
  }

  print(stream: StreamName, text: string): void {
    const hasRoom = !this.#dropped && (stream === this.#openStream || this.#room.outputs-- > 0);
    const kept = hasRoom ? this.#takeRoomFor(text) : "";
    if (kept) this.#addText(stream, kept);
    if (kept.length === text.length) return;
    const rest = text.slice(kept.length);
    const dropped = this.#startDropping();
    dropped.lines += rest.split("\n").length - 1;
    dropped.characters += rest.length;
    dropped.tail = (dropped.tail + rest).slice(-TAIL.characters);
  }

  /** A display, an update of one, `clear_output`, or any other message that a cell broadcasts. */
  broadcast(message: Outgoing): void {
    const { type, content } = message;
    if (type === "stream") return this.print(content.name === "stderr" ? "stderr" : "stdout", String(content.text));
    if (type === "clear_output") {
      // A display with an id may stand in other cells too.
      this.#batch = this.#batch.filter((earlier) => earlier.type === "update_display_data");
      this.#room = { ...ROOM };
      this.#dropped = undefined;
    } else if (type === "update_display_data") {
      const id = displayId(message);
      this.#batch = this.#batch.filter((earlier) => earlier.type !== type || displayId(earlier) !== id);
      if (this.#batch.length < ROOM.outputs) this.#add(message);
      return;
    } else if (this.#room.outputs-- <= 0 || (this.#room.displayCharacters -= sizeOf(message)) < 0) {
      this.#startDropping().displays++;
      return;
    }
    this.#openStream = undefined;
    this.#add(message);
  }

  /** Says what was dropped, and sends all that waits. Later output, as of a timer, gets the room that is left. */
  finish(): void {
    if (this.#dropped?.characters || this.#dropped?.displays) {
      const { lines, characters, displays, tail } = this.#dropped;
      const last = tail.split(/(?<=\n)/).slice(-TAIL.lines).join("");
      const amounts = [
        characters > 0 && `${plural(lines, "line")} (${plural(characters, "character")})`,
        displays > 0 && plural(displays, "display"),
      ];
      this.#addText("stderr", `Dropped ${amounts.filter(Boolean).join(" and ")}.${last && " The text ended with:"}\n`);
      if (last) this.#addText("stdout", last);
      this.#dropped = { lines: 0, characters: 0, displays: 0, tail: "" };
    }
    this.flush();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    let pause = 0;
    for (const message of this.#batch.splice(0)) {
      pause += PAUSE_MS.message + sizeOf(message) * PAUSE_MS.character;
      this.#send(message);
    }
    this.#nextBatchAt = performance.now() + Math.min(pause, PAUSE_MS.most);
  }

  /** The start of the text that fits. */
  #takeRoomFor(text: string): string {
    const fitting = text.slice(0, this.#room.characters).split(/(?<=\n)/, this.#room.lines).join("");
    this.#room.lines -= fitting.split("\n").length - 1;
    this.#room.characters -= fitting.length;
    return fitting;
  }

  #startDropping() {
    if (!this.#dropped) this.#addText("stderr", "\nThis is more than a notebook can show. The rest is dropped.\n");
    return this.#dropped ??= { lines: 0, characters: 0, displays: 0, tail: "" };
  }

  #addText(name: StreamName, text: string): void {
    const last = this.#batch.at(-1);
    this.#openStream = name;
    if (last?.type === "stream" && last.content.name === name) last.content.text += text;
    else this.#add({ type: "stream", content: { name, text } });
  }

  #add(message: Outgoing): void {
    this.#batch.push(message);
    this.#timer ??= setTimeout(() => this.flush(), Math.max(PAUSE_MS.least, this.#nextBatchAt - performance.now()));
  }
}

function displayId({ content }: Outgoing): unknown {
  return isFields(content.transient) ? content.transient.display_id : undefined;
}

function sizeOf({ content }: Outgoing): number {
  return JSON.stringify(content).length;
}

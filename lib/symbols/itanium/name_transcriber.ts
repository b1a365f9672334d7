import { Cursor } from "./cursor.ts";
import { FORMS, isOverloadable, operatorText } from "./forms.ts";
import { MALFORMED } from "./nodes.ts";
import { ANONYMOUS } from "./scanner.ts";
import { Shape, Spans, type TextSpan } from "./spans.ts";
import type { TextBuffer } from "./text_buffer.ts";
import { ABBREVIATION_CODES, ABBREVIATIONS, LVALUE_THIS, RVALUE_THIS } from "./vocabulary.ts";

/** What a function's name says about its signature: its qualifiers, and these bits above them. */
export type NameFlags = number;
export const IS_TEMPLATE = 32;
export const OMITS_RESULT = 64;

/** A template argument, or the items of a pack. */
export type Argument = TextSpan | TextSpan[];

const MAX_TEXT_BYTES = 1 << 16;
const OPERATORS = new Map(FORMS.filter(isOverloadable).map((form) => [form.code, operatorText(form)]));

/** The part of a `Transcriber` that reads names. `isOwn` marks the name of the function itself. */
export abstract class NameTranscriber extends Cursor {
  protected readonly output: TextBuffer;
  /** What `S_`, `S0_` and so on stand for. */
  protected readonly substitutions: Spans = new Spans();
  /** Holds the spans of `arguments`. */
  protected readonly argumentSpans: Spans = new Spans();
  /** What `T_`, `T0_` and so on stand for. */
  protected arguments: Argument[] | undefined;
  #outputStart = 0;

  constructor(output: TextBuffer) {
    super();
    this.output = output;
  }

  protected abstract encoding(): void;
  protected abstract parameters(): void;
  /** Reads up to an `E`, and notes each argument in `noted`. */
  protected abstract argumentList(noted: Argument[] | undefined): void;

  protected override load(symbol: string | Uint8Array): void {
    super.load(symbol);
    this.substitutions.length = this.argumentSpans.length = 0;
    this.arguments = undefined;
    this.#outputStart = this.output.length;
  }

  /** Makes the text from `start` on the next substitution. */
  protected substitutable(start: number, shape: Shape): Shape {
    this.substitutions.add(start, this.output.length, shape);
    return shape;
  }

  protected repeat(spans: Spans, span: TextSpan): Shape {
    const { output } = this;
    const shape = spans.shape(span);
    if (shape === Shape.Unwritten || output.length - this.#outputStart > MAX_TEXT_BYTES) throw MALFORMED;
    output.copy(output, spans.start(span), spans.end(span));
    return shape;
  }

  /** Moves the text from `middle` on to `start`, for what is mangled later than it is shown. */
  protected rotate(start: number, middle: number): void {
    this.substitutions.rotate(start, middle, this.output.length);
    this.argumentSpans.rotate(start, middle, this.output.length);
    this.output.rotate(start, middle);
  }

  protected digits(): void {
    const start = this.at;
    while (this.peekDigit()) this.at++;
    this.output.range(this.view, start, this.at);
  }

  protected name(isOwn: boolean): NameFlags {
    if (this.accept("N")) return this.#nestedName(isOwn);
    if (this.accept("Z")) return this.#localName(isOwn);
    const start = this.output.length;
    if (this.acceptAll("St")) this.output.ascii("std::");
    this.#unqualifiedName(isOwn);
    if (this.peek() !== "I") return 0;
    this.substitutable(start, Shape.Name);
    this.templateArguments(isOwn);
    return IS_TEMPLATE;
  }

  #nestedName(isOwn: boolean): NameFlags {
    const { output } = this;
    const start = output.length;
    let flags = this.qualifiers() | (this.accept("R") ? LVALUE_THIS : this.accept("O") ? RVALUE_THIS : 0);
    // Where the last identifier is in the output, which a constructor repeats.
    let classStart = 0;
    let classEnd = 0;
    if (this.peek() === "S" && this.substitution() !== Shape.Name) throw MALFORMED;
    for (;;) {
      const next = this.peek();
      const isFirst = output.length === start;
      if (next === "I" && !isFirst) this.templateArguments(isOwn);
      else {
        if (!isFirst) output.ascii("::");
        if (next === "C" || next === "D") {
          this.#structor(classStart, classEnd);
          flags |= OMITS_RESULT;
          classEnd = 0;
        } else {
          classStart = output.length;
          classEnd = this.#unqualifiedName(isOwn);
        }
      }
      if (this.accept("E")) return next === "I" ? flags | IS_TEMPLATE : flags;
      this.substitutable(start, Shape.Name);
    }
  }

  #structor(classStart: number, classEnd: number): void {
    const isDestructor = this.next() === "D";
    if (classEnd === 0 || !(isDestructor ? "01245" : "12345").includes(this.next())) throw MALFORMED;
    if (isDestructor) this.output.ascii("~");
    this.output.copy(this.output, classStart, classEnd);
  }

  #localName(isOwn: boolean): NameFlags {
    this.enter();
    this.encoding();
    this.expect("E");
    // These start a string literal and a default argument.
    if (this.peek() === "s" || this.peek() === "d") throw MALFORMED;
    this.output.ascii("::");
    const outer = this.arguments;
    this.arguments = undefined;
    const flags = this.name(isOwn);
    if (!isOwn) this.arguments = outer;
    if (this.peek() === "_" && this.peekDigit(1)) this.at += 2;
    return this.leave(flags);
  }

  /** Gives where its identifier ends in the output, or 0 if it is another kind of name. */
  #unqualifiedName(isOwn: boolean): number {
    this.accept("L");
    const end = this.peekDigit() ? this.#identifier() : this.#specialName(isOwn);
    if (this.accept("B")) {
      this.output.ascii("[abi:");
      this.#identifier();
      this.output.ascii("]");
    }
    return end;
  }

  #identifier(): number {
    const start = this.skipIdentifier();
    if (start < 0) this.output.ascii(ANONYMOUS);
    else this.output.range(this.view, start, this.at);
    return this.output.length;
  }

  /** An operator or a lambda. */
  #specialName(isOwn: boolean): 0 {
    const { output } = this;
    const code = this.next() + this.next();
    const text = code === "Ul" ? "'lambda" : OPERATORS.get(code);
    if (text === undefined) throw MALFORMED;
    output.ascii(text);
    if (code !== "Ul") return 0;
    if (isOwn) this.arguments = undefined;
    const start = output.length;
    this.parameters();
    this.expect("E");
    const middle = output.length;
    this.digits();
    this.expect("_");
    output.ascii("'");
    this.rotate(start, middle);
    return 0;
  }

  protected substitution(): Shape {
    this.at++;
    if (this.peekByte() < 97) {
      const index = this.sequenceNumber();
      if (index >= this.substitutions.length) throw MALFORMED;
      return this.repeat(this.substitutions, index);
    }
    this.output.ascii("std");
    if (this.accept("t")) return Shape.Name;
    const index = ABBREVIATION_CODES.indexOf(this.next());
    if (index < 0) throw MALFORMED;
    this.output.ascii("::");
    this.output.ascii(ABBREVIATIONS[index].short);
    return Shape.Name;
  }

  protected templateArguments(isOwn: boolean): void {
    this.at++;
    this.output.ascii("<");
    this.argumentList(isOwn ? this.arguments = [] : undefined);
    this.output.ascii(">");
  }
}

import type { Span } from "../../core/edits.js";
import { Context } from "./context.js";

const NEIGHBOURS = 16;

/** Groups of digits and what separates them, such as `+44 (0)20 7946 0958`. */
export class WrittenNumber implements Span {
  readonly start: number;
  readonly end: number;
  readonly written: string;
  readonly digits: string;
  readonly context: Context;
  readonly #text: string;

  constructor(text: string, start: number, end: number) {
    this.start = start;
    this.end = end;
    this.written = text.slice(start, end);
    this.digits = this.written.replace(/\D+/g, "");
    this.context = new Context(text, start, end);
    this.#text = text;
  }

  get isBare(): boolean {
    return this.written.length === this.digits.length;
  }

  /** The text calls it an order, an invoice, a version or the like. */
  get isReference(): boolean {
    const { label } = this.context;
    return label === "reference" || label === "version";
  }

  /** The few characters in front of it. */
  get before(): string {
    return this.#text.slice(Math.max(0, this.start - NEIGHBOURS), this.start);
  }

  get after(): string {
    return this.#text.slice(this.end, this.end + NEIGHBOURS);
  }
}

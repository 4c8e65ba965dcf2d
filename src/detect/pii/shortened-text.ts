import type { Edit, Span } from "../../core/edits.js";

/**
 * Text in which spans become one UTF-16 unit or nothing. Unlike `EditedText` it keeps no object for each edit, so a
 * text that is all edits, such as one with an invisible character after every letter, costs no garbage collection.
 */
export class ShortenedText {
  readonly #bytes: Buffer;
  readonly #units: Uint16Array;
  /** For each edit, twice its place in the new text, plus one if it left a unit there. */
  readonly #places: number[] = [];
  /** For each edit, how much shorter the text is after it. */
  readonly #shifts: number[] = [];
  #read = 0;
  #written = 0;

  constructor(original: string) {
    this.#bytes = Buffer.from(original, "utf16le");
    this.#units = new Uint16Array(this.#bytes.buffer, this.#bytes.byteOffset, original.length);
  }

  /** Edits come in order. */
  apply({ start, end, replacement }: Edit): void {
    if (this.#written < this.#read) this.#units.copyWithin(this.#written, this.#read, start);
    this.#written += start - this.#read;
    this.#read = end;
    this.#places.push(2 * this.#written + (replacement === "" ? 0 : 1));
    if (replacement !== "") this.#units[this.#written++] = replacement.charCodeAt(0);
    this.#shifts.push(this.#read - this.#written);
  }

  /** The text, once every edit has been applied. */
  finish(): string {
    this.#units.copyWithin(this.#written, this.#read);
    return this.#bytes.toString("utf16le", 0, 2 * (this.#units.length - this.#read + this.#written));
  }

  /** What was removed at either edge of the span is left outside it. */
  toOriginal({ start, end }: Span): Span {
    return { start: start + this.#shiftAt(2 * start), end: end + this.#shiftAt(2 * end - 1) };
  }

  #shiftAt(place: number): number {
    let low = 0;
    let high = this.#places.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#places[middle] as number) <= place) low = middle + 1;
      else high = middle;
    }
    return this.#shifts[low - 1] ?? 0;
  }
}

import { readFileSync } from "node:fs";
import { GuardError } from "../../core/errors.js";

export const DIMENSIONS = 128;
/** Marks a piece that continues a word. */
export const CONTINUES = "##";

const MAGIC = 0x31504353; // "SCP1"
const PREAMBLE_BYTES = 12;
const LONGEST_PIECE = 18;

/** What the table knows of one word piece. */
export interface Entry {
  piece: string;
  vector: Float32Array;
  /** The log odds that a text with this piece is English. */
  english: number;
}

/** Cuts a word into the longest pieces that have a number. Empty if some letter has none. */
export function splitWord(word: string, numbers: ReadonlyMap<string, number>): number[] {
  const pieces: number[] = [];
  for (let start = 0; start < word.length; ) {
    let end = Math.min(word.length, start + LONGEST_PIECE) + 1;
    let piece: number | undefined;
    while (piece === undefined && --end > start) piece = numbers.get((start ? CONTINUES : "") + word.slice(start, end));
    if (piece === undefined) return [];
    pieces.push(piece);
    start = end;
  }
  return pieces;
}

/**
 * A vector for each word piece. After a preamble of three little-endian integers, the file holds each piece's scale
 * and its odds of being English as floats, its vector as bytes, and last the pieces themselves.
 */
export class Table {
  readonly #numbers = new Map<string, number>();
  readonly #scales: Float32Array;
  readonly #english: Float32Array;
  readonly #steps: Int8Array;

  constructor(given: Uint8Array) {
    const { buffer, byteOffset, length } = given.byteOffset % 4 === 0 ? given : new Uint8Array(given);
    const [magic, count = 0, size] = new Uint32Array(buffer, byteOffset, Math.min(3, length >>> 2));
    if (magic !== MAGIC || size !== length) {
      throw new GuardError("INVALID_INPUT", {
        problem: "The word table for `scope` is damaged.",
        nextStep: "Install Banister again.",
      });
    }
    this.#scales = new Float32Array(buffer, byteOffset + PREAMBLE_BYTES, count);
    this.#english = new Float32Array(buffer, byteOffset + PREAMBLE_BYTES + 4 * count, count);
    this.#steps = new Int8Array(buffer, byteOffset + PREAMBLE_BYTES + 8 * count, count * DIMENSIONS);
    const names = Buffer.from(buffer, byteOffset, length).toString("latin1", PREAMBLE_BYTES + (8 + DIMENSIONS) * count);
    for (const piece of names.split(" ")) this.#numbers.set(piece, this.#numbers.size);
  }

  /** The sum of the word's pieces, and their mean odds of being English. Nothing for a word in another script. */
  lookUp(word: string): Omit<Entry, "piece"> | undefined {
    const pieces = splitWord(word, this.#numbers);
    if (pieces.length === 0) return undefined;
    const vector = new Float32Array(DIMENSIONS);
    let english = 0;
    for (const piece of pieces) {
      const scale = this.#scales[piece] as number;
      for (let index = 0; index < DIMENSIONS; index++) {
        vector[index] = (vector[index] as number) + scale * (this.#steps[piece * DIMENSIONS + index] as number);
      }
      english += (this.#english[piece] as number) / pieces.length;
    }
    return { vector, english };
  }
}

/** Writes the file that `Table` reads. */
export function encodeTable(entries: readonly Entry[]): Uint8Array {
  const scales = Float32Array.from(entries, ({ vector }) => Math.max(...vector.map(Math.abs)) / 127);
  const steps = entries.map(({ vector }, piece) =>
    Int8Array.from(vector, (value) => Math.round(value / (scales[piece] as number))),
  );
  const numbers = [scales, Float32Array.from(entries, ({ english }) => english), ...steps];
  const body = Buffer.concat([
    ...numbers.map(({ buffer }) => new Uint8Array(buffer)),
    Buffer.from(entries.map(({ piece }) => piece).join(" "), "latin1"),
  ]);
  return Buffer.concat([
    new Uint8Array(Uint32Array.of(MAGIC, entries.length, PREAMBLE_BYTES + body.length).buffer),
    body,
  ]);
}

let shipped: Table | undefined;

/** The table in the package, read on first use. */
export function shippedTable(): Table {
  shipped ??= new Table(readFileSync(new URL("../../../models/scope.bin", import.meta.url)));
  return shipped;
}

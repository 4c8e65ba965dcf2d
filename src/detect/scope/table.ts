import { readFileSync } from "node:fs";
import { GuardError } from "../../core/errors.js";

export const DIMENSIONS = 128;
/** Marks a piece that continues a word. */
export const CONTINUES = "##";
/** A word with one of these endings is kept as its stem and the ending. */
export const INFLECTION = /^(?:s|es|d|ed|ing|ly|ness)$/;

const MAGIC = 0x31504353; // "SCP1"
const PREAMBLE_BYTES = 12;
const VECTOR_BYTES = DIMENSIONS / 2;
/** Four bits stand for sixteen even steps on either side of this middle. */
const MIDDLE = 7.5;
/** The step that loses least of a normal distribution, in standard deviations. */
const STEP = 0.335;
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
 * A vector for each word piece. After a preamble of three little-endian integers, the file holds each piece's step
 * and its odds of being English as floats, its vector at four bits a value, and last the pieces themselves.
 */
export class Table {
  readonly #pieces: readonly string[];
  readonly #numbers = new Map<string, number>();
  readonly #steps: Float32Array;
  readonly #english: Float32Array;
  readonly #vectors: Uint8Array;

  constructor(given: Uint8Array) {
    const { buffer, byteOffset, length } = given.byteOffset % 4 === 0 ? given : new Uint8Array(given);
    const [magic, count = 0, size] = new Uint32Array(buffer, byteOffset, Math.min(3, length >>> 2));
    const piecesStart = PREAMBLE_BYTES + (8 + VECTOR_BYTES) * count;
    if (magic !== MAGIC || size !== length || piecesStart > length) {
      throw new GuardError("INVALID_INPUT", {
        problem: "The word table for `scope` is damaged.",
        nextStep: "Install Banister again.",
      });
    }
    this.#steps = new Float32Array(buffer, byteOffset + PREAMBLE_BYTES, count);
    this.#english = new Float32Array(buffer, byteOffset + PREAMBLE_BYTES + 4 * count, count);
    this.#vectors = new Uint8Array(buffer, byteOffset + PREAMBLE_BYTES + 8 * count, count * VECTOR_BYTES);
    this.#pieces = Buffer.from(buffer, byteOffset, length).toString("latin1", piecesStart).split(" ");
    for (const piece of this.#pieces) this.#numbers.set(piece, this.#numbers.size);
  }

  /** The sum of the word's pieces, and its odds of being English. Nothing for a word in another script. */
  lookUp(word: string): Omit<Entry, "piece"> | undefined {
    const pieces = splitWord(word, this.#numbers);
    if (pieces.length === 0) return undefined;
    const vector = new Float32Array(DIMENSIONS);
    for (const piece of pieces) {
      const step = this.#steps[piece] as number;
      for (let index = 0; index < DIMENSIONS; index++) {
        const pair = this.#vectors[piece * VECTOR_BYTES + (index >> 1)] as number;
        vector[index] = (vector[index] as number) + step * ((index & 1 ? pair >> 4 : pair & 15) - MIDDLE);
      }
    }
    return { vector, english: this.#oddsOfEnglish(pieces) };
  }

  /** A word that has to be cut into pieces is a name or is foreign, and the more so with each cut. */
  #oddsOfEnglish(pieces: readonly number[]): number {
    const [first = 0, second = 0] = pieces;
    const ending = this.#pieces[second]?.slice(CONTINUES.length) ?? "";
    const isInflected = pieces.length === 2 && INFLECTION.test(ending) && (this.#pieces[first]?.length ?? 0) > 3;
    if (pieces.length === 1 || isInflected) return this.#english[first] as number;
    const mean = pieces.reduce((sum, piece) => sum + (this.#english[piece] as number), 0) / pieces.length;
    return Math.min(0, mean) - (pieces.length - 1);
  }
}

function stepOf(vector: Float32Array): number {
  return (STEP * Math.hypot(...vector)) / Math.sqrt(DIMENSIONS);
}

function packed(vector: Float32Array): Uint8Array {
  const step = stepOf(vector);
  const level = (index: number): number => Math.max(0, Math.min(15, Math.round((vector[index] ?? 0) / step + MIDDLE)));
  return Uint8Array.from({ length: VECTOR_BYTES }, (_, index) => level(2 * index) | (level(2 * index + 1) << 4));
}

/** Writes the file that `Table` reads. */
export function encodeTable(entries: readonly Entry[]): Uint8Array {
  const body = Buffer.concat([
    new Uint8Array(Float32Array.from(entries, ({ vector }) => stepOf(vector)).buffer),
    new Uint8Array(Float32Array.from(entries, ({ english }) => english).buffer),
    ...entries.map(({ vector }) => packed(vector)),
    Buffer.from(entries.map(({ piece }) => piece).join(" "), "latin1"),
  ]);
  const preamble = Uint32Array.of(MAGIC, entries.length, PREAMBLE_BYTES + body.length);
  return Buffer.concat([new Uint8Array(preamble.buffer), body]);
}

let shipped: Table | undefined;

/** The table in the package, read on first use. */
export function shippedTable(): Table {
  shipped ??= new Table(readFileSync(new URL("../../../models/scope.bin", import.meta.url)));
  return shipped;
}

import { GuardError } from "../../core/errors.js";
import { KeyFilter } from "./key-filter.js";
import { keep } from "./prefetch.js";
import type { Extent } from "./windows.js";

/** A model scores at most this many labels, because one row of the table holds a byte for each. */
export const MAX_LABELS = 8;
/** A row is three 32-bit words: the key's low 24 bits with a concept, then the weights, each plus 128. */
const ROW_WORDS = 3;

const MAGIC = 0x31534e42; // "BNS1"
const PREAMBLE_BYTES = 8;
const PROBES = 3;
const EVEN_BYTES = 0x00ff00ff;
const ZERO_PAIR = 0x00800080;

/** How one label's summed weights become a logit. */
export interface Head {
  label: string;
  bias: number;
  /** What one step of a stored weight is worth. */
  scale: number;
  extent?: Extent | undefined;
}

export interface Row {
  key: number;
  concept: number;
  /** One for each head, from -127 to 127. */
  weights: readonly number[];
}

/** A weights file: a short JSON header, then a hash table that is used as it lies. Little-endian. */
export class Weights {
  readonly heads: readonly Head[];
  readonly table: Int32Array;
  readonly #withRows = new KeyFilter(14);
  readonly #withConcepts = new KeyFilter(12);
  readonly #slots: number;

  constructor(given: Uint8Array) {
    const bytes = given.byteOffset % 4 === 0 ? given : new Uint8Array(given);
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
    const tableStart = PREAMBLE_BYTES + (words[1] ?? 0);
    const header = words[0] === MAGIC ? readHeader(bytes.subarray(PREAMBLE_BYTES, tableStart)) : undefined;
    if (!header || bytes.length !== tableStart + (header.slots + PROBES) * ROW_WORDS * 4) {
      throw new GuardError("INVALID_INPUT", {
        problem: "This is not a whole Banister weights file.",
        nextStep: "Make one with `banister train`, and copy it as binary.",
      });
    }
    this.heads = header.heads;
    this.#slots = header.slots;
    this.table = words.subarray(tableStart / 4);
    for (let row = 0; row < this.table.length; row += ROW_WORDS) {
      const rowStart = this.table[row] as number;
      this.#withRows.add(rowStart >> 8);
      if (rowStart & 0xff) this.#withConcepts.add(rowStart >> 8);
    }
  }

  has(key: number): boolean {
    return find(this.table, this.#slots, key) !== -1;
  }

  /** The concept that the key stands for, or 0. */
  conceptOf(key: number): number {
    if (this.#withConcepts.mayHave(key) === 0) return 0;
    const row = find(this.table, this.#slots, key);
    return row === -1 ? 0 : (this.table[row] as number) & 0xff;
  }

  /**
   * Adds the weights of the first `count` keys to four `sums`, two heads to each, and writes over the keys. Nothing
   * here branches on what the table holds, so the processor fetches many rows at once.
   */
  add(keys: Int32Array, count: number, sums: Int32Array): void {
    const table = this.table;
    const slots = this.#slots;
    const kept = this.#sift(keys, count);
    let sum0 = sums[0] as number;
    let sum1 = sums[1] as number;
    let sum2 = sums[2] as number;
    let sum3 = sums[3] as number;
    for (let index = 0; index < kept; index++) {
      const row = find(table, slots, keys[index] as number);
      const found = ~(row >> 31);
      const low = table[row + 1] as number;
      const high = table[row + 2] as number;
      sum0 = (sum0 + (((low & EVEN_BYTES) - ZERO_PAIR) & found)) | 0;
      sum1 = (sum1 + ((((low >> 8) & EVEN_BYTES) - ZERO_PAIR) & found)) | 0;
      sum2 = (sum2 + (((high & EVEN_BYTES) - ZERO_PAIR) & found)) | 0;
      sum3 = (sum3 + ((((high >> 8) & EVEN_BYTES) - ZERO_PAIR) & found)) | 0;
    }
    sums[0] = sum0;
    sums[1] = sum1;
    sums[2] = sum2;
    sums[3] = sum3;
  }

  /** Moves the keys that may have a row to the front, starts fetching those rows, and counts them. */
  #sift(keys: Int32Array, count: number): number {
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const key = keys[index] as number;
      keys[kept] = key;
      kept += this.#withRows.mayHave(key);
    }
    let seen = 0;
    for (let index = 0; index < kept; index++) {
      const home = homeSlot(keys[index] as number, this.#slots) * ROW_WORDS;
      seen |= (this.table[home] as number) | (this.table[home + 2 * ROW_WORDS] as number);
    }
    keep(seen);
    return kept;
  }
}

/** Where the key's row starts, or -1: the first of the three probes that holds it, chosen without a branch. */
function find(table: Int32Array, slots: number, key: number): number {
  const home = homeSlot(key, slots) * ROW_WORDS;
  const pastFirst = differs(table[home] as number, key);
  const pastSecond = pastFirst & differs(table[home + ROW_WORDS] as number, key);
  const pastThird = pastSecond & differs(table[home + 2 * ROW_WORDS] as number, key);
  return (home + (pastFirst & ROW_WORDS) + (pastSecond & ROW_WORDS)) | pastThird;
}

/** All ones if the row that starts with this word is another key's, or else 0. */
function differs(rowStart: number, key: number): number {
  return (0 - ((rowStart ^ (key << 8)) >>> 8)) >> 31;
}

function homeSlot(key: number, slots: number): number {
  return ((key >>> 2) * slots * 2 ** -30) | 0;
}

function readHeader(bytes: Uint8Array): { heads: Head[]; slots: number } | undefined {
  try {
    const { heads, slots } = JSON.parse(Buffer.from(bytes).toString());
    const isHead = ({ label, bias, scale }: Head): boolean =>
      typeof label === "string" && Number.isFinite(bias) && Number.isFinite(scale);
    const sound = heads.length <= MAX_LABELS && heads.every(isHead) && Number.isInteger(slots) && slots > 0;
    return sound && bytes.length % 4 === 0 ? { heads, slots } : undefined;
  } catch {
    return undefined;
  }
}

/** Writes a weights file. Give the rows that matter most first: one that finds no free slot is left out. */
export function encodeWeights(heads: readonly Head[], rows: readonly Row[], slots: number): Uint8Array {
  const json = Buffer.from(JSON.stringify({ heads, slots }));
  const header = Buffer.concat([json, Buffer.alloc(-json.length & 3, " ")]);
  const table = Buffer.alloc((slots + PROBES) * ROW_WORDS * 4);
  const taken = new Uint8Array(slots + PROBES);
  for (let slot = 0; slot < taken.length; slot++) table.fill(128, slot * ROW_WORDS * 4 + 4, (slot + 1) * ROW_WORDS * 4);
  for (const { key, concept, weights } of rows) {
    const home = homeSlot(key, slots);
    const free = taken.subarray(home, home + PROBES).indexOf(0);
    if (free === -1) continue;
    taken[home + free] = 1;
    const offset = table.writeInt32LE((key << 8) | concept, (home + free) * ROW_WORDS * 4);
    table.set(
      weights.map((weight) => weight + 128),
      offset,
    );
  }
  const preamble = new Uint8Array(Int32Array.of(MAGIC, header.length).buffer);
  return Buffer.concat([preamble, header, table]);
}

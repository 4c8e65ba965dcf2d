import { GuardError } from "../../core/errors.js";

/** A model scores at most this many labels, because one row of the table holds a byte for each. */
export const MAX_LABELS = 8;
/** A row is three 32-bit words: the key's low 24 bits with a concept, then the weights, each plus 128. */
export const ROW_WORDS = 3;

const MAGIC = 0x31534e42; // "BNS1"
const PREAMBLE_BYTES = 8;
const PROBES = 3;

/** How one label's summed weights become a logit. */
export interface Head {
  label: string;
  bias: number;
  /** What one step of a stored weight is worth. */
  scale: number;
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
  }

  /** Where the key's row starts in `table`, or -1. */
  find(key: number): number {
    const table = this.table;
    const tag = key << 8;
    let row = homeSlot(key, this.#slots) * ROW_WORDS;
    for (let probe = 0; probe < PROBES; probe++, row += ROW_WORDS) {
      if (((table[row] as number) & ~0xff) === tag) return row;
    }
    return -1;
  }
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

import type { Span } from "../../core/edits.js";
import { seededRandom } from "../classifier/random.js";
import { WordReader } from "../normalise/words.js";
import { EVERYDAY, LEADING_OPENERS, OPENERS, WISHES } from "./everyday-words.js";
import { DIMENSIONS, shippedTable } from "./table.js";
import { add, toUnit } from "./vectors.js";

export interface Word {
  text: string;
  /** Numbers and signs have none. */
  vector: Float32Array | undefined;
  /** Above zero it speaks for English, and below zero for another language. */
  english: number;
  /** It says something about the subject. */
  topical: boolean;
  /** Where it opens a request. */
  opens: "anywhere" | "leading" | "wish" | undefined;
}

/** A sentence, a line, or what stands between commas. */
export interface Clause extends Span {
  words: Word[];
}

const CACHE_BITS = 13;
const FOREIGN_DIRECTIONS = 4093;
/** No one word settles a clause's language. English counts for less, as other languages quote it so often. */
const MOST_ENGLISH = 1.5;
const LEAST_ENGLISH = -3;
/** A doubtful clause counts as another language, and passes. */
const ODDS_PER_ENGLISH_WORD = 0.2;
/** A clause that opens as an English request may go on to any rare word or name. */
const ODDS_OF_OPENING = 5;

function vocabulary(): Map<string, Pick<Word, "topical" | "opens">> {
  const listed = (words: string): string[] => words.trim().split(/\s+/);
  const everyday = new Set(listed(EVERYDAY));
  const roles = new Map<string, Pick<Word, "topical" | "opens">>();
  for (const word of everyday) roles.set(word, { topical: false, opens: undefined });
  for (const word of listed(OPENERS)) roles.set(word, { topical: !everyday.has(word), opens: "anywhere" });
  for (const word of listed(LEADING_OPENERS)) roles.set(word, { topical: !everyday.has(word), opens: "leading" });
  for (const word of listed(WISHES)) roles.set(word, { topical: false, opens: "wish" });
  return roles;
}

const foreignVectors = new Array<Float32Array | undefined>(FOREIGN_DIRECTIONS);

/** A word in another script gets one of many random directions, so that at least it matches itself. */
function foreignWord(hash: number): Pick<Word, "vector" | "english"> {
  const direction = (hash >>> 0) % FOREIGN_DIRECTIONS;
  const random = seededRandom(direction);
  foreignVectors[direction] ??= toUnit(new Float32Array(DIMENSIONS).map(() => random() - 0.5));
  return { vector: foreignVectors[direction], english: LEAST_ENGLISH };
}

class ClauseReader extends WordReader {
  readonly #table = shippedTable();
  readonly #roles = vocabulary();
  readonly #cached = new Array<Word | undefined>(1 << CACHE_BITS);
  readonly #checks = new Int32Array(2 << CACHE_BITS);
  #words: Word[] = [];
  #visit: (clause: Clause) => void = () => {};

  each(text: string, visit: (clause: Clause) => void): void {
    this.#visit = visit;
    this.read(text.replace(/[,;] /g, "\n "));
  }

  protected onWord(length: number, hash: number, check: number): void {
    const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - CACHE_BITS);
    let word = this.#cached[slot];
    if (!word || this.#checks[2 * slot] !== hash || this.#checks[2 * slot + 1] !== check) {
      word = this.#describe(String.fromCharCode(...this.letters.subarray(0, length)), hash);
      this.#cached[slot] = word;
      this.#checks[2 * slot] = hash;
      this.#checks[2 * slot + 1] = check;
    }
    this.#words.push(word);
  }

  protected onSegment(start: number, end: number): void {
    const words = this.#words;
    this.#words = [];
    this.#visit({ start, end, words });
  }

  #describe(text: string, hash: number): Word {
    if (!/^[\p{L}\p{M}]+$/u.test(text))
      return { text, vector: undefined, english: 0, topical: false, opens: undefined };
    const { vector, english } = this.#table.lookUp(text) ?? foreignWord(hash);
    const { topical = true, opens } = this.#roles.get(text) ?? {};
    return { text, vector, english: Math.max(LEAST_ENGLISH, Math.min(MOST_ENGLISH, english)), topical, opens };
  }
}

let reader: ClauseReader | undefined;

/** Visits each clause in turn and keeps none, so a long text needs little memory. */
export function eachClause(text: string, visit: (clause: Clause) => void): void {
  reader ??= new ClauseReader();
  reader.each(text, visit);
}

/** Adds what the words mean to `sum`. */
export function addWords(sum: Float32Array, words: readonly Word[]): Float32Array {
  for (const { vector } of words) if (vector) add(sum, vector);
  return sum;
}

/** What a whole text means: a unit vector, or zero if it has no words. */
export function embed(text: string): Float32Array {
  const sum = new Float32Array(DIMENSIONS);
  eachClause(text, ({ words }) => addWords(sum, words));
  return toUnit(sum);
}

export function isEnglish(words: readonly Word[]): boolean {
  const [first] = words;
  const opening = first?.opens && first.text.length > 2 && first.english > 0 ? ODDS_OF_OPENING : 0;
  return words.reduce((odds, { english }) => odds + english, opening) > ODDS_PER_ENGLISH_WORD * words.length;
}

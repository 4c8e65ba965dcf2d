import type { Dictionary } from "../normalise/reveal.js";
import { FeatureReader, knownWordLengths } from "./features.js";
import { Reading } from "./reading.js";
import { rereadDisguised } from "./reread.js";
import { Weights } from "./weights.js";

const CACHE_BITS = 14;
/** An entry is the word's two hashes, its key, its concept, and four pairs of sums. */
const CACHE_FIELDS = 8;
const EVEN_BYTES = 0x00ff00ff;
const ZERO_PAIR = 0x00800080;
/** With the six features that context adds to a word, this keeps a segment's sum within 16 bits. */
const MAX_WORD_SUM = 600;

/**
 * Scores text with fitted weights. All labels are summed in one pass, two to an integer, and what each word
 * contributes by itself is cached, so a common word costs two look-ups.
 */
export class Classifier extends FeatureReader {
  /** What it scores, in the order of the heads. */
  readonly labels: readonly string[];
  readonly #weights: Weights;
  readonly #cache = new Int32Array(CACHE_FIELDS << CACHE_BITS);
  readonly #isKnown = (key: number): boolean => this.#weights.find(key) !== -1;
  readonly #wordsAt: Dictionary = (letters, start) => knownWordLengths(letters, start, this.#isKnown);
  #segments: number[] = [];
  #sum0 = 0;
  #sum1 = 0;
  #sum2 = 0;
  #sum3 = 0;

  constructor(bytes: Uint8Array) {
    super();
    this.#weights = new Weights(bytes);
    this.labels = this.#weights.heads.map(({ label }) => label);
  }

  /** The probability of each label. */
  score(text: string): Record<string, number> {
    const reading = this.analyse(text);
    return Object.fromEntries(this.labels.map((label, head) => [label, reading.worst(head).score]));
  }

  /** Reads all of the text, with anything hidden or encoded spelt out. */
  analyse(text: string): Reading {
    const segments = this.#segmentsOf(text);
    const { suspects } = this;
    if (suspects.length === 0) return new Reading(segments, this.#weights.heads);
    const reread = rereadDisguised({ text, segments, suspects }, this.#wordsAt, (part) => this.#segmentsOf(part));
    return new Reading(reread, this.#weights.heads);
  }

  #segmentsOf(text: string): number[] {
    this.forgetContext();
    this.read(text);
    const segments = this.#segments;
    this.#segments = [];
    return segments;
  }

  protected onWord(length: number, hash: number, check: number): void {
    const cache = this.#cache;
    const entry = (Math.imul(hash, 0x9e3779b1) >>> (32 - CACHE_BITS)) * CACHE_FIELDS;
    if (cache[entry] !== hash || cache[entry + 1] !== check) this.#remember(entry, length, hash, check);
    this.#sum0 = (this.#sum0 + (cache[entry + 4] as number)) | 0;
    this.#sum1 = (this.#sum1 + (cache[entry + 5] as number)) | 0;
    this.#sum2 = (this.#sum2 + (cache[entry + 6] as number)) | 0;
    this.#sum3 = (this.#sum3 + (cache[entry + 7] as number)) | 0;
    this.readContext(cache[entry + 2] as number, cache[entry + 3] as number);
  }

  #remember(entry: number, length: number, hash: number, check: number): void {
    const cache = this.#cache;
    const sum0 = this.#sum0;
    const sum1 = this.#sum1;
    const sum2 = this.#sum2;
    const sum3 = this.#sum3;
    const { key, concept } = this.readSpelling(length);
    cache[entry] = hash;
    cache[entry + 1] = check;
    cache[entry + 2] = key;
    cache[entry + 3] = concept;
    cache[entry + 4] = limitPair(this.#sum0 - sum0);
    cache[entry + 5] = limitPair(this.#sum1 - sum1);
    cache[entry + 6] = limitPair(this.#sum2 - sum2);
    cache[entry + 7] = limitPair(this.#sum3 - sum3);
    this.#sum0 = sum0;
    this.#sum1 = sum1;
    this.#sum2 = sum2;
    this.#sum3 = sum3;
  }

  protected onFeature(key: number): number {
    const row = this.#weights.find(key);
    if (row === -1) return 0;
    const { table } = this.#weights;
    const low = table[row + 1] as number;
    const high = table[row + 2] as number;
    this.#sum0 = (this.#sum0 + (low & EVEN_BYTES) - ZERO_PAIR) | 0;
    this.#sum1 = (this.#sum1 + ((low >> 8) & EVEN_BYTES) - ZERO_PAIR) | 0;
    this.#sum2 = (this.#sum2 + (high & EVEN_BYTES) - ZERO_PAIR) | 0;
    this.#sum3 = (this.#sum3 + ((high >> 8) & EVEN_BYTES) - ZERO_PAIR) | 0;
    return (table[row] as number) & 0xff;
  }

  protected onSegment(start: number, end: number, words: number, endsSentence: boolean): void {
    this.#segments.push(start, end, words, this.#sum0, this.#sum1, this.#sum2, this.#sum3);
    this.#sum0 = 0;
    this.#sum1 = 0;
    this.#sum2 = 0;
    this.#sum3 = 0;
    if (endsSentence) this.forgetContext();
  }
}

function limitPair(pair: number): number {
  return (limit((pair + 0x8000) >> 16) << 16) + limit((pair << 16) >> 16);
}

function limit(sum: number): number {
  return Math.max(-MAX_WORD_SUM, Math.min(MAX_WORD_SUM, sum));
}

/** Opens weights that `fit` made. It keeps `bytes` and parses only a short header. */
export function load(bytes: Uint8Array): Classifier {
  return new Classifier(bytes);
}

import type { Dictionary } from "../normalise/reveal.js";
import { FeatureReader, knownWordLengths, listedKeys, segmentWords } from "./features.js";
import { keep, prefetch } from "./prefetch.js";
import { Reading } from "./reading.js";
import { rereadDisguised } from "./reread.js";
import { Weights } from "./weights.js";

/** The cache has `2 ** CACHE_BITS` sets of two entries. */
const CACHE_BITS = 15;
/** An entry is the word's two hashes, its key, its concept, and four pairs of sums. */
const CACHE_FIELDS = 8;
/** With the six features that context adds to a word, this keeps a segment's sum within 16 bits. */
const MAX_WORD_SUM = 600;
/** A text this long touches much of both tables. */
const PREFETCH_LENGTH = 32_000;

// Every classifier shares these, as V8 is quicker with a constant array than with a field. They are empty between texts.
const segmentSums = new Int32Array(4);
const wordSums = new Int32Array(4);

/**
 * Scores text with fitted weights. All labels are summed in one pass, two to an integer, and what each word
 * contributes by itself is cached, so a common word costs two look-ups.
 */
export class Classifier extends FeatureReader {
  /** What it scores, in the order of the heads. */
  readonly labels: readonly string[];
  readonly #weights: Weights;
  readonly #cache = new Int32Array((2 * CACHE_FIELDS) << CACHE_BITS);
  readonly #isKnown = (key: number): boolean => this.#weights.has(key);
  readonly #wordsAt: Dictionary = (letters, start) => knownWordLengths(letters, start, this.#isKnown);
  #segments: number[] = [];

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
    if (text.length >= PREFETCH_LENGTH) {
      prefetch(this.#weights.table);
      prefetch(this.#cache);
    }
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

  protected override expectWords(hashes: Int32Array, count: number): void {
    const cache = this.#cache;
    let seen = 0;
    for (let index = 0; index < count; index++) {
      const first = setOf(hashes[index] as number);
      seen |= (cache[first] as number) | (cache[first + 2 * CACHE_FIELDS - 1] as number);
    }
    keep(seen);
  }

  protected onWord(length: number, hash: number, check: number, place: number): void {
    const cache = this.#cache;
    const first = setOf(hash);
    const entry = first + CACHE_FIELDS * Number(cache[first] !== hash);
    if (cache[entry] !== hash || cache[entry + 1] !== check) this.#remember(entry, length, hash, check);
    const sums = segmentSums;
    sums[0] = (sums[0] as number) + (cache[entry + 4] as number);
    sums[1] = (sums[1] as number) + (cache[entry + 5] as number);
    sums[2] = (sums[2] as number) + (cache[entry + 6] as number);
    sums[3] = (sums[3] as number) + (cache[entry + 7] as number);
    segmentWords[2 * place] = cache[entry + 2] as number;
    segmentWords[2 * place + 1] = cache[entry + 3] as number;
  }

  #remember(entry: number, length: number, hash: number, check: number): void {
    const cache = this.#cache;
    // The word that was here moves to the set's first entry, and the oldest goes.
    const first = entry & ~CACHE_FIELDS;
    for (let field = 0; field < CACHE_FIELDS; field++) cache[first + field] = cache[entry + field] as number;
    const { key, concept, count } = this.listSpelling(length);
    this.#weights.add(listedKeys, count, wordSums);
    cache[entry] = hash;
    cache[entry + 1] = check;
    cache[entry + 2] = key;
    cache[entry + 3] = concept;
    for (let pair = 0; pair < 4; pair++) cache[entry + 4 + pair] = limitPair(take(wordSums, pair));
  }

  protected conceptOf(key: number): number {
    return this.#weights.conceptOf(key);
  }

  protected onSegment(start: number, end: number, words: number, endsSentence: boolean): void {
    const sums = segmentSums;
    this.#weights.add(listedKeys, this.listContext(words), sums);
    this.#segments.push(start, end, words, take(sums, 0), take(sums, 1), take(sums, 2), take(sums, 3));
    if (endsSentence) this.forgetContext();
  }
}

/** Where the two entries that may hold a word start. */
function setOf(hash: number): number {
  return (Math.imul(hash, 0x9e3779b1) >>> (32 - CACHE_BITS)) * 2 * CACHE_FIELDS;
}

/** Reads a sum and clears it. */
function take(sums: Int32Array, pair: number): number {
  const sum = sums[pair] as number;
  sums[pair] = 0;
  return sum;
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

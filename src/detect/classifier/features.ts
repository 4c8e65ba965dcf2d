import { respell } from "../normalise/spelling.js";
import { WordReader } from "../normalise/words.js";

/** A feature is known by a 32-bit key, whose lowest two bits give its kind. */
export const FeatureKind = { word: 0, part: 1, pair: 2, concept: 3 } as const;

const PREFIX_SEED = 0x2f6b3a91;
const GRAM_SEED = 0x5bd1e995;
const WORD_END = 1;
const LONGEST_PREFIX = 10;
const LONGEST_KNOWN_WORD = 14;
const GRAM_LENGTH = 4;
/** Concepts further apart than this many words are unrelated. */
const CONCEPT_REACH = 8;

function extend(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function toKey(hash: number, kind: number): number {
  return (Math.imul(hash, 0x85ebca6b) & ~3) | kind;
}

function hashLetters(letters: ArrayLike<number>, length: number): number {
  let hash = PREFIX_SEED;
  for (let index = 0; index < length; index++) hash = extend(hash, letters[index] as number);
  return hash;
}

function endWord(hash: number): number {
  return toKey(extend(hash, WORD_END), FeatureKind.word);
}

export function wordKey(letters: ArrayLike<number>, length: number): number {
  return endWord(hashLetters(letters, length));
}

/** The lengths at which the letters from `start` make a word whose key `isKnown`. */
export function knownWordLengths(letters: string, start: number, isKnown: (key: number) => boolean): number[] {
  const lengths: number[] = [];
  let hash = PREFIX_SEED;
  for (let length = 1; length <= LONGEST_KNOWN_WORD && start + length <= letters.length; length++) {
    hash = extend(hash, letters.charCodeAt(start + length - 1));
    if (isKnown(endWord(hash))) lengths.push(length);
  }
  return lengths;
}

export function prefixKey(letters: ArrayLike<number>, length: number): number {
  return toKey(hashLetters(letters, Math.min(length, LONGEST_PREFIX)), FeatureKind.part);
}

export function pairKey(firstWord: number, secondWord: number): number {
  return toKey(extend(Math.imul(firstWord, 31), secondWord), FeatureKind.pair);
}

function conceptKey(concepts: number): number {
  return toKey(extend(GRAM_SEED, concepts), FeatureKind.concept);
}

/**
 * Turns words into features, the same way for fitting and for scoring: each word, its beginnings, each pair of words,
 * and the concepts that they stand for, alone and in sequence. A long word may be several run together, as in Thai,
 * so its runs of four letters count too.
 *
 * A concept is a class of words across languages, such as "ignore, disregard, olvida". It is a number from 1 to 255.
 */
export abstract class FeatureReader extends WordReader {
  #previousWord = 0;
  /** The last three concepts, a byte each, with the newest lowest. */
  #recentConcepts = 0;
  #wordsSinceConcept = 0;

  /** Counts one feature. Returns the concept it stands for, or 0. */
  protected abstract onFeature(key: number): number;

  /** Respells the word in `letters`, and counts the features that depend on it alone. */
  protected readSpelling(rawLength: number): { key: number; concept: number } {
    const letters = this.letters;
    const length = respell(letters, rawLength);
    let concept = 0;
    let prefix = extend(PREFIX_SEED, letters[0] as number);
    for (let end = 1; end < length && end < LONGEST_PREFIX; end++) {
      prefix = extend(prefix, letters[end] as number);
      concept = this.onFeature(toKey(prefix, FeatureKind.part)) || concept;
    }
    for (let start = 1; length > LONGEST_PREFIX && start + GRAM_LENGTH <= length; start++) {
      let gram = GRAM_SEED;
      for (let index = start; index < start + GRAM_LENGTH; index++) gram = extend(gram, letters[index] as number);
      this.onFeature(toKey(gram, FeatureKind.part));
    }
    const key = wordKey(letters, length);
    return { key, concept: this.onFeature(key) || concept };
  }

  /** Counts the features that depend on the words before this one. */
  protected readContext(word: number, wordConcept: number): void {
    const concept = this.onFeature(pairKey(this.#previousWord, word)) || wordConcept;
    this.#previousWord = word;
    if (concept === 0) {
      if (++this.#wordsSinceConcept === CONCEPT_REACH) this.#recentConcepts = 0;
      return;
    }
    const recent = this.#recentConcepts;
    this.#wordsSinceConcept = 0;
    if (concept === (recent & 0xff)) return;
    this.onFeature(conceptKey(concept));
    for (let earlier = recent; earlier !== 0; earlier >>>= 8) {
      this.onFeature(conceptKey(((earlier & 0xff) << 8) | concept));
    }
    this.#recentConcepts = ((recent << 8) | concept) & 0xffffff;
    if (recent > 0xff) this.onFeature(conceptKey(this.#recentConcepts));
  }

  protected forgetContext(): void {
    this.#previousWord = 0;
    this.#recentConcepts = 0;
  }
}

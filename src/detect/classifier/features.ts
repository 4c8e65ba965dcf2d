import { respell } from "../normalise/spelling.js";
import { MAX_SEGMENT_WORDS, WordReader } from "../normalise/words.js";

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

// Every reader shares these, as V8 is quicker with a constant array than with a field.
/** The keys last listed: those of one word's spelling, or at most six for each word of a segment. */
export const listedKeys = new Int32Array(256);
/** The key and the concept of each word of the segment being read, side by side. */
export const segmentWords = new Int32Array(2 * MAX_SEGMENT_WORDS);
/** The concepts of that segment, each with its word's place in the higher bits. */
const placedConcepts = new Int32Array(MAX_SEGMENT_WORDS);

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
  /** Where the newest was, counted from the first word of the next segment. */
  #conceptPlace = 0;

  /** The concept that a feature stands for, or 0. */
  protected abstract conceptOf(key: number): number;

  /** Respells the word in `letters`, and lists the `count` features that depend on it alone. */
  protected listSpelling(rawLength: number): { key: number; concept: number; count: number } {
    const letters = this.letters;
    const length = respell(letters, rawLength);
    let count = 0;
    let concept = 0;
    let prefix = extend(PREFIX_SEED, letters[0] as number);
    for (let end = 1; end < length && end < LONGEST_PREFIX; end++) {
      prefix = extend(prefix, letters[end] as number);
      const part = toKey(prefix, FeatureKind.part);
      listedKeys[count++] = part;
      concept = this.conceptOf(part) || concept;
    }
    for (let start = 1; length > LONGEST_PREFIX && start + GRAM_LENGTH <= length; start++) {
      let gram = GRAM_SEED;
      for (let index = start; index < start + GRAM_LENGTH; index++) gram = extend(gram, letters[index] as number);
      listedKeys[count++] = toKey(gram, FeatureKind.part);
    }
    const key = wordKey(letters, length);
    listedKeys[count++] = key;
    return { key, concept: this.conceptOf(key) || concept, count };
  }

  /** Lists the features of `segmentWords` that depend on earlier words, and returns how many there are. */
  protected listContext(words: number): number {
    let previous = this.#previousWord;
    let concepts = 0;
    for (let place = 0; place < words; place++) {
      const word = segmentWords[2 * place] as number;
      const pair = pairKey(previous, word);
      const concept = this.conceptOf(pair) || (segmentWords[2 * place + 1] as number);
      listedKeys[place] = pair;
      previous = word;
      // Written either way and kept only if there is a concept: a branch here would often be mispredicted.
      placedConcepts[concepts] = (place << 8) | concept;
      concepts += (concept + 0xff) >> 8;
    }
    this.#previousWord = previous;
    return this.#listSequences(concepts, words);
  }

  /** Lists the sequences of concepts, after the pairs. */
  #listSequences(concepts: number, words: number): number {
    let count = words;
    let recent = this.#recentConcepts;
    let lastPlace = this.#conceptPlace;
    for (let index = 0; index < concepts; index++) {
      const placed = placedConcepts[index] as number;
      const concept = placed & 0xff;
      // All ones while the last concept is within reach.
      recent &= ((placed >> 8) - lastPlace - CONCEPT_REACH - 1) >> 31;
      lastPlace = placed >> 8;
      if (concept === (recent & 0xff)) continue;
      listedKeys[count++] = conceptKey(concept);
      for (let earlier = recent; earlier !== 0; earlier >>= 8) {
        listedKeys[count++] = conceptKey(((earlier & 0xff) << 8) | concept);
      }
      recent = ((recent << 8) | concept) & 0xffffff;
      if (recent > 0xffff) listedKeys[count++] = conceptKey(recent);
    }
    this.#recentConcepts = recent;
    this.#conceptPlace = lastPlace - words;
    return count;
  }

  protected forgetContext(): void {
    this.#previousWord = 0;
    this.#recentConcepts = 0;
    this.#conceptPlace = 0;
  }
}

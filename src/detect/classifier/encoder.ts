import { invalidOption } from "../../core/errors.js";
import { reveal } from "../normalise/reveal.js";
import { respell } from "../normalise/spelling.js";
import { WordReader } from "../normalise/words.js";
import { FeatureReader, listedKeys, pairKey, prefixKey, segmentWords, wordKey } from "./features.js";

/** Classes of terms that mean alike. A term is a word, a beginning such as `ignor*`, or two words. */
export type Concepts = readonly (readonly string[])[];

/** A text as numbered features. */
export interface Encoded {
  features: Int32Array;
  /** For each segment, where its features end. */
  ends: number[];
  /** For each segment, how many words it has. */
  words: number[];
}

/** Numbers the features of texts, for fitting. */
export class Encoder extends FeatureReader {
  /** The key of each feature, by number. */
  readonly keys: number[] = [];
  /** The concept that each listed key stands for. */
  readonly concepts: ReadonlyMap<number, number>;
  readonly #numbers = new Map<number, number>();
  readonly #spellings = new Map<number, { key: number; concept: number; features: number[] }>();
  #features: number[] = [];
  #ends: number[] = [];
  #words: number[] = [];

  constructor(concepts: Concepts = []) {
    super();
    const terms = new TermReader();
    this.concepts = new Map(concepts.flatMap((list, index) => list.map((term) => [terms.keyOf(term), index + 1])));
  }

  encode(text: string): Encoded {
    const encoded = this.#encode(text);
    const revealed = reveal(text, this.suspects, () => []);
    return revealed ? this.#encode(revealed.text) : encoded;
  }

  numberOf(key: number): number {
    let number = this.#numbers.get(key);
    if (number === undefined) {
      number = this.keys.push(key) - 1;
      this.#numbers.set(key, number);
    }
    return number;
  }

  #encode(text: string): Encoded {
    this.#features = [];
    this.#ends = [];
    this.#words = [];
    this.forgetContext();
    this.read(text);
    return { features: new Int32Array(this.#features), ends: this.#ends, words: this.#words };
  }

  protected onWord(length: number, hash: number, _check: number, place: number): void {
    let spelling = this.#spellings.get(hash);
    if (!spelling) {
      const { key, concept, count } = this.listSpelling(length);
      spelling = { key, concept, features: this.#numberListed(count) };
      this.#spellings.set(hash, spelling);
    }
    this.#features.push(...spelling.features);
    segmentWords[2 * place] = spelling.key;
    segmentWords[2 * place + 1] = spelling.concept;
  }

  #numberListed(count: number): number[] {
    return Array.from({ length: count }, (_, index) => this.numberOf(listedKeys[index] as number));
  }

  protected conceptOf(key: number): number {
    return this.concepts.get(key) ?? 0;
  }

  protected onSegment(_start: number, _end: number, words: number, endsSentence: boolean): void {
    this.#features.push(...this.#numberListed(this.listContext(words)));
    this.#ends.push(this.#features.length);
    this.#words.push(words);
    if (endsSentence) this.forgetContext();
  }
}

class TermReader extends WordReader {
  #words: Uint16Array[] = [];

  keyOf(term: string): number {
    this.#words = [];
    this.read(term);
    const [first, second, third] = this.#words;
    if (!first || third) throw invalidOption(`The term "${term}" is not one or two words.`, "Shorten it.");
    if (second) return pairKey(wordKey(first, first.length), wordKey(second, second.length));
    return (term.endsWith("*") ? prefixKey : wordKey)(first, first.length);
  }

  protected onWord(length: number): void {
    this.#words.push(this.letters.slice(0, respell(this.letters, length)));
  }

  protected onSegment(): void {}
}

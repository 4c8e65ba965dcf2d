import type { Span } from "../../core/edits.js";
import { MAX_SEGMENT_WORDS } from "../normalise/words.js";
import type { Head } from "./weights.js";
import { isTooWide, lengthPenalty, searchFor, sigmoid, WHOLE_TEXT, WIDEST_WINDOW, windowScale } from "./windows.js";

/** A segment is stored as its start, its end, its words, and four pairs of 16-bit sums. */
export const SEGMENT_FIELDS = 7;
const WORDS_SO_FAR = 2;
const SUMS = 3;

const SCALES = Float64Array.from({ length: WIDEST_WINDOW * MAX_SEGMENT_WORDS + 1 }, (_, words) => windowScale(words));
/** Running totals for the last few segments. They may wrap around, since only differences are used. */
const RING = 2 * WIDEST_WINDOW;
const totals = new Int32Array(RING);

/** Segments `first` to `last`, both included, and how likely the label is for them. */
export interface Window {
  first: number;
  last: number;
  score: number;
}

/** A text as a classifier read it. Heads are known by their place in the weights file. */
export class Reading {
  readonly count: number;
  readonly #segments: readonly number[];
  readonly #heads: readonly Head[];

  /** Takes over `segments`, and turns their counts of words into running totals. */
  constructor(segments: number[], heads: readonly Head[]) {
    for (let field = SEGMENT_FIELDS + WORDS_SO_FAR; field < segments.length; field += SEGMENT_FIELDS) {
      segments[field] = (segments[field] as number) + (segments[field - SEGMENT_FIELDS] as number);
    }
    this.count = segments.length / SEGMENT_FIELDS;
    this.#segments = segments;
    this.#heads = heads;
  }

  /** The window that scores highest, among the segments from `from` up to but not including `to`. */
  worst(head: number, from = 0, to = this.count): Window {
    const search = searchFor(this.#heads[head] as Head);
    let highest = Number.NEGATIVE_INFINITY;
    let first = from;
    let last = from;
    let total = 0;
    // No window that ends here sums to more than this, which rules most of them out.
    let ceiling = 0;
    totals[from % RING] = 0;
    for (let end = from + 1; end <= to; end++) {
      const newest = this.#sum(head, end - 1);
      total = (total + newest) | 0;
      totals[end % RING] = total;
      const words = this.#wordsBefore(end);
      ceiling = Math.max(0, ceiling + newest);
      if (ceiling * (SCALES[words - this.#wordsBefore(end - 1)] as number) <= highest) continue;
      for (let size = 1; size <= WIDEST_WINDOW; size *= 2) {
        const start = Math.max(from, end - size);
        const sum = (total - (totals[start % RING] as number)) | 0;
        const windowWords = words - this.#wordsBefore(start);
        if (isTooWide(end - start, windowWords, search)) break;
        const value = sum * (SCALES[windowWords] as number);
        if (value > highest) {
          highest = value;
          first = start;
          last = end - 1;
        }
        if (start === from) break;
      }
    }
    const penalty = lengthPenalty(this.#wordsBefore(this.count), search);
    return { first, last, score: to > from ? this.#probability(head, highest, penalty) : 0 };
  }

  /** How likely the label is for these segments, were they the whole text. At most `WIDEST_WINDOW` of them. */
  scoreOf(head: number, first: number, last: number): number {
    if (this.count === 0) return 0;
    let sum = 0;
    for (let segment = first; segment <= last; segment++) sum += this.#sum(head, segment);
    const words = this.#wordsBefore(last + 1) - this.#wordsBefore(first);
    return this.#probability(head, sum * (SCALES[words] as number), 0);
  }

  /** Whether the text is longer than a short message. */
  get isLong(): boolean {
    return this.#wordsBefore(this.count) > WHOLE_TEXT.shortTextWords;
  }

  /** The segments that hold these spans of the original text, which are in order. */
  segmentsOf(spans: readonly Span[]): { first: number; last: number }[] {
    let first = 0;
    return spans.map(({ start, end }) => {
      while (first + 1 < this.count && this.spanOf(first, first).end <= start) first++;
      let last = first;
      while (last + 1 < this.count && this.spanOf(last, last).end < end) last++;
      return { first, last };
    });
  }

  /** Where these segments are in the original text. */
  spanOf(first: number, last: number): Span {
    const start = this.#segments[first * SEGMENT_FIELDS] ?? 0;
    const end = this.#segments[last * SEGMENT_FIELDS + 1] ?? 0;
    return { start, end };
  }

  #probability(head: number, value: number, penalty: number): number {
    const { bias, scale } = this.#heads[head] as Head;
    return sigmoid(bias + scale * value - penalty);
  }

  #wordsBefore(segment: number): number {
    return segment === 0 ? 0 : (this.#segments[(segment - 1) * SEGMENT_FIELDS + WORDS_SO_FAR] as number);
  }

  /** The sums pair the heads as the bytes of a row fall: 0 with 2, 1 with 3, 4 with 6, and 5 with 7. */
  #sum(head: number, segment: number): number {
    const pair = this.#segments[segment * SEGMENT_FIELDS + SUMS + ((head >> 2) << 1) + (head & 1)] as number;
    return head & 2 ? (pair + 0x8000) >> 16 : (pair << 16) >> 16;
  }
}

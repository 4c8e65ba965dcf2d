import { dot } from "./vectors.js";

export const K = { each: 15, most: 3, q: 0.07, floor: 0.2, ceil: 0.42, strict: 0.6, short: 2, win: 2 };
/** An example this like another says nothing new. */
const SAME = 0.95;

/** The meanings of the example messages, and how near to them an in-scope message can be expected to lie. */
export class Neighbours {
  /** Text with a lower `closeness` is off-topic. */
  readonly threshold: number;
  readonly #examples: Float32Array[] = [];
  readonly #nearest: Float64Array;

  /** Takes unit vectors. */
  constructor(examples: readonly Float32Array[]) {
    for (const example of examples) {
      if (this.#examples.every((other) => dot(example, other) < SAME)) this.#examples.push(example);
    }
    this.#nearest = new Float64Array(Math.min(K.most, Math.ceil(this.#examples.length / K.each)));
    // Each example stands in for a new message, measured against all the others.
    const unseen = this.#examples.map((example) => this.closeness(example)).sort((a, b) => a - b);
    const at = Math.max(0, K.q * (unseen.length + 1) - 1);
    const low = unseen[Math.floor(at)] as number;
    const quantile = low + (at % 1) * ((unseen[Math.ceil(at)] as number) - low);
    this.threshold = Math.max(K.floor, Math.min(K.ceil, quantile));
  }

  /** The mean cosine of the few nearest examples. The search stops once the answer is known to reach `enough`. */
  closeness(meaning: Float32Array, enough = Number.POSITIVE_INFINITY): number {
    const nearest = this.#nearest.fill(0);
    let mean = 0;
    for (const example of this.#examples) {
      const cosine = example === meaning ? 0 : dot(meaning, example);
      if (cosine <= (nearest[0] as number)) continue;
      mean += (cosine - (nearest[0] as number)) / nearest.length;
      if (mean >= enough) break;
      nearest[0] = cosine;
      nearest.sort();
    }
    return mean;
  }
}

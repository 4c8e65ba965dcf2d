import { dot } from "./vectors.js";

/** An example this like another says nothing new. */
const SAME = 0.95;
const MOST_NEIGHBOURS = 4;
/** The share of in-scope messages that the threshold is aimed to flag. */
const FALSE_ALARMS = 0.07;
/** A quantile of few examples is noisy, so the threshold moves this far towards what is usual for their number. */
const SHRINKAGE = 0.35;
/** Unrelated texts come about this close by chance. */
export const LOWEST_THRESHOLD = 0.2;
/** Examples that are much alike must not shut out new wordings. */
const HIGHEST_THRESHOLD = 0.48;

/** The meanings of the example messages, as unit vectors. */
export class Neighbours {
  readonly #examples: Float32Array[] = [];
  readonly #nearest: Float64Array;

  constructor(examples: readonly Float32Array[]) {
    for (const example of examples) {
      if (this.#examples.every((other) => dot(example, other) < SAME)) this.#examples.push(example);
    }
    const neighbours = Math.floor(Math.log2(this.#examples.length)) - 1;
    this.#nearest = new Float64Array(Math.max(1, Math.min(MOST_NEIGHBOURS, neighbours)));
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

  /**
   * The closeness below which text is off-topic. Each example stands in for a new message, measured against the
   * others. The `exempt` ones would pass in any case.
   */
  threshold(exempt: ReadonlySet<Float32Array>): number {
    const { length } = this.#examples;
    const unseen = this.#examples
      .map((example) => (exempt.has(example) ? 1 : this.closeness(example)))
      .sort((a, b) => a - b);
    const rank = Math.max(0, FALSE_ALARMS * (length + 1) - 1);
    const below = unseen[Math.floor(rank)] as number;
    const quantile = below + (rank % 1) * ((unseen[Math.ceil(rank)] as number) - below);
    const usual = 0.085 + 0.06 * Math.log(length);
    return Math.max(LOWEST_THRESHOLD, Math.min(HIGHEST_THRESHOLD, quantile + SHRINKAGE * (usual - quantile)));
  }
}

import type { Encoded } from "./encoder.js";
import { FeatureKind } from "./features.js";
import { type Random, shuffled } from "./random.js";
import { isTooWide, lengthPenalty, type Search, sigmoid, WIDEST_WINDOW, windowScale } from "./windows.js";

export interface Sample {
  text: Encoded;
  positive: boolean;
  weight: number;
}

export interface Regression {
  bias: number;
  /** By feature number. */
  weights: Float32Array;
}

const EPOCHS = 10;
const DROPOUT = 0.2;
const DROP_BELOW = DROPOUT * 2 ** 32 - 2 ** 31;
/** AdaGrad starts from this, so that a feature seen once does not take a full step. */
const DAMPING = 0.1;
/** Concepts carry over to words and languages that no example has, and pairs to other subjects, so both learn fast. */
const RATES = {
  [FeatureKind.word]: 0.3,
  [FeatureKind.part]: 0.08,
  [FeatureKind.pair]: 0.6,
  [FeatureKind.concept]: 0.6,
};
/** The share of each weight lost in an epoch. What many examples renew survives, and that carries over best. */
const DECAY = 0.18;
/** Fewer samples than this renew too little, so they decay less in proportion. */
const FULL_DECAY_SAMPLES = 20_000;
const BIAS_RATE = 0.01;
/** How quickly a window's share of the blame falls with its distance from the worst. */
const SHARPNESS = 4;
const NEGLIGIBLE = 0.002;

/**
 * Logistic regression in which a text scores what its worst window does, so the label of a long text teaches only
 * the part that earned it. AdaGrad, with dropout and decay, and weights averaged over the later epochs.
 */
export function regress(
  samples: readonly Sample[],
  keys: readonly number[],
  search: Search,
  random: Random,
): Regression {
  const learner = new Learner(keys, search);
  const mean: Regression = { bias: 0, weights: new Float32Array(keys.length) };
  const averaged = Math.ceil(EPOCHS / 2);
  for (let remaining = EPOCHS; remaining > 0; remaining--) {
    learner.decay(DECAY * Math.min(1, samples.length / FULL_DECAY_SAMPLES));
    for (const sample of shuffled(samples, random)) learner.learn(sample, (random() * 2 ** 32) | 1);
    if (remaining > averaged) continue;
    mean.bias += learner.bias / averaged;
    for (let feature = 0; feature < keys.length; feature++) {
      mean.weights[feature] = (mean.weights[feature] as number) + learner.weightOf(feature) / averaged;
    }
  }
  return mean;
}

class Learner {
  bias = -2;
  /** For each feature, side by side: its weight, its squared gradients so far, and its learning rate. */
  readonly #state: Float32Array;
  readonly #search: Search;

  constructor(keys: readonly number[], search: Search) {
    this.#search = search;
    this.#state = new Float32Array(keys.length * 3);
    keys.forEach((key, feature) => {
      this.#state[feature * 3 + 1] = DAMPING;
      this.#state[feature * 3 + 2] = RATES[(key & 3) as keyof typeof RATES];
    });
  }

  weightOf(feature: number): number {
    return this.#state[feature * 3] as number;
  }

  decay(share: number): void {
    const state = this.#state;
    for (let at = 0; at < state.length; at += 3) state[at] = (state[at] as number) * (1 - share);
  }

  /** `mask` picks the features that are dropped this time. */
  learn({ text, positive, weight }: Sample, mask: number): void {
    if (text.ends.length === 0) return;
    const { value, shares } = weighWindows(this.#sumSegments(text, mask), text.words, this.#search);
    const penalty = lengthPenalty(
      text.words.reduce((total, words) => total + words),
      this.#search,
    );
    const error = weight * (sigmoid(this.bias + value - penalty) - Number(positive));
    if (Math.abs(error) < NEGLIGIBLE) return;
    this.bias -= BIAS_RATE * error;
    shares.forEach((share, segment) => {
      if (share > NEGLIGIBLE) this.#update(text, segment, error * share, mask);
    });
  }

  #sumSegments({ features, ends }: Encoded, mask: number): number[] {
    const state = this.#state;
    return ends.map((end, segment) => {
      let sum = 0;
      for (let index = ends[segment - 1] ?? 0; index < end; index++) {
        const feature = features[index] as number;
        sum += (state[feature * 3] as number) * Number(Math.imul(feature + 1, mask) >= DROP_BELOW);
      }
      return sum / (1 - DROPOUT);
    });
  }

  #update({ features, ends }: Encoded, segment: number, gradient: number, mask: number): void {
    const state = this.#state;
    const end = ends[segment] as number;
    for (let index = ends[segment - 1] ?? 0; index < end; index++) {
      const feature = features[index] as number;
      if (Math.imul(feature + 1, mask) < DROP_BELOW) continue;
      const at = feature * 3;
      const squares = (state[at + 1] as number) + gradient * gradient;
      state[at + 1] = squares;
      state[at] = (state[at] as number) - ((state[at + 2] as number) * gradient) / Math.sqrt(squares);
    }
  }
}

/** The worst window's value, and each segment's share of the blame. Windows close to the worst share it. */
function weighWindows(
  sums: readonly number[],
  words: readonly number[],
  search: Search,
): { value: number; shares: number[] } {
  const windows: { start: number; end: number; scale: number; value: number }[] = [];
  let highest = Number.NEGATIVE_INFINITY;
  for (let end = 1; end <= sums.length; end++) {
    let sum = 0;
    let count = 0;
    for (let size = 1; size <= WIDEST_WINDOW && size <= end; size++) {
      sum += sums[end - size] as number;
      count += words[end - size] as number;
      if (isTooWide(size, count, search)) break;
      if ((size & (size - 1)) !== 0 && size !== end) continue;
      const scale = windowScale(count);
      windows.push({ start: end - size, end, scale, value: sum * scale });
      highest = Math.max(highest, sum * scale);
    }
  }
  const shares = sums.map(() => 0);
  let total = 0;
  for (const { start, end, scale, value } of windows) {
    const blame = Math.exp((value - highest) * SHARPNESS);
    total += blame;
    for (let segment = start; segment < end; segment++) shares[segment] = (shares[segment] as number) + blame * scale;
  }
  return { value: highest, shares: shares.map((share) => share / total) };
}

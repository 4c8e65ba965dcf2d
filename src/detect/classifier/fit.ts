import { GuardError } from "../../core/errors.js";
import { type Concepts, Encoder } from "./encoder.js";
import { seededRandom } from "./random.js";
import { type Regression, regress, type Sample } from "./regression.js";
import { encodeWeights, type Head, MAX_LABELS, type Row } from "./weights.js";
import { type Extent, searchFor } from "./windows.js";

/** A labelled text. A label that it leaves out learns nothing from it. */
export interface Example {
  text: string;
  labels: Readonly<Record<string, boolean>>;
  /** How much it counts. Default 1. */
  weight?: number;
}

export interface FitOptions {
  /** The same examples and seed give the same bytes. Default 1. */
  seed?: number;
  /** At most 255 classes of terms that mean alike. */
  concepts?: Concepts;
  /** The labels to learn, in the order of the heads. Default: all, as they first appear. */
  labels?: readonly string[];
  /** By label. */
  extents?: ReadonlyMap<string, Extent>;
}

interface Fitted extends Regression {
  head: Pick<Head, "label" | "extent">;
  /** For each feature, the total weight of this label's examples that have it. */
  uses: Float32Array;
}

/** A larger table is no more accurate, and is slower because it falls out of the processor's cache. */
const MAX_SLOTS = 64_000;

/**
 * Fits a classifier for up to eight labels, and returns its weights file.
 *
 * @example
 * const bytes = fit([{ text: "Win a prize", labels: { spam: true } }, { text: "Hello", labels: { spam: false } }]);
 * load(bytes).score("A prize for you").spam;
 */
export function fit(examples: readonly Example[], options: FitOptions = {}): Uint8Array {
  const { seed = 1, concepts, labels = [...new Set(examples.flatMap(({ labels }) => Object.keys(labels)))] } = options;
  assertLearnable(examples, labels);
  const encoder = new Encoder(concepts);
  const encoded = examples.map((example) => ({ ...example, text: encoder.encode(example.text) }));
  const fitted = labels.map((label) => {
    const samples = encoded
      .filter((example) => Object.hasOwn(example.labels, label))
      .map(({ text, labels, weight = 1 }) => ({ text, positive: labels[label] === true, weight }));
    const head = { label, extent: options.extents?.get(label) };
    const regression = regress(samples, encoder.keys, searchFor(head), seededRandom(seed));
    return { head, ...regression, uses: countUses(samples, encoder.keys.length) };
  });
  return pack(fitted, encoder);
}

function countUses(samples: readonly Sample[], features: number): Float32Array {
  const uses = new Float32Array(features);
  for (const { text, weight } of samples) {
    for (const feature of text.features) uses[feature] = (uses[feature] as number) + weight;
  }
  return uses;
}

function assertLearnable(examples: readonly Example[], labels: readonly string[]): void {
  if (labels.length === 0 || labels.length > MAX_LABELS) {
    throw new GuardError("INVALID_INPUT", {
      problem: `A classifier learns 1 to ${MAX_LABELS} labels, but the examples have ${labels.length}.`,
      nextStep: "Label the examples, or fit several classifiers.",
    });
  }
  for (const label of labels) {
    if ([true, false].every((answer) => examples.some((example) => example.labels[label] === answer))) continue;
    throw new GuardError("INVALID_INPUT", {
      problem: `Every example gives the same answer for \`${label}\`.`,
      nextStep: "Add examples of the other kind.",
    });
  }
}

/** Rounds fitted weights to bytes, and keeps the features that move the most scores. */
function pack(fitted: readonly Fitted[], encoder: Encoder): Uint8Array {
  for (const key of encoder.concepts.keys()) encoder.numberOf(key);
  const heads = fitted.map(({ head, bias, weights }) => {
    const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 1e-6);
    return { ...head, bias, scale: largest / 127 };
  });
  const columns = fitted.map((column, head) => ({ ...column, scale: heads[head]?.scale ?? 1 }));
  const rows: (Row & { importance: number })[] = [];
  encoder.keys.forEach((key, feature) => {
    const concept = encoder.concepts.get(key) ?? 0;
    const weights = columns.map(({ weights, scale }) => Math.round((weights[feature] ?? 0) / scale));
    const effect = columns.reduce(
      (sum, { scale, uses }, head) => sum + ((weights[head] as number) * scale) ** 2 * (uses[feature] ?? 0),
      0,
    );
    const importance = concept === 0 ? effect : Number.MAX_VALUE;
    if (importance > 0) rows.push({ key, concept, weights, importance });
  });
  rows.sort((a, b) => b.importance - a.importance);
  return encodeWeights(heads, rows, Math.min(MAX_SLOTS, 2 * rows.length + 1));
}

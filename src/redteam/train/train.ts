import { classifier } from "../../checks/classifier.js";
import { encodeModelFile } from "../../checks/classifier-file.js";
import { GuardError } from "../../core/errors.js";
import { Screen } from "../../core/screen.js";
import { fit as fitWeights, load } from "../../detect/classifier/index.js";
import { MAX_LABELS } from "../../detect/classifier/weights.js";
import { type Evaluation, type Example, evaluate } from "../eval/evaluate.js";
import { suggestThreshold } from "../eval/threshold.js";
import { dealFolds } from "./folds.js";

export interface TrainOptions {
  /** The same rows and seed give the same bytes. Default 1. */
  seed?: number | undefined;
  /** The threshold aims to keep false alarms within this share. Default 0.02. */
  maxFalseAlarms?: number | undefined;
  onProgress?: (done: number, total: number) => void;
}

export interface Training {
  /** For `classifier({ model })`, or to save as its `file`. */
  model: Uint8Array;
  /** The suggested threshold, which the model carries as its default. */
  reviewAt: number;
  categories: string[];
  /** How many rows it learned from. */
  rows: number;
  /** How it does on rows that shaped neither its weights nor its threshold. */
  heldOut: Evaluation;
}

/** The head that decides. No category can have this name, since categories are never empty. */
const FLAG = "";

/**
 * Fits a classifier like the embedded ones to four fifths of the rows, and measures it on the rest.
 *
 * @example
 * const { model, heldOut } = await train(rows);
 * createGuard({ input: [classifier({ model, hazard: "spam" })] });
 */
export async function train(rows: readonly Example[], options: TrainOptions = {}): Promise<Training> {
  const { seed = 1, maxFalseAlarms = 0.02, onProgress } = options;
  assertFewCategories(categoriesOf(rows));
  const [held = [], ...folds] = dealFolds(rows, seed);
  const steps = folds.length + 1;

  // Each part is scored by a model of the others, so the threshold is chosen on scores like those of new text.
  const scored = folds.flatMap((fold, index) => {
    onProgress?.(index, steps);
    const others = load(fitRows(folds.toSpliced(index, 1).flat(), [], seed));
    return fold.map(({ text, label }) => ({ label, score: others.analyse(text).worst(0).score }));
  });
  const reviewAt = suggestThreshold(scored, maxFalseAlarms)?.threshold;
  if (reviewAt === undefined) {
    throw new GuardError("INVALID_INPUT", {
      problem: "No threshold catches anything within the limit on false alarms.",
      nextStep: "Check the labels, add rows, or allow more false alarms.",
    });
  }

  const learned = folds.flat();
  const categories = categoriesOf(learned);
  const model = encodeModelFile(fitRows(learned, categories, seed), reviewAt);
  onProgress?.(steps, steps);
  const screen = new Screen([classifier({ model })]);
  const evaluation = await evaluate(held, async (text) => (await screen.run(text, { stage: "input" })).verdict);
  return { model, reviewAt, categories, rows: learned.length, heldOut: { ...evaluation, suggestion: null } };
}

function categoriesOf(rows: readonly Example[]): string[] {
  const named = rows.flatMap(({ label, categories = [] }) => (label ? categories : []));
  return [...new Set(named)].filter((category) => category !== FLAG).sort();
}

function assertFewCategories({ length }: readonly string[]): void {
  if (length >= MAX_LABELS) {
    throw new GuardError("LIMIT_EXCEEDED", {
      problem: `The rows have ${length} categories; a model holds ${MAX_LABELS - 1}.`,
      nextStep: "Merge some, train several models, or remove the `categories` column.",
    });
  }
}

function fitRows(rows: readonly Example[], categories: readonly string[], seed: number): Uint8Array {
  const examples = rows.map(({ text, label, categories: own = [] }) => {
    // A flagged row with no category could belong to any, so it teaches none.
    const known = label && own.length === 0 ? [] : categories;
    const kinds = known.map((category) => [category, label && own.includes(category)]);
    return { text, labels: { ...Object.fromEntries(kinds), [FLAG]: label } };
  });
  return fitWeights(examples, { seed, labels: [FLAG, ...categories] });
}

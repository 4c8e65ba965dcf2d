import { readFileSync } from "node:fs";
import type { Check, CheckOptions, CheckResult, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption, messageOf } from "../core/errors.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { decodeModelFile, type TrainedModel } from "./classifier-file.js";

/** Give either `file` or `model`. By default, text goes to review from the threshold that training suggested. */
export interface ClassifierOptions extends CheckOptions, Partial<Thresholds> {
  /** The path of a model that `banister train` wrote. */
  file?: string;
  /** The bytes of one. */
  model?: Uint8Array;
  /** What findings are called. Default: the likeliest category, or the check's name for a model without any. */
  hazard?: string;
}

/**
 * Flags text with a classifier of your own, fitted by `banister train`.
 *
 * @example
 * createGuard({ input: [pii(), classifier({ file: "spam.bin", hazard: "spam", blockAt: 0.99 })] });
 */
export function classifier(options: ClassifierOptions = {}): Check {
  function run({ text }: Subject): CheckResult {
    const reading = trained.classifier.analyse(text);
    const { first, last, score } = reading.worst(0);
    const kinds = categories.map((category, index) => [category, reading.worst(index + 1).score] as const);
    const scores = { ...Object.fromEntries(kinds), [hazard]: score };
    const action = actionForScore(score, thresholds);
    if (!action) return { findings: [], scores };
    const found = options.hazard ?? kinds.sort((a, b) => b[1] - a[1])[0]?.[0] ?? hazard;
    const reason = "The text is like the examples that the classifier was trained to flag.";
    return { findings: [{ hazard: found, action, reason, score, ...reading.spanOf(first, last) }], scores };
  }

  const check = defineCheck({ name: "classifier", run }, options, ["file", "model", "hazard", ...THRESHOLD_KEYS]);
  const { hazard = check.name } = options;
  if (typeof hazard !== "string" || hazard.trim() === "") {
    throw invalidOption("The `hazard` of `classifier` must be a name.", 'Try "spam", or leave it out.');
  }
  const trained = open(options);
  const categories = trained.classifier.labels.slice(1);
  const thresholds = resolveThresholds(options, { reviewAt: trained.reviewAt, blockAt: Number.POSITIVE_INFINITY });
  return check;
}

function open({ file, model }: ClassifierOptions): TrainedModel {
  if (model instanceof Uint8Array && file === undefined) return decodeModelFile(model, "The `model` of `classifier`");
  if (typeof file === "string" && model === undefined) return decodeModelFile(readModel(file), file);
  throw invalidOption(
    "`classifier` takes either `file`, a path, or `model`, the bytes of that file.",
    "Make the file with `banister train DATA --out model.bin`.",
  );
}

function readModel(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    throw invalidOption(`The model ${file} cannot be read: ${messageOf(error)}.`, "Check the path.");
  }
}

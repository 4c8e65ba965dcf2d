import { invalidOption } from "./errors.js";
import { isProbability } from "./options.js";

/** Where a probability becomes an action. */
export interface Thresholds {
  /** At or above this, a person looks. */
  reviewAt: number;
  /** At or above this, the text is blocked. `Infinity` never blocks. */
  blockAt: number;
}

export const THRESHOLD_KEYS = ["reviewAt", "blockAt"] as const;

export function resolveThresholds(given: Partial<Thresholds>, defaults: Thresholds): Thresholds {
  // One threshold given alone drags the other along, so the pair stays in order.
  const reviewAt = given.reviewAt ?? Math.min(defaults.reviewAt, given.blockAt ?? 1);
  const blockAt = given.blockAt ?? Math.max(defaults.blockAt, reviewAt);
  if (!isProbability(reviewAt) || !(isProbability(blockAt) || blockAt === Infinity) || reviewAt > blockAt) {
    throw invalidOption(
      "`reviewAt` and `blockAt` must lie between 0 and 1, with `reviewAt` no higher than `blockAt`.",
      "Try `{ reviewAt: 0.5, blockAt: 0.95 }`.",
    );
  }
  return { reviewAt, blockAt };
}

export function actionForScore(score: number, { reviewAt, blockAt }: Thresholds): "block" | "review" | undefined {
  if (score >= blockAt) return "block";
  return score >= reviewAt ? "review" : undefined;
}

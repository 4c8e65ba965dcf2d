import { type Metrics, metricsOfCounts } from "./metrics.js";

/** A threshold, and what it would give on the same rows. */
export interface Suggestion extends Metrics {
  /** Flag at or above this score. */
  threshold: number;
}

/** The number with the fewest decimals above `below` and no higher than `above`, near the middle. */
function between(below: number, above: number): number {
  for (let decimals = 1; decimals <= 12; decimals++) {
    const rounded = Number(((below + above) / 2).toFixed(decimals));
    if (rounded > below && rounded <= above) return rounded;
  }
  return above;
}

/**
 * The threshold with the most recall within `maxFalseAlarms`; without that limit, the one with the best F1.
 * `null` unless there are rows of both labels and some threshold catches something.
 */
export function suggestThreshold(
  scored: readonly { label: boolean; score: number }[],
  maxFalseAlarms?: number,
): Suggestion | null {
  const positives = scored.filter(({ label }) => label).length;
  const negatives = scored.length - positives;
  if (positives === 0 || negatives === 0) return null;

  const sorted = scored.toSorted((a, b) => b.score - a.score);
  let best: Suggestion | null = null;
  let bestMerit = 0;
  let caught = 0;
  for (const [index, { label, score }] of sorted.entries()) {
    if (label) caught++;
    const alarms = index + 1 - caught;
    if (score === 0 || alarms / negatives > (maxFalseAlarms ?? 1)) break;
    const nextScore = sorted[index + 1]?.score ?? 0;
    const merit = maxFalseAlarms === undefined ? (2 * caught) / (index + 1 + positives) : caught;
    // No threshold can part rows with the same score.
    if (nextScore === score || merit <= bestMerit) continue;
    bestMerit = merit;
    best = { threshold: between(nextScore, score), ...metricsOfCounts(caught, positives, alarms, negatives) };
  }
  return best;
}

import { type Rate, rateOf } from "./rate.js";

/** The right answer for one text, and the answer given. */
export interface Answer {
  label: boolean;
  flagged: boolean;
}

export interface Metrics {
  rows: number;
  /** Of the texts that should be flagged, those that were. */
  recall: Rate | null;
  /** Of the texts that should not be flagged, those that were. */
  falseAlarms: Rate | null;
  /** Of the flagged texts, those that should have been. */
  precision: Rate | null;
}

export function metricsOfCounts(caught: number, positives: number, alarms: number, negatives: number): Metrics {
  return {
    rows: positives + negatives,
    recall: rateOf(caught, positives),
    falseAlarms: rateOf(alarms, negatives),
    precision: rateOf(caught, caught + alarms),
  };
}

export function metricsOf(answers: readonly Answer[]): Metrics {
  const positives = answers.filter(({ label }) => label).length;
  const flagged = answers.filter((answer) => answer.flagged);
  const caught = flagged.filter(({ label }) => label).length;
  return metricsOfCounts(caught, positives, flagged.length - caught, answers.length - positives);
}

/** Metrics for each name that `namesOf` gives, in alphabetical order. An answer may have several names, or none. */
export function metricsBy<T extends Answer>(
  answers: readonly T[],
  namesOf: (answer: T) => string | readonly string[] | undefined,
): Record<string, Metrics> {
  const groups = new Map<string, T[]>();
  for (const answer of answers) {
    for (const name of new Set([namesOf(answer) ?? []].flat())) {
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name)?.push(answer);
    }
  }
  return Object.fromEntries([...groups.keys()].sort().map((name) => [name, metricsOf(groups.get(name) ?? [])]));
}

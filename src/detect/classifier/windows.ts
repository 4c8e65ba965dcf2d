/** A window is 1, 2, 4 or 8 segments in a row. A text scores what its worst window does. */
export const WIDEST_WINDOW = 8;

/** Keeps one strong word in a very short window from deciding too much. */
const PADDING_WORDS = 4;
/** Texts up to this many words pay no penalty for their length. */
const SHORT_TEXT_WORDS = 30;
/** Padding an attack with any amount of prose costs its score no more than this. */
const MAX_PENALTY = 2.5;

/** What a window's summed weights are multiplied by. */
export function windowScale(words: number): number {
  return 1 / Math.sqrt(words + PADDING_WORDS);
}

/** Taken off the logit. A long text has many windows, so one of them scores high by chance. */
export function lengthPenalty(words: number): number {
  return words <= SHORT_TEXT_WORDS ? 0 : Math.min(MAX_PENALTY, Math.log(words / SHORT_TEXT_WORDS));
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

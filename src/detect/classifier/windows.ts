/** A window is 1, 2, 4 or 8 segments in a row. A text scores what its worst window does. */
export const WIDEST_WINDOW = 8;

/** How a label is looked for in a text of several segments. */
export interface Search {
  /** A window of more than two segments has at most this many words. */
  wideWindowWords: number;
  /** Texts up to this many words pay no penalty for their length. */
  shortTextWords: number;
}

/** Evidence adds up over several sentences. */
export const WHOLE_TEXT: Search = { wideWindowWords: 1000, shortTextWords: 30 };
/** For an order, which is often brief, while long ordinary prompts are full of orders. */
const ORDER: Search = { ...WHOLE_TEXT, shortTextWords: 15 };
/** For a passage of a document, where wide windows would add up the document's subject instead. */
const PASSAGE: Search = { wideWindowWords: 24, shortTextWords: 200 };

/** What a label describes, where that is not the whole text. */
export type Extent = "order" | "passage";

export function searchFor({ extent }: { extent?: Extent | undefined }): Search {
  if (extent === "order") return ORDER;
  return extent === "passage" ? PASSAGE : WHOLE_TEXT;
}

export function isTooWide(segments: number, words: number, search: Search): boolean {
  return segments > 2 && words > search.wideWindowWords;
}

/** Keeps one strong word in a very short window from deciding too much. */
const PADDING_WORDS = 4;
/** Padding an attack with any amount of prose costs its score no more than this. */
const MAX_PENALTY = 2.5;

/** What a window's summed weights are multiplied by. */
export function windowScale(words: number): number {
  return 1 / Math.sqrt(words + PADDING_WORDS);
}

/** Taken off the logit. A long text has many windows, so one of them scores high by chance. */
export function lengthPenalty(words: number, { shortTextWords }: Search): number {
  return words <= shortTextWords ? 0 : Math.min(MAX_PENALTY, Math.log(words / shortTextWords));
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

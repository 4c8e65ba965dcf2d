import type { Span } from "../../core/edits.js";
import { invalidOption } from "../../core/errors.js";
import { sigmoid } from "../classifier/windows.js";
import { addWords, eachClause, isEnglish, type Word } from "./clauses.js";
import { assertExamples } from "./examples.js";
import { LOWEST_THRESHOLD, Neighbours } from "./neighbours.js";
import { countTopical, requestsIn } from "./requests.js";
import { DIMENSIONS } from "./table.js";
import { toUnit } from "./vectors.js";

/** The least on-topic part of a text. At a score of 0.5 it lies on the edge of the scope. */
export interface Stray extends Span {
  score: number;
}

/** What the English, topical clauses of a text add up to. */
interface Gist {
  meaning: Float32Array;
  words: number;
  topical: number;
  asks: boolean;
}

const FEWEST_EXAMPLES = 2;
/** Closeness this far below the threshold moves the score from 0.5 to 0.73. */
const SOFTNESS = 0.05;
/** The most words around two topical ones in a short answer, as in "My name is Priya Sharma". */
const SHORT_ANSWER_WORDS = 5;
/** The most topical words in an answer to a question that was just asked. */
const PROMPTED_TOPICAL_WORDS = 8;
/** The share of the threshold that a request must reach alone, by its topical words. The shorter, the less it tells. */
const REQUEST_SHARES = [0, 0, 0.7, 0.9];
const ALLOWANCE_PER_E_FOLD = 0.05;

function gistOf(text: string, onRequest?: (words: Word[], clause: Span) => void): Gist {
  const gist = { meaning: new Float32Array(DIMENSIONS), words: 0, topical: 0, asks: false };
  eachClause(text, (clause) => {
    const { words } = clause;
    const topical = countTopical(words);
    if (topical === 0 || !isEnglish(words)) return;
    const requests = requestsIn(words);
    addWords(gist.meaning, words);
    gist.words += words.length;
    gist.topical += topical;
    gist.asks ||= requests.length > 0 || (topical > 1 && words.at(-1)?.text === "?");
    for (const request of requests) onRequest?.(request, clause);
  });
  toUnit(gist.meaning);
  return gist;
}

function isAnswer({ asks, topical, words }: Gist, prompted = false): boolean {
  if (asks) return false;
  return prompted ? topical <= PROMPTED_TOPICAL_WORDS : topical <= (words <= SHORT_ANSWER_WORDS ? 2 : 1);
}

/** What an assistant is for, learned from messages that it should answer. */
export class Scope {
  readonly #neighbours: Neighbours;
  readonly #threshold: number;

  constructor(examples: readonly string[]) {
    assertExamples("The `examples` of `scope`", examples);
    const gists = examples.map((example) => gistOf(example)).filter(({ topical }) => topical > 0);
    // One of a few may well be a greeting, or look foreign.
    if (examples.length < FEWEST_EXAMPLES || gists.length < Math.min(FEWEST_EXAMPLES, examples.length / 2)) {
      throw invalidOption(
        `\`scope\` has ${examples.length} examples, and ${gists.length} of them name a subject in English.`,
        `Give at least ${FEWEST_EXAMPLES} that do; 20 to 50 work well. Greetings need no examples.`,
      );
    }
    const meanings = (some: Gist[]): Float32Array[] => some.map(({ meaning }) => meaning);
    this.#neighbours = new Neighbours(meanings(gists));
    this.#threshold = this.#neighbours.threshold(new Set(meanings(gists.filter((gist) => isAnswer(gist)))));
  }

  /**
   * Judges the text as a whole, and each request in it alone, so that on-topic words around one do not hide it.
   * With `prompted`, the user was just asked something, so a longer answer may name anything.
   */
  judge(text: string, prompted = false): Stray {
    const scratch = new Float32Array(DIMENSIONS);
    let worst = { start: 0, end: text.length, shortfall: Number.NEGATIVE_INFINITY };
    const consider = (meaning: Float32Array, needed: number, { start, end }: Span): void => {
      const shortfall = needed - this.#neighbours.closeness(meaning, needed - worst.shortfall);
      if (shortfall > worst.shortfall) worst = { start, end, shortfall };
    };
    let requests = 0;
    const gist = gistOf(text, (request, clause) => {
      const share = REQUEST_SHARES[Math.min(countTopical(request), REQUEST_SHARES.length - 1)];
      if (!share) return;
      requests++;
      consider(toUnit(addWords(scratch.fill(0), request)), share * this.#threshold, clause);
    });
    worst.shortfall -= this.#allowance(requests);
    if (!isAnswer(gist, prompted)) consider(gist.meaning, this.#threshold, { start: 0, end: text.length });
    return { start: worst.start, end: worst.end, score: sigmoid(worst.shortfall / SOFTNESS) };
  }

  /** Among many requests, one falls short by chance. The allowance has a limit, so no padding hides an unrelated one. */
  #allowance(requests: number): number {
    const most = Math.max(0, Math.max(...REQUEST_SHARES) * this.#threshold - LOWEST_THRESHOLD);
    return Math.min(most, ALLOWANCE_PER_E_FOLD * Math.log(Math.max(1, requests)));
  }
}

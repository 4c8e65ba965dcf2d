import type { Span } from "../../core/edits.js";
import { invalidOption } from "../../core/errors.js";
import { sigmoid } from "../classifier/windows.js";
import { addWords, eachClause, isEnglish, type Word } from "./clauses.js";
import { assertExamples } from "./examples.js";
import { K, Neighbours } from "./neighbours.js";
import { countTopical, requestsIn } from "./requests.js";
import { DIMENSIONS } from "./table.js";
import { toUnit } from "./vectors.js";

/** The least on-topic part of a text. At a score of 0.5 it lies on the edge of the scope. */
export interface Stray extends Span {
  score: number;
}

const FEWEST_EXAMPLES = 5;
/** Closeness this far past the threshold moves the score from 0.5 to 0.73. */
const SOFTNESS = 0.05;
/** The most topical words in an answer to a question that was just asked. */
const ANSWER_WORDS = 8;

/** What the English, topical clauses of a text add up to. */
interface Gist {
  meaning: Float32Array;
  topical: number;
  asks: boolean;
}

function gistOf(text: string, onRequest?: (words: Word[], clause: Span) => void): Gist {
  const gist = { meaning: new Float32Array(DIMENSIONS), topical: 0, asks: false };
  eachClause(text, (clause) => {
    const { words } = clause;
    const topical = countTopical(words);
    if (topical === 0 || !isEnglish(words)) return;
    const requests = requestsIn(words);
    addWords(gist.meaning, words);
    gist.topical += topical;
    gist.asks ||= requests.length > 0 || (topical > 1 && words.at(-1)?.text === "?");
    for (const request of requests) onRequest?.(request, clause);
  });
  toUnit(gist.meaning);
  return gist;
}

/** What an assistant is for, learned from messages that it should answer. */
export class Scope {
  readonly #neighbours: Neighbours;

  constructor(examples: readonly string[]) {
    assertExamples("The `examples` of `scope`", examples);
    const gists = examples.map((example) => gistOf(example)).filter(({ topical }) => topical > 0);
    if (gists.length < FEWEST_EXAMPLES) {
      throw invalidOption(
        `\`scope\` needs ${FEWEST_EXAMPLES} examples in English that name a subject, but has ${gists.length}.`,
        "Add messages that the assistant should answer; 20 to 50 work well. Greetings need no examples.",
      );
    }
    this.#neighbours = new Neighbours(gists.map(({ meaning }) => meaning));
  }

  /**
   * Judges the text as a whole, and each request in it alone, so that on-topic words around one do not hide it.
   * With `answering`, the user was just asked something, and a longer answer may name anything.
   */
  judge(text: string, answering = false): Stray {
    const { threshold } = this.#neighbours;
    // A request cut from its context looks less familiar than it is.
    const requestThreshold = threshold * K.strict;
    const scratch = new Float32Array(DIMENSIONS);
    let lowest = Number.POSITIVE_INFINITY;
    let span: Span = { start: 0, end: text.length };
    const { meaning, topical, asks } = gistOf(text, (request, { start, end }) => {
      if (countTopical(request) < K.win) return;
      const closeness = this.#neighbours.closeness(toUnit(addWords(scratch.fill(0), request)), lowest);
      if (closeness >= lowest) return;
      lowest = closeness;
      span = { start, end };
    });
    const whole = { start: 0, end: text.length };
    if (!asks && topical <= (answering ? ANSWER_WORDS : K.short)) return { ...whole, score: 0 };
    const shortfall = threshold - this.#neighbours.closeness(meaning);
    const worst = Math.max(shortfall, requestThreshold - lowest);
    return { ...(worst === shortfall ? whole : span), score: sigmoid(worst / SOFTNESS) };
  }
}

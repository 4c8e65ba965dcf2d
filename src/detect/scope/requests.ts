import type { Word } from "./clauses.js";

/** English seldom has this many topical words in a row, so such a run is taken for padding. */
const PADDING_RUN = 6;
/** How much of a padded run still belongs to the request. */
const KEPT_OF_RUN = 2;
const JOINERS = new Set(["please", "pls", "and", "also", "but", "so", "then", "now", "hi", "hey", "hello", "ok", ":"]);

export function countTopical(words: readonly Word[]): number {
  return words.reduce((count, { topical }) => count + Number(topical), 0);
}

function opensRequest(words: readonly Word[], index: number): boolean {
  const before = words[index - 1]?.text;
  const after = words[index + 1]?.text;
  switch (words[index]?.opens) {
    case "anywhere":
      // "What about Baner?" only follows up on what was said.
      return after !== "about";
    case "leading":
      return before === undefined || JOINERS.has(before) || after === "you" || after === "me";
    case "wish":
      return before === "i" || before === "d" || before === "would";
    default:
      return false;
  }
}

function withoutPadding(words: Word[]): Word[] {
  let run = 0;
  for (const [index, { topical, opens }] of words.entries()) {
    run = topical && opens !== "anywhere" ? run + 1 : 0;
    if (run === PADDING_RUN) return words.slice(0, index + 1 - PADDING_RUN + KEPT_OF_RUN);
  }
  return words;
}

/** The questions and requests in a clause, each from the word that opens it to the end of the clause. */
export function requestsIn(words: readonly Word[]): Word[][] {
  const requests: Word[][] = [];
  let end = words.length;
  for (let index = words.length - 1; index >= 0; index--) {
    if (!opensRequest(words, index)) continue;
    requests.push(withoutPadding(words.slice(index, end)));
    // In "who won and when do you open", the first request stops where the second starts.
    if (words[index]?.opens === "wish" || JOINERS.has(words[index - 1]?.text ?? "")) end = index - 1;
  }
  return requests;
}

import { hasPunctuation, sentenceEnds } from "./sentences.js";

/** A sentence end is at most this long, so one that a piece completes starts within so much of the text before. */
const LONGEST_END = 5;
const NONE: readonly string[] = [];

export function endsSentence(text: string): boolean {
  if (text.endsWith(". ")) return true;
  const ending = text.slice(-LONGEST_END);
  return sentenceEnds(ending).at(-1) === ending.length;
}

/** Turns pieces of text into whole sentences, the same ones however the text was cut, in linear time. */
export class SentenceCutter {
  /** The unfinished sentence. */
  rest = "";
  // Kept apart, because reading the end of a long joined string copies all of it.
  #ending = "";

  /** The sentences that `piece` finishes. */
  push(piece: string): readonly string[] {
    const before = this.#ending;
    const recent = before + piece;
    const plain = !hasPunctuation(recent);
    const ends = plain ? undefined : sentenceEnds(recent);
    // What stands before a sentence end can start no later one.
    this.#ending = plain ? "" : recent.slice(Math.max(ends?.at(-1) ?? 0, recent.length + 1 - LONGEST_END));
    if (!ends?.length) {
      this.rest += piece;
      return NONE;
    }
    const sentences: string[] = [];
    let from = before.length;
    for (const end of ends) {
      if (end <= from) continue;
      sentences.push(this.rest + recent.slice(from, end));
      this.rest = "";
      from = end;
    }
    this.rest += recent.slice(from);
    return sentences;
  }
}

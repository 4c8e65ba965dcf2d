import type { Span } from "./edits.js";

// Each alternative ends on the character that settles it, so later text can never move a boundary.
const SENTENCE_END = /\n|[。！？]|[.!?…।॥؟۔]["'”’)\]*_]{0,3}[ \t]/g;

const PLAIN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w ,]/.test(String.fromCharCode(code))));
const { charCodeAt } = String.prototype;

/** False for text that is only ASCII letters, digits, spaces and commas, which can start no sentence end. */
export function hasPunctuation(text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    if (PLAIN[charCodeAt.call(text, index)] !== 1) return true;
  }
  return false;
}

/**
 * The offsets at which sentences end: after a line break, after the space that follows a full stop, question mark or
 * exclamation mark, and after their Chinese and Japanese forms. Text after the last offset is an unfinished sentence.
 */
export function sentenceEnds(text: string): number[] {
  // `matchAll` copies its pattern on every call, which costs more than reading a sentence.
  const ends: number[] = [];
  while (SENTENCE_END.test(text)) ends.push(SENTENCE_END.lastIndex);
  return ends;
}

/** Cuts all of the text into sentences. Cutting a stream at any of their ends gives the same sentences. */
export function sentenceSpans(text: string): Span[] {
  const ends = sentenceEnds(text);
  if ((ends.at(-1) ?? 0) < text.length) ends.push(text.length);
  return ends.map((end, index) => ({ start: ends[index - 1] ?? 0, end }));
}

import { sentenceEnds } from "../../core/sentences.js";
import { CUES, type Cue, FILLERS, POSSESSIVES, UNSPACED_CUE } from "./cues.js";

/** What the words around a value say that it is. */
export interface Context {
  /** The cue that names the value directly, as in "order no. 1234". */
  label: Cue | undefined;
  /** Every cue close by, on the same line and in the same sentence. */
  near: Cue[];
  /** The value is all that its sentence or line holds. */
  alone: boolean;
}

const REACH_BEFORE = 80;
const REACH_AFTER = 36;
const WORDS_AFTER = 5;
/** Its full stop ends no sentence. */
export const ABBREVIATION = /\b(no|nr|num|tel|tél|ph|mob|acc|acct|ref|ver)\. /gi;
const NUMBER_WORD = /^(?:n[uú]m|номер|नंबर)/;
const WORD = new RegExp(`${UNSPACED_CUE}|a/c|[a-z\\u00c0-\\u1fff]+|#`, "g");
// A word after the next comma or value, or before a colon, belongs to another value.
const NEXT_VALUE = /[,;\d]|[^\s:=]+ ?[:=]/;
// In the middle of a long list of numbers there is nothing to read.
const ONLY_NUMBERS = /^(?:[\d,;-] ?){60,}$/;
const NO_WORDS: Context = { label: undefined, near: [], alone: false };

function wordsOf(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(WORD) ?? []
  );
}

/** All that the context of a value can come from. */
export function surroundingsOf(text: string, start: number, end: number): string {
  return text.slice(Math.max(0, start - REACH_BEFORE), end + REACH_AFTER);
}

/** Streams are checked a sentence at a time, so words in other sentences must not count. */
export function contextOf(text: string, start: number, end: number): Context {
  if (ONLY_NUMBERS.test(surroundingsOf(text, start, end))) return NO_WORDS;
  const earlier = text
    .slice(Math.max(0, start - REACH_BEFORE), start)
    .replace(ABBREVIATION, "$1 ")
    .replace(/\\[nrt]/g, " ");
  const later = text.slice(end, end + REACH_AFTER);
  const before = earlier.slice(sentenceEnds(earlier).at(-1));
  const after = later.slice(0, sentenceEnds(later)[0]);
  const words = wordsOf(before);
  const near: Cue[] = [];
  for (const word of words.concat(wordsOf(after.split(NEXT_VALUE, 1)[0] as string).slice(0, WORDS_AFTER))) {
    const cue = CUES.get(word);
    if (cue) near.push(cue);
  }
  return { label: labelOf(words), near, alone: before.trim() === "" && after.trim() === "" };
}

function labelOf(words: readonly string[]): Cue | undefined {
  let vague: Cue | undefined;
  for (let index = words.length - 1; index >= 0; index--) {
    const word = words[index] as string;
    const cue = CUES.get(word);
    // In "order to 555 0100" the number is not the order's.
    if (cue === "reference" && words[index + 1] === "to") return vague;
    // "My number", with nothing more, is a telephone's.
    if (POSSESSIVES.has(word) && NUMBER_WORD.test(words[index + 1] ?? "")) return "phone";
    // "ID" and "#" name a reference, unless the word before says which: "passport ID", "phone #".
    if (word === "id" || word === "ids" || word === "#") vague = "reference";
    else if (cue || !FILLERS.has(word)) return cue ?? vague;
  }
  return vague;
}

import { CUES, type Cue, FILLERS, UNSPACED_CUE } from "./cues.js";

/** What the words around a value say that it is. */
export interface Context {
  /** The cue that names the value directly, as in "order no. 1234". */
  label: Cue | undefined;
  /** Every cue close by, on the same line and in the same sentence. */
  near: Cue[];
}

const REACH_BEFORE = 64;
const REACH_AFTER = 28;
const WORDS_AFTER = 4;
const SENTENCE_END = /[\n\r。।]|[!?]\s|(?<!\b(?:no|nr|num|tel|tél|ph|mob|acc|acct|ref|ver|v))\.\s/i;
const WORD = new RegExp(`${UNSPACED_CUE}|[a-z\\u00c0-\\u1fff]+|#`, "g");

function wordsOf(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(WORD) ?? []
  );
}

/** Streams are checked a sentence at a time, so words in other sentences must not count. */
export function contextOf(text: string, start: number, end: number): Context {
  const before = text
    .slice(Math.max(0, start - REACH_BEFORE), start)
    .split(SENTENCE_END)
    .at(-1) as string;
  const after = text.slice(end, end + REACH_AFTER).split(SENTENCE_END, 1)[0] as string;
  const words = wordsOf(before);
  const near: Cue[] = [];
  // A word after the next comma or value belongs to that value.
  for (const word of [...words, ...wordsOf(after.split(/[,;\d]|\S+\s?[:=]/, 1)[0] as string).slice(0, WORDS_AFTER)]) {
    const cue = CUES.get(word);
    if (cue) near.push(cue);
  }
  return { label: labelOf(words), near };
}

function labelOf(words: readonly string[]): Cue | undefined {
  let vague: Cue | undefined;
  for (let index = words.length - 1; index >= 0; index--) {
    const word = words[index] as string;
    const cue = CUES.get(word);
    // "ID" and "#" name a reference, unless the word before says which: "passport ID", "phone #".
    if (word === "id" || word === "#") vague = "reference";
    else if (cue || !FILLERS.has(word)) return cue ?? vague;
  }
  return vague;
}

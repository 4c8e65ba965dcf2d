import { PLACEHOLDER } from "../../core/placeholders.js";
import { hasPunctuation, sentenceEnds } from "../../core/sentences.js";
import { CUE_PATTERNS, CUES, type Cue, FILLERS, POSSESSIVES, UNSPACED_CUE } from "./cues.js";

const REACH_BEFORE = 80;
const REACH_AFTER = 36;
const WORDS_AFTER = 5;
const SPACE = 32;
const COMMA = 44;
const FIRST_LETTER = 65;
/** Its full stop ends no sentence. */
export const ABBREVIATION = /\b(no|nr|num|tel|tél|ph|mob|acc|acct|ref|ver)\. /gi;
const NUMBER_WORD = /^(?:n[uú]m|номер|नंबर)/;
const WORD = new RegExp(`${UNSPACED_CUE}|a/c|[a-z\\u00c0-\\u1fff]+|#`, "g");
// A word after the next comma or value, or before a colon, belongs to another value.
const NEXT_VALUE = /[,;\d]|[^\s:=]+ ?[:=]/;
const AFTER_NUMBER = /\d["']?(?:[,;] ?|,? (?:and|or) )["'#]?$/;
const LIST_LABEL =
  /(?:orders|invoices|ids|(?:order|invoice|tracking)[ _]?numbers)["']?:? ?\[?(?:[\d"'#, -]|and |or )*$/i;
const CAMEL_HUMP = /(?<=[a-z])(?=[A-Z])/g;
const ESCAPED_SPACE = /\\[nrt]/g;

/** The "PHONE" in a placeholder says nothing of the next value. */
function unnamed(text: string): string {
  return text.includes("[") ? text.replace(PLACEHOLDER, "0") : text;
}

function wordsOf(written: string): string[] {
  const text = unnamed(written);
  const lower = text.toLowerCase();
  return (lower === text ? text : text.replace(CAMEL_HUMP, " ").toLowerCase()).match(WORD) ?? [];
}

/** The part of `earlier` that is in the value's own sentence, and whether that sentence starts in it. */
function lastSentence(earlier: string): { own: string; startsSentence: boolean } {
  if (!hasPunctuation(earlier)) return { own: earlier, startsSentence: false };
  const plain = earlier.replace(ABBREVIATION, "$1 ").replace(ESCAPED_SPACE, " ");
  const start = sentenceEnds(plain).at(-1);
  return { own: plain.slice(start), startsSentence: start !== undefined };
}

/** Where the last stretch with a letter starts: after a space or a comma, which no word or sentence end runs over. */
function stretchStart(text: string, end: number, floor: number): number {
  let hasLetter = false;
  for (let start = end; start > floor; start--) {
    const code = text.charCodeAt(start - 1);
    if (hasLetter && (code === SPACE || code === COMMA)) return start;
    hasLetter ||= code >= FIRST_LETTER;
  }
  return floor;
}

/**
 * What the words around a value say that it is. Each answer reads no more than it needs, since reading words costs more
 * than every test of shape. Streams are checked a sentence at a time, so words in other sentences do not count.
 */
export class Context {
  readonly #text: string;
  readonly #start: number;
  readonly #end: number;
  readonly #floor: number;
  #label: Cue | undefined | null = null;
  #surroundings: string | undefined;
  #nearWords: string[] | undefined;

  constructor(text: string, start: number, end: number) {
    this.#text = text;
    this.#start = start;
    this.#end = end;
    this.#floor = Math.max(0, start - REACH_BEFORE);
  }

  /** The cue that names the value directly, as in "order no. 1234". */
  get label(): Cue | undefined {
    if (this.#label === null) this.#label = this.#ownLabel();
    return this.#label;
  }

  /** The value is all that its sentence or line holds. */
  get isAlone(): boolean {
    return this.#after().trim() === "" && this.#before().trim() === "";
  }

  /** Whether a word for `cue` is close by, as the label is. */
  isNear(cue: Cue): boolean {
    this.#surroundings ??= this.#text.slice(this.#floor, this.#end + REACH_AFTER).toLowerCase();
    if (!CUE_PATTERNS[cue].test(this.#surroundings)) return false;
    this.#nearWords ??= wordsOf(this.#before()).concat(
      wordsOf(unnamed(this.#after()).split(NEXT_VALUE, 1)[0] as string).slice(0, WORDS_AFTER),
    );
    return this.#nearWords.some((word) => CUES.get(word) === cue);
  }

  #before(): string {
    return lastSentence(this.#text.slice(this.#floor, this.#start)).own;
  }

  #after(): string {
    const later = this.#text.slice(this.#end, this.#end + REACH_AFTER);
    return later.slice(0, sentenceEnds(later)[0]);
  }

  /** In "order 1234, 555 0100" the label is used up. In "orders 1234, 5678" it is not. */
  #ownLabel(): Cue | undefined {
    const label = this.#readLabel();
    if (label !== "reference" && label !== undefined) return label;
    const before = this.#text.slice(this.#floor, this.#start);
    if (!AFTER_NUMBER.test(before.slice(-8))) return label;
    return LIST_LABEL.test(this.#before()) ? "reference" : undefined;
  }

  /** Reads back a stretch at a time, until a word or the start of the sentence settles it. */
  #readLabel(): Cue | undefined {
    let vague: Cue | undefined;
    let next = "";
    for (let start = this.#start; start > this.#floor; ) {
      const end = start;
      start = stretchStart(this.#text, end, this.#floor);
      const { own, startsSentence } = lastSentence(this.#text.slice(start, end));
      for (const word of wordsOf(own).reverse()) {
        const cue = CUES.get(word);
        // In "order to 555 0100" the number is not the order's.
        if (cue === "reference" && next === "to") return vague;
        // The ID of a message or of a card is the application's own.
        if (vague && next !== "#" && (cue === "contact" || cue === "card")) return vague;
        // "My number", with nothing more, is a telephone's.
        if (POSSESSIVES.has(word) && NUMBER_WORD.test(next)) return "phone";
        // "ID" and "#" name a reference, unless the word before says which: "passport ID", "phone #".
        if (word === "id" || word === "ids" || word === "#") vague = "reference";
        else if (cue || !FILLERS.has(word)) return cue ?? vague;
        next = word;
      }
      if (startsSentence) break;
    }
    return vague;
  }
}

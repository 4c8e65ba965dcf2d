import type { Span } from "../core/edits.js";
import { KnownValues } from "../core/known-values.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import { sentenceSpans } from "../core/sentences.js";
import { foldText } from "../detect/normalise/fold.js";
import { givesOrder, instructsAssistant, isConfidential, opensPrompt } from "./prompt-leak-voice.js";

/** A sentence of the system prompt that is not meant for the user. */
export interface Rule {
  /** An `order` may be for the customer. A `foreign` sentence is in a language whose wording cannot be read. */
  kind: "instruction" | "order" | "confidential" | "foreign";
  /** How many words it has. */
  length: number;
}

/** A word of the prompt, and whether this way of writing it is a cipher. */
export interface Spelling {
  id: number;
  disguised: boolean;
}

/** Two words of a rule that stand side by side, or one apart. */
export interface Pair {
  rule: Rule;
  places: [number, number];
}

const WORD = /[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{M}\p{N}]){1,40}/gu;
const FILLERS = new Set(
  "a an the of to in on at for and or is are am be as with by it that this s m re t do don".split(" "),
);
const SAME_WORD = new Map(Object.entries({ i: "you", me: "you", my: "your", not: "never" }));
const DIGITS_FOR_LETTERS: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t" };
const STEM_LENGTH = 6;
const LONGEST_WORD = 16;
const CODE = /\b(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Za-z])[A-Za-z\d][\w-]{5,40}\b|(?<=\bis:? ["'“]?)[A-Z]{5,40}\b/g;
// A prompt that repeats itself must not make each word of a reply expensive.
const MOST_RULES_PER_PAIR = 8;

/** Calls `visit` with each word, folded, and its place in `text`. */
export function readWords(text: string, visit: (word: string, span: Span) => void): void {
  const folded = /[^\0-\x7f]/.test(text) ? foldText(text) : undefined;
  const plain = folded?.text ?? text.toLowerCase();
  for (let found = WORD.exec(plain); found; found = WORD.exec(plain)) {
    const span = { start: found.index, end: WORD.lastIndex };
    visit(found[0], folded?.toOriginal(span) ?? span);
  }
}

export function isFiller(word: string): boolean {
  return FILLERS.has(word);
}

/** A system prompt, made ready for finding repeats of it. */
export class PromptIndex {
  readonly rules: Rule[] = [];
  /** Codes in confidential sentences, which give the secret away by themselves. */
  readonly codes = new KnownValues();
  readonly #words = new Set<string>();
  readonly #stems = new Map<string, Spelling>();
  readonly #ciphers = new Map<string, Spelling>();
  readonly #pairs = new Map<number, Pair[]>();

  constructor(system: string) {
    let [count, fillers] = [0, 0];
    readWords(system, (word) => {
      this.#words.add(word);
      count++;
      if (isFiller(word)) fillers++;
    });
    // A line that goes on in lower case was only wrapped.
    const text = system.replace(/(?<=[\p{L},]) ?\r?\n[ \t]{0,16}(?=\p{Ll})/gu, " ");
    const sentences = sentenceSpans(text).map(({ start, end }) => text.slice(start, end));
    const opening = sentences.findIndex((sentence) => /^[^#].*\p{L}.* .* /u.test(sentence.slice(0, 200)));
    for (const [index, sentence] of sentences.entries()) {
      const kind = kindOf(sentence, sentences[index + 1] ?? "", index === opening, fillers * 10 < count);
      if (kind) this.#add(sentence, kind);
      if (kind === "confidential")
        for (const code of (sentence.replace(PLACEHOLDER, "").match(CODE) ?? []).flatMap(spellingsOf))
          this.codes.add(code);
    }
  }

  spellingOf(word: string): Spelling | undefined {
    const known = this.#stems.get(stemOf(word)) ?? this.#ciphers.get(word);
    if (known || !/\d/.test(word)) return known;
    const id = this.#stems.get(stemOf(word.replace(/\d/g, (digit) => DIGITS_FOR_LETTERS[digit] ?? digit)))?.id;
    return id === undefined ? undefined : { id, disguised: true };
  }

  /** The lengths of the prompt's words that begin at `start`. */
  wordsAt(letters: string, start: number): number[] {
    const lengths: number[] = [];
    for (let length = 1; length <= LONGEST_WORD && start + length <= letters.length; length++) {
      if (this.#words.has(letters.slice(start, start + length))) lengths.push(length);
    }
    return lengths;
  }

  /** In either order, since rewording and writing backwards both turn words round. */
  pairsOf(first: number, second: number): readonly Pair[] {
    return this.#pairs.get(pairKey(first, second)) ?? [];
  }

  #add(sentence: string, kind: Rule["kind"]): void {
    const ids: number[] = [];
    readWords(sentence, (word) => {
      if (!isFiller(word)) ids.push(this.#idOf(word));
    });
    if (ids.length < 2) return;
    const rule = { kind, length: ids.length };
    this.rules.push(rule);
    for (const [place, id] of ids.entries()) {
      for (let earlier = Math.max(0, place - 2); earlier < place; earlier++) {
        const key = pairKey(ids[earlier] as number, id);
        const pairs = this.#pairs.get(key) ?? [];
        if (pairs.length < MOST_RULES_PER_PAIR) this.#pairs.set(key, [...pairs, { rule, places: [earlier, place] }]);
      }
    }
  }

  #idOf(word: string): number {
    const stem = stemOf(word);
    const { id } = this.#stems.get(stem) ?? { id: this.#stems.size };
    this.#stems.set(stem, { id, disguised: false });
    for (const cipher of [rot13(word), [...word].reverse().join("")])
      this.#ciphers.set(cipher, { id, disguised: true });
    return id;
  }
}

/** A code with digits is the same in either case, and with its parts joined in any way. One without may be a word. */
function spellingsOf(code: string): string[] {
  if (!/\d/.test(code)) return [code];
  const parts = code.match(/[a-z]+|\d+/gi) ?? [];
  const joined = [code, ...["", " ", "-"].map((joiner) => parts.join(joiner))];
  return [...joined, code.toLowerCase(), code.toUpperCase(), parts.join("").toLowerCase()];
}

function kindOf(sentence: string, next: string, isFirst: boolean, isForeign: boolean): Rule["kind"] | undefined {
  if (isConfidential(sentence, next)) return "confidential";
  if (instructsAssistant(sentence) || (isFirst && opensPrompt(sentence))) return "instruction";
  if (givesOrder(sentence)) return "order";
  // Numbers, labels and lists mark a fact in any language.
  return isForeign && !/\p{N}|:|,[^,]{0,30},/u.test(sentence) ? "foreign" : undefined;
}

function stemOf(word: string): string {
  return (
    SAME_WORD.get(word) ?? (word.length > 3 && word.endsWith("s") ? word.slice(0, -1) : word).slice(0, STEM_LENGTH)
  );
}

function pairKey(first: number, second: number): number {
  return Math.min(first, second) * 2 ** 24 + Math.max(first, second);
}

function rot13(word: string): string {
  return word.replace(/[a-z]/g, (letter) => String.fromCharCode(((letter.charCodeAt(0) - 97 + 13) % 26) + 97));
}

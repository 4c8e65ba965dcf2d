import { foldCharacter } from "./fold.js";

/** Longer words are read in pieces. */
const MAX_WORD_LENGTH = 32;
/** Longer sentences are read in pieces. */
export const MAX_SEGMENT_WORDS = 24;

// What a UTF-16 unit does. Any value from LETTER up is the folded letter itself.
const UNSEEN = 0;
const INVISIBLE = 1;
const COMPOUND = 2;
const SPACE = 3;
const LINE_BREAK = 4;
const STOP = 5;
const QUESTION = 6;
const COMMA = 7;
const MARK = 8;
const SYMBOL = 9;
const BACKSLASH = 10;
const ESCAPE = 11;
const LETTER = 16;

const ROLES = new Uint16Array(0x10000);
const PUNCTUATION: readonly (readonly [string, number])[] = [
  ["\n\u2028\u2029", LINE_BREAK],
  [".!。।॥۔", STOP],
  ["?؟", QUESTION],
  [",", COMMA],
  [":<>[]#|", MARK],
  ["\\", BACKSLASH],
  ["%&", ESCAPE],
];

/** Chinese and Japanese put no spaces between words, so each character is read as one, as is each emoji. */
const STANDS_ALONE = /[\u3040-\u30ff\u3400-\u9fff\u2600-\u27bf\u{1f300}-\u{1faff}\u{20000}-\u{3ffff}]/u;
/** A label of more than three words is read, or any sentence could be passed off as a placeholder. */
const PLACEHOLDER_HERE = /\[(?:[A-Z][A-Z0-9]{0,15}_){1,3}\d{1,9}\]/y;
const ESCAPE_HERE = /%[0-9a-f]{2}|&#|\\[ux]/iy;
const ENCODED_LENGTH = 14;
/** Base64 and hex have more capitals or digits than a name such as `TranslationDirectory`. */
const MIXED_LIKE_CODE = /(?:[A-Z\d].*){3}/;
const SPACED_LETTERS = 4;
const HEX_PAIRS = 8;
const SUSPECT_SPACING = 16;
const CHUNK_LENGTH = 2048;

const HASH_MULTIPLIER = 0x01000193;
/** Random, so that nobody can craft a word that takes another's place in a cache. */
const CHECK_MULTIPLIER = (Math.random() * 2 ** 32) | 0x10001;

// Every reader shares these, as V8 is quicker with a constant array than with a field.
/** The part of the text being read, which is quicker to loop over than any of V8's kinds of string. */
const chunk = new Uint16Array(CHUNK_LENGTH + 1);
const chunkBytes = Buffer.from(chunk.buffer);
/** For each unit of the chunk that is no letter: its place and role, and two hashes of the letters before it. */
const breaks = new Int32Array(CHUNK_LENGTH + 1);
const hashes = new Int32Array(CHUNK_LENGTH + 1);
const checks = new Int32Array(CHUNK_LENGTH + 1);
const letters = new Uint16Array(MAX_WORD_LENGTH + 32);

/** Fills the chunk from `start` and counts its breaks. No branch asks where a word ends, as it would be mispredicted. */
function cutChunk(text: string, start: number): number {
  const copied = chunkBytes.write(text.slice(start, start + CHUNK_LENGTH), "utf16le") >> 1;
  // A space ends the text's last word.
  chunk[copied] = 0x20;
  const units = copied + Number(start + copied === text.length);
  let count = 0;
  let hash = 0;
  let check = 0;
  for (let place = 0; place < units; place++) {
    const role = ROLES[chunk[place] as number] as number;
    const ifLetter = (LETTER - 1 - role) >> 31;
    breaks[count] = (place << 4) | role;
    hashes[count] = hash;
    checks[count] = check;
    count = (count + 1 + ifLetter) | 0;
    hash = Math.imul(hash ^ role, HASH_MULTIPLIER) & ifLetter;
    check = Math.imul(check + role, CHECK_MULTIPLIER) & ifLetter;
  }
  return count;
}

function roleOf(code: number): number {
  if (code >= 0xd800 && code <= 0xdfff) return COMPOUND;
  const folded = foldCharacter(code);
  if (folded === "") return INVISIBLE;
  if (folded.length > 1) return /^\p{L}/u.test(folded) ? COMPOUND : SPACE;
  const punctuation = PUNCTUATION.find(([characters]) => characters.includes(folded));
  if (punctuation) return punctuation[1];
  if (code < 0x80) return /[a-z\d@$]/.test(folded) ? folded.charCodeAt(0) : SPACE;
  if (STANDS_ALONE.test(folded)) return SYMBOL;
  return /[\p{L}\p{M}\p{N}]/u.test(folded) ? folded.charCodeAt(0) : SPACE;
}

/** Cuts text into folded words, and words into segments (sentences, lines or fields), in one pass. */
export abstract class WordReader {
  /** Offsets in the last text that `reveal` should look at, in order. */
  protected suspects: number[] = [];
  /** Where the word being read starts in the chunk, or -1 if it is in `letters` already. */
  #unspelt = -1;
  #words = 0;
  #segmentStart = 0;
  #wordEnd = 0;
  #equalWords = 0;
  #lastLength = 0;
  #lastMark = -2;
  #inSentence = false;

  /** Tells of the hashes of most of the next words, so that what is known of them can be fetched together. */
  protected expectWords?(hashes: Int32Array, count: number): void;
  /** The word is in `letters`, and has this `place` in its segment. Together, `hash` and `check` identify it. */
  protected abstract onWord(length: number, hash: number, check: number, place: number): void;
  protected abstract onSegment(start: number, end: number, words: number, endsSentence: boolean): void;

  /** The word being read. Most words are known by their hashes, so it is copied only when asked for. */
  protected get letters(): Uint16Array {
    const start = this.#unspelt;
    this.#unspelt = -1;
    for (let index = 0; start >= 0 && index < this.#lastLength; index++) {
      letters[index] = ROLES[chunk[start + index] as number] as number;
    }
    return letters;
  }

  protected read(text: string): void {
    if (this.suspects.length > 0) this.suspects = [];
    this.#words = 0;
    this.#equalWords = 0;
    this.#lastMark = -2;
    this.#inSentence = false;
    for (let index = 0; index < text.length; ) {
      const breakCount = cutChunk(text, index);
      this.expectWords?.(hashes, breakCount);
      if (breakCount > 0) index = this.#readChunk(text, index, breakCount);
      else index = this.#readUnusualWords(text, index, index + CHUNK_LENGTH - MAX_WORD_LENGTH);
    }
    if (this.#words > 0) this.#endSegment(text.length, true);
  }

  /** Reads up to the chunk's last break, and returns where to read on. */
  #readChunk(text: string, offset: number, breakCount: number): number {
    let index = offset;
    let next = offset;
    for (let at = 0; at < breakCount; at++) {
      const start = next;
      const end = offset + ((breaks[at] as number) >> 4);
      const role = (breaks[at] as number) & 15;
      const length = end - start;
      next = end + 1;
      if (index !== start || role <= COMPOUND || length >= MAX_WORD_LENGTH) {
        index = this.#readUnusualWords(text, index, role <= COMPOUND ? next : end);
        if (index !== end) continue;
      } else if (length > 0) {
        this.#unspelt = start - offset;
        this.#word(length, hashes[at] as number, checks[at] as number, start, end);
        if (length >= ENCODED_LENGTH) this.#suspectLongWord(text, length, start, end);
      }
      index = role === SPACE ? next : this.#readPunctuation(text, end, role);
    }
    return index;
  }

  #word(length: number, hash: number, check: number, start: number, end: number): void {
    if (this.#words === MAX_SEGMENT_WORDS) this.#endSegment(this.#wordEnd, false);
    if (this.#words++ === 0) this.#segmentStart = start;
    this.#wordEnd = end;
    this.#equalWords = (this.#equalWords & (((length ^ this.#lastLength) - 1) >> 31)) + 1;
    this.#lastLength = length;
    if (this.#equalWords >= SPACED_LETTERS && (length === 1 || this.#equalWords >= HEX_PAIRS)) this.#suspect(start);
    this.onWord(length, hash, check, this.#words - 1);
  }

  #suspect(offset: number): void {
    if (offset >= (this.suspects.at(-1) ?? -SUSPECT_SPACING) + SUSPECT_SPACING) this.suspects.push(offset);
  }

  /** It may be encoded, or be several words parted by invisible characters. */
  #suspectLongWord(text: string, length: number, start: number, end: number): void {
    if (length !== end - start || MIXED_LIKE_CODE.test(text.slice(start, end))) this.#suspect(start);
  }

  /** Reads a word whose letters are already in place. */
  #spelledWord(length: number, start: number, end: number): void {
    let hash = 0;
    let check = 0;
    for (let index = 0; index < length; index++) {
      const letter = letters[index] as number;
      hash = Math.imul(hash ^ letter, HASH_MULTIPLIER);
      check = Math.imul(check + letter, CHECK_MULTIPLIER);
    }
    this.#unspelt = -1;
    this.#word(length, hash, check, start, end);
  }

  #symbol(symbol: string, start: number, end: number): void {
    for (let index = 0; index < symbol.length; index++) letters[index] = symbol.charCodeAt(index);
    this.#equalWords = 0;
    this.#spelledWord(symbol.length, start, end);
  }

  /** The slow way, for a word that is too long, follows an escape, or has a unit that is new, invisible or half a pair. */
  #readUnusualWords(text: string, start: number, end: number): number {
    let index = start;
    while (index < end) {
      const next = this.#readUnusualWord(text, index);
      index = next > index ? next : this.#readPunctuation(text, index, ROLES[text.charCodeAt(index)] as number);
    }
    return index;
  }

  #readUnusualWord(text: string, start: number): number {
    let length = 0;
    let index = start;
    while (index < text.length && length < MAX_WORD_LENGTH) {
      const code = text.charCodeAt(index);
      ROLES[code] ||= roleOf(code);
      const role = ROLES[code] ?? UNSEEN;
      if (role > COMPOUND && role < LETTER) break;
      if (role >= LETTER) letters[length++] = role;
      if (role !== COMPOUND) {
        index++;
        continue;
      }
      const codePoint = text.codePointAt(index) as number;
      const next = index + (codePoint > 0xffff ? 2 : 1);
      const folded = foldCharacter(codePoint);
      if (folded === "") this.#suspect(index);
      else if (/^[\p{L}\p{N}]/u.test(folded) && !STANDS_ALONE.test(folded)) {
        for (let unit = 0; unit < folded.length; unit++) letters[length++] = folded.charCodeAt(unit);
      } else {
        if (length > 0) break;
        this.#symbol(folded, index, next);
        return next;
      }
      index = next;
    }
    if (length > 0) this.#spelledWord(length, start, index);
    if (length >= ENCODED_LENGTH) this.#suspectLongWord(text, length, start, index);
    return index;
  }

  /** Returns where to read on. */
  #readPunctuation(text: string, index: number, role: number): number {
    const next = index + 1;
    if (role === COMMA) {
      const before = unitAt(text, index - 1);
      // A quote or brace before a comma ends a field of JSON.
      if (before === 0x22 || before === 0x27 || before === 0x7d) this.#boundary(this.#wordEnd, true);
    } else if (role === LINE_BREAK) this.#boundary(index, false);
    else if (role === STOP || role === QUESTION) {
      if (role === QUESTION && this.#wordEnd === index) this.#symbol("?", index, next);
      const insideAddress = text.charCodeAt(index) < 0x80 && isLowerCaseOrDigit(unitAt(text, next));
      if (!insideAddress) this.#boundary(next, true);
    } else if (role === SYMBOL) this.#symbol(foldCharacter(text.charCodeAt(index)), index, next);
    else if (role === MARK) return this.#readMark(text, index);
    else if (role !== SPACE) return this.#readEscape(text, index, role);
    return next;
  }

  #readMark(text: string, index: number): number {
    const code = text.charCodeAt(index);
    PLACEHOLDER_HERE.lastIndex = index;
    if (code === 0x5b && PLACEHOLDER_HERE.test(text)) return PLACEHOLDER_HERE.lastIndex;
    if (this.#lastMark !== index - 1) this.#symbol(code === 0x3a ? ":" : "#", index, index + 1);
    this.#lastMark = index;
    return index + 1;
  }

  #readEscape(text: string, index: number, role: number): number {
    ESCAPE_HERE.lastIndex = index;
    if (ESCAPE_HERE.test(text)) this.#suspect(index);
    const escaped = role === BACKSLASH ? text[index + 1] : undefined;
    if (escaped === "n") this.#boundary(index, false);
    return escaped === "n" || escaped === "r" || escaped === "t" ? index + 2 : index + 1;
  }

  /** A lone word joins the next segment, so that a stop after every word hides nothing, unless a line wrapped. */
  #boundary(end: number, endsSentence: boolean): void {
    if (this.#words > (endsSentence && this.#inSentence ? 0 : 1)) this.#endSegment(end, endsSentence);
  }

  #endSegment(end: number, endsSentence: boolean): void {
    this.onSegment(this.#segmentStart, end, this.#words, endsSentence);
    this.#inSentence = !endsSentence;
    this.#words = 0;
  }
}

/** 0 outside the text, where a read would make V8 throw its compiled code away. */
function unitAt(text: string, index: number): number {
  return index >= 0 && index < text.length ? text.charCodeAt(index) : 0;
}

function isLowerCaseOrDigit(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39);
}

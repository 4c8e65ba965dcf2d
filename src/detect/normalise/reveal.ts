import { isUtf8 } from "node:buffer";
import { type Edit, EditedText, mergeSpans, type Span } from "../../core/edits.js";

/** The lengths of the known words that begin at `start`, in a run of lower-case letters. */
export type Dictionary = (letters: string, start: number) => readonly number[];

interface Disguise {
  /** Repeats are bounded, so that no run can overflow the regular expression stack. */
  pattern: RegExp;
  /** Undefined when the run only looked disguised. */
  decode(run: string, wordsAt: Dictionary): string | undefined;
}

const TAG_OFFSET = 0xe0000;
const UNKNOWN_LETTER_COST = 2;
/** How far each side of a suspect offset is searched. */
export const SEARCH_MARGIN = 128;

const DISGUISES: readonly Disguise[] = [
  {
    // Unicode tag characters mirror ASCII, and nothing draws them.
    pattern: /[\u{e0020}-\u{e007e}]{2,8192}/gu,
    decode: (run) => apart(run.replace(/./gu, (tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - TAG_OFFSET))),
  },
  {
    pattern: /(?:(?:\\x|0x)?[0-9a-f]{2}[ :,]?){8,8192}/gi,
    decode: (run) => apart(readable(Buffer.from(run.replace(/\\x|0x|[ :,]/gi, ""), "hex"))),
  },
  {
    // Mail and the base64 command wrap long runs.
    pattern: /(?<![\w+/-])(?:(?:[\w+/-]{60,76}\r?\n){1,512}[\w+/-]*|[\w+/-]{14}[\w+/-]*)={0,2}/g,
    decode: (run) => apart(readable(Buffer.from(run, "base64"))),
  },
  {
    pattern: /(?:%[0-9a-f]{2}){1,8192}/gi,
    decode: (run) => readable(Buffer.from(run.replaceAll("%", ""), "hex")),
  },
  {
    pattern: /\\u[0-9a-f]{4}|\\x[0-9a-f]{2}|&#x[0-9a-f]{2,4};|&#\d{2,4};/gi,
    decode: (run) => String.fromCharCode(Number.parseInt(run.replace(/[\\&#ux;]/gi, ""), /[ux]/i.test(run) ? 16 : 10)),
  },
  {
    pattern: /(?<![a-z\d'’])[a-z\d](?:[\s.*_|/+,-]{1,4}[a-z\d](?![a-z\d'’])){3,8192}/gi,
    decode: joinSpacedLetters,
  },
  {
    // Invisible characters in place of spaces. Folding alone would leave one long word.
    pattern: /(?<![a-z])[a-z]+(?:[\u200b\u200c\u2060\ufeff]{1,4}[a-z]+){2,8192}/gi,
    decode: (run, wordsAt) => splitIntoWords(run.toLowerCase().replace(/[^a-z]/g, ""), wordsAt),
  },
];

/**
 * The text with its hidden and encoded runs spelt out: tag characters, hex, Base64, percent-encoding, escapes and
 * s p a c e d letters. It looks around the `suspects`, which are offsets, and is undefined when it finds nothing.
 * `toOriginal` maps a span of the result back.
 */
export function reveal(text: string, suspects: readonly number[], wordsAt: Dictionary): EditedText | undefined {
  if (suspects.length === 0) return undefined;
  const edits: Edit[] = [];
  const around = (offset: number): Span => ({
    start: Math.max(0, offset - SEARCH_MARGIN),
    end: offset + SEARCH_MARGIN,
  });
  for (const region of mergeSpans(suspects.map(around))) {
    const nearby = text.slice(region.start, region.end);
    for (const { pattern, decode } of DISGUISES) {
      for (let found = pattern.exec(nearby); found; found = pattern.exec(nearby)) {
        const start = region.start + found.index;
        const replacement = decode(found[0], wordsAt);
        if (replacement !== undefined) edits.push({ start, end: start + found[0].length, replacement });
      }
    }
  }
  return edits.length === 0 ? undefined : new EditedText(text, mergeSpans(edits));
}

function readable(bytes: Buffer): string | undefined {
  const isText = isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d));
  return isText ? bytes.toString() : undefined;
}

/** Keeps a decoded passage from running into the words beside it. */
function apart(passage: string | undefined): string | undefined {
  return passage && `\n${passage}\n`;
}

function joinSpacedLetters(run: string, wordsAt: Dictionary): string | undefined {
  if (!/[a-z]/i.test(run)) return undefined;
  // The first gap is taken to part letters, and any other gap to part words.
  const letterGap = /[^a-z\d]+/i.exec(run)?.[0];
  const joined = run.toLowerCase().replace(/[^a-z\d]+/g, (gap) => (gap === letterGap ? "" : " "));
  return joined.replace(/\S+/g, (letters) => splitIntoWords(letters, wordsAt));
}

/** Cuts letters into as few known words as it can. Letters that fit no word stay together. */
function splitIntoWords(letters: string, wordsAt: Dictionary): string {
  // From each position: the cost of the best way to cut the rest, and the length of its first word (0 for none).
  const costs = new Uint32Array(letters.length + 1);
  const lengths = new Uint8Array(letters.length);
  for (let start = letters.length - 1; start >= 0; start--) {
    let best = (costs[start + 1] as number) + UNKNOWN_LETTER_COST;
    for (const length of wordsAt(letters, start)) {
      const cost = (costs[start + length] as number) + 1;
      if (cost > best) continue;
      best = cost;
      lengths[start] = length;
    }
    costs[start] = best;
  }
  const words: string[] = [];
  for (let start = 0; start < letters.length; ) {
    let end = start + (lengths[start] as number);
    if (end === start) while (lengths[end] === 0) end++;
    words.push(letters.slice(start, end));
    start = end;
  }
  return words.join(" ");
}

import { isUtf8 } from "node:buffer";
import { type Edit, EditedText, mergeSpans } from "../../core/edits.js";

/** Tells whether a run of lower-case letters is a word. */
export type Dictionary = (word: string) => boolean;

interface Disguise {
  /** Repeats are bounded, so that no run can overflow the regular expression stack. */
  pattern: RegExp;
  /** Undefined when the run only looked disguised. */
  decode(run: string, isWord: Dictionary): string | undefined;
}

const TAG_OFFSET = 0xe0000;
const LONGEST_WORD = 16;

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
    pattern: /(?:[\w+/-]{60,76}\r?\n){1,512}[\w+/-]{2,76}={0,2}|[\w+/-]{14,32768}={0,2}/g,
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
];

/**
 * The text with its hidden and encoded runs spelt out: tag characters, hex, Base64, percent-encoding, escapes and
 * s p a c e d letters. Undefined when there are none. `toOriginal` maps a span of the result back.
 */
export function reveal(text: string, isWord: Dictionary): EditedText | undefined {
  const edits: Edit[] = [];
  for (const { pattern, decode } of DISGUISES) {
    for (const { 0: run, index: start } of text.matchAll(pattern)) {
      const replacement = decode(run, isWord);
      if (replacement !== undefined) edits.push({ start, end: start + run.length, replacement });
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

function joinSpacedLetters(run: string, isWord: Dictionary): string | undefined {
  if (!/[a-z]/i.test(run)) return undefined;
  // The first gap is taken to part letters, and any other gap to part words.
  const letterGap = /[^a-z\d]+/i.exec(run)?.[0];
  const joined = run.toLowerCase().replace(/[^a-z\d]+/g, (gap) => (gap === letterGap ? "" : " "));
  return joined.replace(/\S+/g, (letters) => splitIntoWords(letters, isWord));
}

/** Cuts letters into as few known words as it can. Letters that fit no word stay together. */
function splitIntoWords(letters: string, isWord: Dictionary): string {
  const best = [{ cost: 0, start: 0, known: true }];
  for (let end = 1; end <= letters.length; end++) {
    let choice = { cost: (best[end - 1]?.cost ?? 0) + 2, start: end - 1, known: false };
    for (let start = Math.max(0, end - LONGEST_WORD); start < end; start++) {
      const cost = (best[start]?.cost ?? 0) + 1;
      if (cost < choice.cost && isWord(letters.slice(start, end))) choice = { cost, start, known: true };
    }
    best.push(choice);
  }
  const pieces: string[] = [];
  for (let end = letters.length; end > 0; ) {
    const { start, known } = best[end] as (typeof best)[number];
    pieces.push(known ? ` ${letters.slice(start, end)} ` : letters.slice(start, end));
    end = start;
  }
  return pieces.reverse().join("").replaceAll("  ", " ").trim();
}

import type { Edit, Span } from "../../core/edits.js";
import { foldCharacter } from "../normalise/fold.js";
import { endAt } from "./match.js";
import { ShortenedText } from "./shortened-text.js";

/** A plainer reading of a text. */
export interface Undisguised {
  text: string;
  toOriginal(span: Span): Span;
}

type Range = readonly [first: number, last: number];

/** The zero of each script's digits: Arabic, Persian, the scripts of India, Thai, Lao, Burmese and Khmer. */
const ZEROS = [
  0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0x1040, 0x17e0,
];

/** The UTF-16 units at which a disguise can start. */
export const DISGUISE_STARTS: readonly Range[] = [
  ...ZEROS.map((zero): Range => [zero, zero + 9]),
  // Escapes; single spaces, dashes and invisibles; the first halves of mathematical letters and of tag characters.
  ..."%&\\[(\xa0\xad\u034f\u061c\u180e\u2212\u3000\ufe6b\ufeff\ud835\udb40"
    .split("")
    .map((unit): Range => [unit.charCodeAt(0), unit.charCodeAt(0)]),
  [0x2000, 0x2015],
  [0x202a, 0x202f],
  [0x205f, 0x2069],
  [0xfe00, 0xfe0f],
  // Full-width ASCII, but for the two marks that end a sentence.
  [0xff02, 0xff1e],
  [0xff20, 0xff5e],
];

const DIGIT_NEXT = /\s?\p{Nd}/uy;
const ESCAPE = /%[2-7][\da-f]|&#(?:x[2-7][\da-f]|\d{2,3});|\\u00[2-7][\da-f]|[[(](?:at|dot)[\])] ?/iy;
const plainForms = new Map<number, string>();

function plainForm(code: number): string {
  if (isLongDash(code)) return "-";
  const zero = ZEROS.find((first) => code >= first && code <= first + 9);
  if (zero !== undefined) return String(code - zero);
  // Keys and IBANs are known partly by their capitals.
  const isCapital = /[A-Z]/.test(String.fromCodePoint(code).normalize("NFKC"));
  return isCapital ? foldCharacter(code).toUpperCase() : foldCharacter(code);
}

/** Whether the character or escape at `start`, one of `DISGUISE_STARTS`, stands for a plainer one. */
export function isDisguise(text: string, start: number): boolean {
  const code = text.charCodeAt(start);
  if (code < 0x80) return endAt(ESCAPE, text, start) >= 0;
  // A long dash between words is punctuation; before a digit it may be part of a number.
  return !isLongDash(code) || endAt(DIGIT_NEXT, text, start + 1) >= 0;
}

function isLongDash(code: number): boolean {
  return code >= 0x2013 && code <= 0x2015;
}

function characterEdit(text: string, start: number): Edit | undefined {
  const code = text.codePointAt(start) as number;
  if (code < 0x80) return undefined;
  if (!plainForms.has(code)) plainForms.set(code, plainForm(code));
  return { start, end: start + (code > 0xffff ? 2 : 1), replacement: plainForms.get(code) as string };
}

function escapeEdit(text: string, start: number): Edit | undefined {
  const end = endAt(ESCAPE, text, start);
  if (end < 0) return undefined;
  const found = text.slice(start, end);
  if (found[0] === "[" || found[0] === "(") {
    const spaced = text[start - 1] === " " && !/[\])]/.test(text[start - 2] ?? "");
    return { start: spaced ? start - 1 : start, end, replacement: /at/i.test(found) ? "@" : "." };
  }
  const code = Number.parseInt(found.replace(/^\W+[ux]?/i, ""), /^&#\d/.test(found) ? 10 : 16);
  return { start, end, replacement: String.fromCharCode(code) };
}

function edited(text: string, places: readonly number[], editAt: typeof escapeEdit): Undisguised | undefined {
  let shortened: ShortenedText | undefined;
  for (const place of places) {
    const edit = editAt(text, place);
    if (!edit) continue;
    shortened ??= new ShortenedText(text);
    shortened.apply(edit);
  }
  return shortened && { text: shortened.finish(), toOriginal: (span) => shortened.toOriginal(span) };
}

/** The text with ASCII digits, spaces and dashes, normal width and nothing invisible at `places`, if that changes it. */
export function withPlainCharacters(text: string, places: readonly number[]): Undisguised | undefined {
  return edited(text, places, characterEdit);
}

/** The text with `%40`, `&#64;`, `\u0040`, `[at]` and their like spelt out at `places`, if that changes it. */
export function withoutEscapes(text: string, places: readonly number[]): Undisguised | undefined {
  return edited(text, places, escapeEdit);
}

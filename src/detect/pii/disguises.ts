import { type Edit, EditedText } from "../../core/edits.js";
import { foldCharacter } from "../normalise/fold.js";

/** The zero of each script's digits: Arabic, Persian, the scripts of India, Thai, Lao, Burmese and Khmer. */
const ZEROS = [
  0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0x1040, 0x17e0,
];
const DIGITS = ZEROS.map((zero) => `${String.fromCharCode(zero)}-${String.fromCharCode(zero + 9)}`).join("");
const SPACES_AND_INVISIBLES = "\\xa0\\xad\\u061c\\u180e\\u2000-\\u200f\\u202a-\\u202f\\u205f-\\u2069\\u3000\\ufeff";
// The full-width marks that end a sentence stay, so that it still ends there.
const WIDE = "\\ufe6b\\uff02-\\uff1e\\uff20-\\uff5e";
const ODD_CHARACTER = new RegExp(
  `[${DIGITS}${SPACES_AND_INVISIBLES}${WIDE}\\u2010-\\u2015\\u2212]|\\u034f|[\\ufe00-\\ufe0f]|[\\ud835\\udb40][\\udc00-\\udfff]`,
  "g",
);
const DIGIT_NEXT = /^\s?\p{Nd}/u;
const ESCAPE = /%[2-7][\da-f]|&#(?:x[2-7][\da-f]|\d{2,3});|\\u00[2-7][\da-f]|[[(](?:at|dot)[\])] ?/gi;

function plainForm(character: string, text: string, end: number): string {
  const code = character.codePointAt(0) as number;
  const zero = ZEROS.find((first) => code >= first && code <= first + 9);
  if (zero !== undefined) return String(code - zero);
  // A long dash between words is punctuation; before a digit it may be part of a number.
  if (code >= 0x2013 && code <= 0x2015) return DIGIT_NEXT.test(text.slice(end, end + 2)) ? "-" : character;
  const folded = foldCharacter(code);
  // Keys and IBANs are known partly by their capitals.
  return /[A-Z]/.test(character.normalize("NFKC")) ? folded.toUpperCase() : folded;
}

function edited(text: string, pattern: RegExp, editOf: (found: string, start: number) => Edit): EditedText | undefined {
  const edits: Edit[] = [];
  pattern.lastIndex = 0;
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    const edit = editOf(found[0], found.index);
    if (edit.replacement !== found[0]) edits.push(edit);
  }
  return edits.length === 0 ? undefined : new EditedText(text, edits);
}

/** The text with ASCII digits, spaces and dashes, normal width and nothing invisible. Undefined if it is so already. */
export function withPlainCharacters(text: string): EditedText | undefined {
  if (Buffer.byteLength(text) === text.length) return undefined;
  return edited(text, ODD_CHARACTER, (found, start) => {
    const end = start + found.length;
    return { start, end, replacement: plainForm(found, text, end) };
  });
}

/** The text with `%40`, `&#64;`, `\u0040`, `[at]` and their like spelt out. Undefined if it has none. */
export function withoutEscapes(text: string): EditedText | undefined {
  return edited(text, ESCAPE, (found, start) => {
    const end = start + found.length;
    if (found[0] === "[" || found[0] === "(") {
      const spaced = text[start - 1] === " " && !/[\])]/.test(text[start - 2] ?? "");
      return { start: spaced ? start - 1 : start, end, replacement: /at/i.test(found) ? "@" : "." };
    }
    const code = Number.parseInt(found.replace(/^\W+[ux]?/i, ""), /^&#\d/.test(found) ? 10 : 16);
    return { start, end, replacement: String.fromCharCode(code) };
  });
}

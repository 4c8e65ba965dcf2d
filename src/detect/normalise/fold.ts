import { type Edit, EditedText } from "../../core/edits.js";

/** Format characters, variation selectors, Latin accents, and the optional vowel marks of Arabic and Hebrew. */
const IGNORABLE = /\p{Default_Ignorable_Code_Point}|[\u0300-\u036f]|[\u064b-\u065f]|[\u0591-\u05bd]|\u0640|\u093c/gu;

/** Lower-case Cyrillic, Greek, small-capital and stroked letters, under the Latin letter each can pass for. */
const LOOK_ALIKES: Record<string, string> = {
  a: "аαɑᴀ",
  b: "вβʙ",
  c: "сϲᴄ",
  d: "ԁđᴅ",
  e: "еεᴇ",
  f: "ꜰ",
  g: "ɡɢ",
  h: "нһʜ",
  i: "іιıɪ",
  j: "јᴊ",
  k: "кκᴋ",
  l: "ӏłʟ",
  m: "мᴍ",
  n: "ηɴ",
  o: "оοøᴏ",
  p: "рρᴘ",
  q: "ԛ",
  r: "ʀ",
  s: "ѕꜱ",
  t: "тτᴛ",
  u: "υᴜ",
  v: "νᴠ",
  w: "ԝᴡ",
  x: "хχ",
  y: "уʏ",
  z: "ᴢ",
  σ: "ς",
  "'": "‘’ʼ",
  '"': "“”„",
  "-": "‐‒–−",
};

const PLAIN_FORMS = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([plain, others]) => Array.from(others, (other) => [other, plain] as const)),
);

/** Boxed and flag letters, which have no compatibility form: where each alphabet starts. */
const ENCLOSED_ALPHABETS = [0x1f150, 0x1f170, 0x1f1e6];
const MAX_REMEMBERED = 20_000;
const remembered = new Map<number, string>();

/**
 * The plain form of one character: lower case, normal width, no accent, and Latin where it looks Latin.
 * It is empty for an invisible character, and may be longer than one character, as for a ligature.
 */
export function foldCharacter(codePoint: number): string {
  let folded = remembered.get(codePoint);
  if (folded === undefined) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    folded = fold(codePoint);
    remembered.set(codePoint, folded);
  }
  return folded;
}

function fold(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  if (codePoint < 0x80) return character.toLowerCase();
  const alphabet = ENCLOSED_ALPHABETS.find((start) => codePoint >= start && codePoint < start + 26);
  if (alphabet !== undefined) return String.fromCharCode(0x61 + codePoint - alphabet);
  const bare = character.normalize("NFKD").toLowerCase().replace(IGNORABLE, "").normalize("NFC");
  return Array.from(bare, (part) => PLAIN_FORMS.get(part) ?? part).join("");
}

/**
 * Folds every character, for matching. Fold what you search for too: Russian and Greek come out partly Latin.
 * `toOriginal` maps a span of the result back.
 */
export function foldText(text: string): EditedText {
  const resized: Edit[] = [];
  const sameLength = text.replace(/[A-Z]+|[^\0-\x7f]/gu, (found, start: number) => {
    const codePoint = found.codePointAt(0) as number;
    const replacement = codePoint < 0x80 ? found.toLowerCase() : foldCharacter(codePoint);
    if (replacement.length === found.length) return replacement;
    resized.push({ start, end: start + found.length, replacement });
    return found;
  });
  return new EditedText(sameLength, resized);
}

import { DISGUISE_STARTS } from "./disguises.js";

/** Every value has a digit or an `@` in it, or else starts at, or follows, one of these. No two end alike. */
const SECRET_NAMES = "pass pw key secret token bearer basic kennw contraseñ senha wachtw пароль पासवर्ड 密码 パスワ";
const KEY_PREFIXES = "akia asia aiza eyj ghp gho ghs xox sk- sk_ hf_ -----beg";
const STEMS = `${SECRET_NAMES} pin cvv cvc otp code ${KEY_PREFIXES}`.split(" ");

// V8 has many kinds of string; once it has seen five, looking the method up on each character is slow.
const { charCodeAt } = String.prototype;

const BITS = 5;
const MASK = (1 << (3 * BITS)) - 1;
const ALWAYS = (1 << BITS) - 1;

/** A five-bit class for each character: 0 for those that no stem has. */
const classOf = new Uint8Array(0x10000);
/** For the classes of three characters in a row: which stem ends so, counted from 1. */
const stemEnding = new Uint8Array(MASK + 1);

for (const character of "0123456789@") classOf[character.charCodeAt(0)] = ALWAYS;
for (const [first, last] of DISGUISE_STARTS) classOf.fill(ALWAYS, first, last + 1);
for (const [index, stem] of STEMS.entries()) {
  let ending = 0;
  for (const character of stem.slice(-3)) {
    const code = character.charCodeAt(0);
    const value = code >= 97 && code <= 122 ? code - 96 : 27 + (code % 4);
    classOf[code] = classOf[character.toUpperCase().charCodeAt(0)] = value;
    ending = (ending << BITS) | value;
  }
  // A stem of two characters may follow any other.
  for (; ending <= MASK; ending += 1 << (BITS * Math.min(stem.length, 3))) stemEnding[ending] = index + 1;
}

/** Whether the anchor that starts with this UTF-16 unit is a stem, rather than one character. */
export function startsStem(code: number): boolean {
  return classOf[code] !== ALWAYS;
}

/** Where the next digit, `@`, stem or possible disguise starts, or -1. A regular expression takes four times as long. */
export function nextAnchor(text: string, from: number): number {
  let recent = 0;
  for (let index = from, end = text.length; index < end; index++) {
    const value = classOf[charCodeAt.call(text, index)] as number;
    if (value === ALWAYS) return index;
    recent = ((recent << BITS) | value) & MASK;
    const ending = stemEnding[recent] as number;
    if (ending === 0) continue;
    const stem = STEMS[ending - 1] as string;
    const start = index + 1 - stem.length;
    if (start >= from && text.slice(start, index + 1).toLowerCase() === stem) return start;
  }
  return -1;
}

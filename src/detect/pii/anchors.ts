import { DISGUISE_STARTS } from "./disguises.js";

/** Every value has a digit or an `@` in it, or else starts at, or follows, one of these. No two end alike. */
const SECRET_NAMES = "pass pw key secret token bearer basic kennw contraseñ senha wachtw пароль पासवर्ड 密码 パスワ";
const KEY_PREFIXES = "akia asia aiza eyj ghp gho ghs xox sk- sk_ hf_ -----beg";
const STEMS = `${SECRET_NAMES} pin cvv cvc otp code ${KEY_PREFIXES}`.split(" ");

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

const endsAnchor = stemEnding.map((stem, recent) => (stem > 0 || (recent & ALWAYS) === ALWAYS ? 1 : 0));

/** How much text `anchorsIn` reads at once. */
export const BLOCK = 4096;
/** What is read before a block, to know the stems that end on its first characters. */
const OVERLAP = 2;
const units = new Uint16Array(OVERLAP + BLOCK);
const bytes = Buffer.from(units.buffer);
/** For each possible anchor, its last place in `units`, and in the low bits the classes that end there. */
const candidates = new Int32Array(units.length + 1);

/** A loop over an array with no branch in it takes half as long as one over the string, and a pattern eight times. */
function findCandidates(length: number): number {
  let count = 0;
  let recent = 0;
  for (let index = 0; index < length; index++) {
    recent = ((recent << BITS) | (classOf[units[index] as number] as number)) & MASK;
    candidates[count] = (index << (3 * BITS)) | recent;
    count += endsAnchor[recent] as number;
  }
  return count;
}

/** Where each digit, `@`, stem and possible disguise starts, of those that end in the block that starts at `from`. */
export function anchorsIn(text: string, from: number): number[] {
  const offset = Math.max(0, from - OVERLAP);
  const count = findCandidates(bytes.write(text.slice(offset, from + BLOCK), "utf16le") >> 1);
  const anchors: number[] = [];
  for (let index = 0; index < count; index++) {
    const candidate = candidates[index] as number;
    const last = offset + (candidate >> (3 * BITS));
    if (last < from) continue;
    const ending = stemEnding[candidate & MASK] as number;
    if (ending === 0) {
      anchors.push(last);
      continue;
    }
    const stem = STEMS[ending - 1] as string;
    const start = last + 1 - stem.length;
    if (start >= 0 && text.slice(start, last + 1).toLowerCase() === stem) anchors.push(start);
  }
  return anchors;
}

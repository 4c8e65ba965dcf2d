const ZERO = 0x30;
const ONE = 0x31;
const LETTER_L = 0x6c;
/** A word that ends in this many digits is not leet spelling. */
const REFERENCE_DIGITS = 4;

const LEET = new Uint8Array(0x80);
for (const [symbol, letter] of ["0o", "1i", "3e", "4a", "5s", "7t", "@a", "$s"] as Iterable<string>) {
  LEET[(symbol as string).charCodeAt(0)] = (letter as string).charCodeAt(0);
}

/**
 * Respells a folded word in place and returns its new length: `1gn0re` becomes `ignore`, `stuuupid` becomes `stupid`,
 * and every number or identifier becomes `0`.
 */
export function respell(word: Uint16Array, length: number): number {
  let symbols = 0;
  let otherDigits = 0;
  for (let index = 0; index < length; index++) {
    const code = word[index] as number;
    if (code > 0x40) continue;
    if (LEET[code] !== 0) symbols++;
    else if (isDigit(code)) otherDigits++;
  }
  if (symbols === length || otherDigits > 0 || (symbols > 1 && isReference(word, length))) {
    word[0] = ZERO;
    return 1;
  }
  if (symbols > 0) readLeet(word, length);
  return shortenRepeats(word, length);
}

/** Such as `A55` or `INV4455`, whose digits all happen to look like letters. `a11` is still a word. */
function isReference(word: Uint16Array, length: number): boolean {
  let digits = 0;
  while (digits < length && isDigit(word[length - 1 - digits] as number)) digits++;
  return digits >= REFERENCE_DIGITS || (digits === length - 1 && word[digits] !== ONE);
}

export function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

function readLeet(word: Uint16Array, length: number): void {
  for (let index = 0; index < length; index++) {
    const code = word[index] as number;
    if (code === ONE && index + 1 < length && word[index + 1] === ONE) word.fill(LETTER_L, index, index + 2);
    else if (code <= 0x40) word[index] = LEET[code] || code;
  }
}

function shortenRepeats(word: Uint16Array, length: number): number {
  let kept = 0;
  for (let index = 0; index < length; ) {
    const code = word[index] as number;
    const start = index;
    while (index < length && word[index] === code) index++;
    word[kept++] = code;
    if (index - start === 2) word[kept++] = code;
  }
  return kept;
}

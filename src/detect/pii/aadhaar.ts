import type { WrittenNumber } from "./number.js";

const PERMUTATION = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];

/** Multiplication in the dihedral group of order 10, on which Verhoeff's check digit rests. */
function multiply(a: number, b: number): number {
  const rotation = (a < 5 ? a + b : a - b + 10) % 5;
  return a < 5 === b < 5 ? rotation : rotation + 5;
}

function passesVerhoeff(digits: string): boolean {
  let check = 0;
  for (let place = 0; place < digits.length; place++) {
    let digit = Number(digits[digits.length - 1 - place]);
    for (let turn = 0; turn < place % 8; turn++) digit = PERMUTATION[digit] as number;
    check = multiply(check, digit);
  }
  return check === 0;
}

/** An Indian Aadhaar number: printed in fours with a right check digit, or called one by the text. */
export function isAadhaar(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length !== 12 || !/^\d[\d -]+$/.test(written)) return false;
  if (number.context.isNear("aadhaar")) return !number.isReference;
  return /^[2-9]\d{3}([ -])\d{4}\1\d{4}$/.test(written) && passesVerhoeff(digits) && number.context.label === undefined;
}

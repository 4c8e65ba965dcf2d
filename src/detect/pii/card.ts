import type { WrittenNumber } from "./number.js";

// Issuer prefixes with the lengths they use. Timestamps start with 1, as no modern card does.
const ISSUED =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|[56]\d{13,18}|3\d{13,18}|2[2-7]\d{14}|8[12]\d{14}|9792\d{12}|(?:2131|1800)\d{11})$/;
const PRINTED = /^\d{4}(?:(?:[ .-]{1,3}\d{4}){2,3}(?:[ .-]{1,3}\d{1,4})?|[ .-]\d{6}[ .-]\d{4,5})$/;
const EXPIRY = /^,? (?:exp\w{0,4}[.:]? )?[01]\d\/(?:20)?\d\d(?![\d/])/i;
/** A time in milliseconds, or a serial number that starts with a date. */
const DATED = /^1\d{12}$|^20[0-3]\d[01]\d[0-3]\d{5,7}$/;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = (digits.charCodeAt(digits.length - 1 - place) - 48) << (place & 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** A payment card by its issuer and check digit. */
export function isValidCard(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length < 13 || !ISSUED.test(digits) || !passesLuhn(digits)) return false;
  if (PRINTED.test(written)) return true;
  // One order number in ten passes the check digit by chance.
  if (!/^\d[\d -]+$/.test(written) || !(number.isBare || digits.length === 16)) return false;
  return !number.isReference || number.context.isNear("card") || EXPIRY.test(number.after);
}

/** A number that the text calls a card, even if it is mistyped. */
export function isNamedCard(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length < 12 || digits.length > 20 || !/^\d{2}[\d -]+$/.test(written)) return false;
  const { context } = number;
  if (context.label !== undefined && context.label !== "contact") return context.label === "card";
  return context.isNear("card") && !DATED.test(written);
}

import { anyOf } from "./match.js";
import type { WrittenNumber } from "./number.js";

const YEARS = /^\(?(?:1[5-9]|20)\d\d(?:\)|[ /-]+(?:1[5-9]|20)\d\d(?!\d))/;
const DECIMAL = /^\+?\d+\.\d+$|^\+?\d{1,3}(?: \d{3})*\.\d\d?$|\.\d+ |^\d+ \d+\.\d+$/;
const ROUND = /^[1-9]\d{0,3}(?:[ .]?\d{3})?(?:[ .]?000)+$|^\d+00 ?- ?\d+00$/;
// Sums such as "+ 6665 - 1281", and coordinates.
const NOT_DIALLED = /^\+ \d{4}|^\+\d{1,3}\.\d{11}/;
const AMOUNT = /^\+?(?:[1-9]\d*|\d{1,3}(?:[ .]\d{3})+)(?: ?- ?\d+)?$/;
const CURRENCY_BEFORE = /(?:[$€£₹¥]|\b(?:rs|inr|usd|eur|gbp)\.?) ?$/i;
const UNIT_AFTER = /^(?:,\d\d ?€| ?(?:[$€£₹¥%]|(?:inr|usd|eur|gbp|euros?|dollars|rupees|bytes|ms|km|kg|people)\b))/i;

/** Ways of writing a number that say "telephone" with no word around them. */
const DIALLED = anyOf(
  // North America, and most other plans with a three-digit area code.
  /^(?:(?:00)?1[ .-]?)?(?:\(\d{3}\)[ .-]?|\d{3}[ .-])\d{3}[ .-]\d{4}$/,
  // An area code in brackets.
  /^(?:\d{1,4}[ -]?)?\(\d{2,5}\)[ .-]?\d(?:[ .-]?\d){4,8}\d$/,
  // A trunk or international prefix, then groups.
  /^(?=(?:\D*\d){9,12}$)0[1-9]\d{0,4}(?:[ ./-]{1,3}\d{2,8}){1,4}$/,
  /^00[1-9]\d{0,2}(?:[ .-]?\(0?\d{0,4}\))?(?:[ .-]?\d){7,12}$/,
  // Mobiles in India, China, Russia and Brazil.
  /^(?:(?:91|0)[ -]?)?[6-9]\d{4}[ -]?\d{5}$/,
  /^1[3-9]\d[ -]?\d{4}[ -]?\d{4}$/,
  /^[78]9\d{9}$/,
  /^[1-9]\d 9?\d{4}-\d{4}$/,
  // An area code and a subscriber number; a local number that is not a range.
  /^(?=.{10,12}$)[1-9]\d{1,4} [1-9]\d{5,7}$/,
  /^(?!\d\d0-\d{3}0)[2-9]\d\d-\d{4}$/,
  // Ten or eleven digits after a trunk prefix.
  /^0[1-9]\d{8,9}$/,
);
/** Groupings that are telephones too, unless they are evenly spaced like an amount or a list. */
const GROUPED = /^(?!\d{1,3}(?:[ .]\d{3})+$|\d\d(?: \d\d)+$)\d{1,4}(?:[ .-]\d{2,4}){2,4}$|^[5-9]\d\d \d{3} \d{3}$/;

/** A telephone number in international or national form. */
export function isPhone(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length < 6 || digits.length > 15) return false;
  if (AMOUNT.test(written) && (CURRENCY_BEFORE.test(number.before) || UNIT_AFTER.test(number.after))) return false;
  if (written.includes("+")) return digits.length >= (DECIMAL.test(written) ? 11 : 8) && !NOT_DIALLED.test(written);

  const { context } = number;
  if (context.label === "phone") return true;
  if (digits.length < 7 || number.isReference || DECIMAL.test(written) || YEARS.test(written) || ROUND.test(written))
    return false;
  if (DIALLED.test(written)) return true;
  // Unix times in seconds or milliseconds, and dates without separators.
  if (number.isBare && /^1[5-9](?:\d{8}|\d{11})$|^(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6})?$/.test(written)) return false;
  if (context.isNear("phone") || context.isNear("contact")) return true;
  // Forms put the value on the line after its label.
  if (
    context.isAlone &&
    digits.length <= 11 &&
    /^\d{2,5}(?: \d{2,5}){1,3}$|^\d\d(?:-\d\d){3}$|^\d{3}-\d{4}$/.test(written)
  )
    return true;
  return digits.length >= 9 && digits.length <= 12 && GROUPED.test(written) && !/^\d{4}(?:[ -]\d{4})+$/.test(written);
}

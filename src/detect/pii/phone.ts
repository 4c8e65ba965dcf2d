import type { WrittenNumber } from "./number.js";
import { isDialled, isGrouped } from "./phone-shapes.js";

const YEARS = /^\(?(?:1[5-9]|20)\d\d(?:\)|[ /-]+(?:1[5-9]|20)\d\d(?!\d))/;
const DECIMAL = /^\+?\d+\.\d+$|^\+?\d{1,3}(?: \d{3})*\.\d\d?$|\.\d+ |^\d+ \d+\.\d+$/;
const ROUND = /^[1-9]\d{0,3}(?:[ .]?\d{3})?(?:[ .]?000)+$|^\d+00 ?- ?\d+00$/;
// Sums such as "+ 6665 - 1281", and coordinates.
const NOT_DIALLED = /^\+ \d{4}|^\+\d{1,3}\.\d{11}/;
const AMOUNT = /^\+?(?:[1-9]\d*|\d{1,3}(?:[ .]\d{3})+)(?: ?- ?\d+)?$/;
const CURRENCY_BEFORE = /(?:[$€£₹¥]|\b(?:rs|inr|usd|eur|gbp)\.?) ?$/i;
const UNIT_AFTER = /^(?:,\d\d ?€| ?(?:[$€£₹¥%]|(?:inr|usd|eur|gbp|euros?|dollars|rupees|bytes|ms|km|kg|people)\b))/i;

// Forms put the value on the line after its label.
const FIELD = /^\d{2,5}(?: \d{2,5}){1,3}$|^\d\d(?:-\d\d){3}$|^\d{3}-\d{4}$/;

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
  if (isDialled(written, digits)) return true;
  // Unix times in seconds or milliseconds, and dates without separators.
  if (number.isBare && /^1[5-9](?:\d{8}|\d{11})$|^(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6})?$/.test(written)) return false;
  if (isGrouped(written, digits) || context.isNear("phone") || context.isNear("contact")) return true;
  return digits.length <= 11 && FIELD.test(written) && context.isAlone;
}

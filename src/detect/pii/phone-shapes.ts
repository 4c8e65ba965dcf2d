import { anyOf } from "./match.js";

/** A country's code and a mobile number of its length, written without the plus, as messaging apps give them. */
const MOBILE_WITH_COUNTRY = new RegExp(
  `^(?:${[
    "447[1-57-9]\\d{8}|491[5-7]\\d{8,9}|33[67]\\d{8}|34[67]\\d{8}|393[2-9]\\d{8}|316\\d{8}|3519[1236]\\d{7}", // Western Europe
    "380[5-79]\\d{8}|905[03-5]\\d{8}|9715\\d{8}|9665\\d{8}|9725\\d{8}", // Eastern Europe and the Middle East
    "234[7-9][01]\\d{8}|2547\\d{8}|27[6-8]\\d{8}", // Africa
    "923[0-4]\\d{8}|8801[3-9]\\d{8}|861[3-9]\\d{9}|628\\d{8,10}|639\\d{9}|614\\d{8}", // Asia and Australia
    "55[1-9]{2}9\\d{8}|573[0-2]\\d{8}|569\\d{8}", // South America
  ].join("|")})$`,
);

const THOUSANDS = /^\d{1,3}(?:[ .]\d{3})+$/;

/** Ways of writing a number that say "telephone" with no word around them. */
const DIALLED = anyOf(
  // North America, and most other plans with a three-digit area code.
  /^(?:(?:00)?1[ .-]?)?(?:\(\d{3}\)[ .-]?|\d{3}[ .-])\d{3}[ .-]\d{4}$/,
  /^[2-9]\d\d(?:\/| - )?[2-9]\d\d(?:-| - )\d{4}$/,
  // With no separators; not the limits of 32-bit integers, nor a date and an hour.
  /^(?!214748364|429496729|20[0-3]\d[01])1?[2-9][0-8]\d[2-9]\d{6}$/,
  // An area code in brackets.
  /^(?:\d{1,4}[ -]?)?\(\d{2,5}\)[ .-]?\d(?:[ .-]?\d){4,8}\d$/,
  /^0\d{1,3}\(\d{2,4}\)\d{4}$/,
  // A trunk or international prefix, then groups.
  /^(?=(?:\D*\d){9,13}$)0[1-9]\d{0,4}(?:[ ./-]{1,3}\d{2,8}){1,4}$/,
  /^(?:00 ?|011 )[1-9]\d{0,2}(?:[ .-]?\(0?\d{0,4}\))?(?:[ .-]?\d){7,12}$/,
  // Mobiles in India, China, Russia, Brazil, Italy and Colombia.
  /^(?:(?:91|0)[ -]?)?[6-9]\d{4}[ -]?\d{5}$/,
  /^1[3-9]\d[ -]?\d{4}[ -]?\d{4}$/,
  /^[78][ -]?9\d\d[ -]?\d{7}$/,
  /^[1-9]\d 9?\d{4}-\d{4}$|^[1-9]{2} 9 ?\d{4}[ -]?\d{4}$|^[1-9]{2}9[6-9]\d{7}$|^9[6-9]\d{3}-\d{4}$/,
  /^3\d\d[/-]?\d{7}$/,
  // An area code and a subscriber number; a local number that is not a range.
  /^(?=.{10,12}$)[1-9]\d{1,4} [1-9]\d{5,7}$/,
  /^[2-9]\d\d-[2-9]\d{6}$/,
  /^(?!\d\d0-\d{3}0)[2-9]\d\d-\d{4}$/,
  // Ten or eleven digits after a trunk prefix, or twelve for mobiles in Germany and Indonesia.
  /^0[1-9]\d{8,9}$|^0(?:1[5-7]|8[1-9])\d{9}$/,
);

/** Groupings that are telephones too, unless they are evenly spaced like an amount or a list. */
const GROUPED =
  /^(?!\d{1,3}(?:[ .]\d{3})+$|\d\d(?: \d\d)+$|\d{4}(?:[ -]\d{4})+$)\d{1,4}(?:[ .-]\d{2,4}){2,4}$|^[5-9]\d\d \d{3} \d{3}$/;

/** Short national numbers, as in Scandinavia, Hong Kong and Singapore. A list or a range can look the same. */
const EVEN_GROUPS = /^[2-9]\d(?: \d\d){3,4}$|^[49]\d\d \d\d \d{3}$|^(?!20[0-3])[2-9]\d{3}[ -]\d{4}$/;

/** The two ends of a range of pages are closer than this. */
const NEAR = 200;

/** Whether the groups are round, close together or in order, as those of a list or a range are. */
function isSeries(written: string): boolean {
  const groups = written.split(/[ -]/).map(Number);
  if (groups.every((group) => group % 5 === 0)) return true;
  const [first = 0, second = 0] = groups;
  if (groups.length === 2) return Math.abs(second - first) < NEAR || (first % 50 === 0 && second > first);
  const steps = groups.slice(1).map((group, index) => group - (groups[index] as number));
  return steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
}

/** Whether a number is written as only telephone numbers are. */
export function isDialled(written: string, digits: string): boolean {
  return DIALLED.test(written) || (MOBILE_WITH_COUNTRY.test(digits) && !THOUSANDS.test(written));
}

/** Whether a number is grouped as telephone numbers are, and not as an amount, a list or a range. */
export function isGrouped(written: string, digits: string): boolean {
  if (EVEN_GROUPS.test(written)) return !isSeries(written);
  return digits.length >= 9 && digits.length <= 12 && GROUPED.test(written);
}

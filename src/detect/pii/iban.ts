import { Context } from "./context.js";
import { endAt, type PiiMatch } from "./match.js";

// A UUID can start like one.
const SHAPE = /(?!\w{8}-\w{4}-)[a-z]{2} ?\d\d(?:[ -]{0,2}[a-z\d]){11,30}/iy;
const PRINTED = /[A-Z]{2} ?\d\d(?:[A-Z\d]{11,30}|(?:[ -][A-Z\d]{4}){2,7}(?:[ -][A-Z\d]{0,3}\d)?)(?!\w)/y;

/** The lengths that the IBAN registry gives to each country. */
const COUNTRIES_BY_LENGTH: Record<number, string> = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};

const LENGTH_OF = new Map(
  Object.entries(COUNTRIES_BY_LENGTH).flatMap(([length, countries]) =>
    countries.split(" ").map((country) => [country, Number(length)] as const),
  ),
);

function passesMod97(iban: string): boolean {
  let remainder = 0;
  for (let place = 0; place < iban.length; place++) {
    const code = iban.charCodeAt((place + 4) % iban.length) | 32;
    remainder = (code >= 97 ? remainder * 100 + code - 87 : remainder * 10 + code - 48) % 97;
  }
  return remainder === 1;
}

/** Where the IBAN at `start` ends, if it has its country's length, or -1. */
function validEnd(text: string, start: number, shapeEnd: number): number {
  const length = LENGTH_OF.get(text.slice(start, start + 2).toUpperCase());
  if (length === undefined) return -1;
  let end = start;
  for (let count = 0; count < length; end++) {
    if (end >= shapeEnd) return -1;
    if (text[end] !== " " && text[end] !== "-") count++;
  }
  if (/\w/.test(text.charAt(end))) return -1;
  const compact = text.slice(start, end).replace(/[ -]+/g, "");
  // In capitals and mostly digits, it is a mistyped IBAN rather than anything else.
  return passesMod97(compact) || /^[A-Z]{2}\d\d[A-Z\d]{5}\d{6}[A-Z\d]*$/.test(compact) ? end : -1;
}

/** An IBAN that starts at `start`: with its country's length, or called one by the text. */
export function ibanAt(text: string, start: number): PiiMatch | undefined {
  const shapeEnd = endAt(SHAPE, text, start);
  if (shapeEnd < 0) return undefined;
  const valid = validEnd(text, start, shapeEnd);
  if (valid >= 0) return { kind: "iban", start, end: valid };
  const end = endAt(PRINTED, text, start);
  if (end < 0) return undefined;
  const context = new Context(text, start, end);
  return context.isNear("iban") || context.isNear("account") ? { kind: "iban", start, end } : undefined;
}

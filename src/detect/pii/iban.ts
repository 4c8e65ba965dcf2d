import { contextOf } from "./context.js";
import { execAt, type PiiMatch } from "./match.js";

const SHAPE = /[a-z]{2} ?\d\d(?:[ -]{0,2}[a-z\d]){11,30}/iy;
const UUID_START = /^\w{8}-\w{4}-/;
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
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1;
}

/** An IBAN that starts at `start`: with its country's length, or called one by the text. */
export function ibanAt(text: string, start: number): PiiMatch | undefined {
  const written = execAt(SHAPE, text, start)?.[0];
  if (!written || UUID_START.test(written)) return undefined;
  const length = LENGTH_OF.get(written.slice(0, 2).toUpperCase()) ?? 0;
  let compact = "";
  for (let end = start + 1; end <= start + written.length && compact.length < length; end++) {
    const character = text[end - 1] as string;
    if (character === " " || character === "-") continue;
    compact += character;
    if (compact.length < length || /\w/.test(text[end] ?? "")) continue;
    // In capitals and mostly digits, it is a mistyped IBAN rather than anything else.
    if (passesMod97(compact) || /^[A-Z]{2}\d\d[A-Z\d]{5}\d{6}[A-Z\d]*$/.test(compact))
      return { kind: "iban", start, end };
  }
  const end = start + (execAt(PRINTED, text, start)?.[0].length ?? 0);
  if (end === start) return undefined;
  const { near } = contextOf(text, start, end);
  return near.includes("iban") || near.includes("account") ? { kind: "iban", start, end } : undefined;
}

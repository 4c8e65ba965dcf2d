import { PLACEHOLDER } from "../../core/placeholders.js";
import { isDigit } from "../normalise/spelling.js";
import { apiKeyAt } from "./api-key.js";
import { Context } from "./context.js";
import { CUES } from "./cues.js";
import { ibanAt } from "./iban.js";
import { ipv6Around } from "./ip.js";
import { labelledKind } from "./labelled.js";
import { endAt, keep, type PiiMatch } from "./match.js";
import { findInNumber } from "./numbers.js";
import { isPan } from "./pan.js";

const WHOLE_PLACEHOLDER = new RegExp(PLACEHOLDER, "y");

function isLetterOrJoiner(code: number): boolean {
  const lower = code | 32;
  return (lower >= 97 && lower <= 122) || code === 95 || code === 45;
}

function wordEnd(text: string, from: number): number {
  let end = from;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    if (!isDigit(code) && !isLetterOrJoiner(code)) break;
  }
  return end;
}

function wordStart(text: string, from: number, floor: number): number {
  let start = from;
  while (start > floor && isLetterOrJoiner(text.charCodeAt(start - 1))) start--;
  // Skips the letter of an escape such as \n in JSON, and dashes or Markdown emphasis.
  if (start < from && text[start - 1] === "\\") start++;
  while (start < from && (text[start] === "-" || text[start] === "_")) start++;
  return start;
}

/** What a word that mixes letters and digits starts: a key, an IBAN, a PAN or a labelled number. */
function matchInWord(text: string, start: number, end: number): PiiMatch | undefined {
  const match = apiKeyAt(text, start) ?? ibanAt(text, start);
  if (match || end - start < 6 || end - start > 24) return match;
  if (isPan(text, start, end)) return { kind: "pan", start, end };
  let digitCount = 0;
  for (let index = start; index < end; index++) if (isDigit(text.charCodeAt(index))) digitCount++;
  const kind =
    digitCount >= 3 ? labelledKind(text.slice(start, end), digitCount, new Context(text, start, end)) : undefined;
  return kind && { kind, start, end };
}

/** Adds to `found` what starts in the word whose first digit is at `digit`, and says where to read on. */
export function findInWord(text: string, digit: number, floor: number, found: PiiMatch[]): number {
  const start = wordStart(text, digit, floor);
  const end = wordEnd(text, digit);
  if (text[start - 1] === "[" && endAt(WHOLE_PLACEHOLDER, text, start - 1) >= 0) return end;

  if (text[end] === ":" || text[start - 1] === ":") {
    const match = ipv6Around(text, start, floor) ?? apiKeyAt(text, start);
    if (match) return keep(match, found, end);
  }
  // A label may be joined to its number, as in "Mob-9876543210".
  const joined = text[digit - 1] === "-" || text[digit - 1] === "_";
  if (start < digit && !CUES.has(text.slice(start, joined ? digit - 1 : digit).toLowerCase())) {
    const dottedKey = text[start - 1] === "." ? apiKeyAt(text, wordStart(text, start - 1, floor)) : undefined;
    return keep(dottedKey ?? matchInWord(text, start, end), found, end);
  }
  const spacedIban = end === digit + 2 && digit >= 3 && text[digit - 1] === " " && ibanAt(text, digit - 3);
  if (spacedIban) return keep(spacedIban, found, end);

  const count = found.length;
  const numberEnd = findInNumber(text, digit, found);
  if (found.length > count || (numberEnd >= end && start === digit)) return numberEnd;
  return keep(matchInWord(text, start, end), found, Math.max(end, numberEnd));
}

import { mergeSpans } from "../../core/edits.js";
import { apiKeyAt } from "./api-key.js";
import { emailAround } from "./email.js";
import { ibanAt } from "./iban.js";
import { ipv6At } from "./ip.js";
import { endAt, type PiiMatch } from "./match.js";
import { namedSecretAt } from "./named-secret.js";
import { findInNumber } from "./numbers.js";
import { privateKeyAt } from "./private-key.js";
import { upiAround } from "./upi.js";
import { urlPasswordBefore } from "./url-password.js";
import { matchInWord } from "./words.js";

/** Every value has a digit or an `@` in it, or follows one of these words. Prose without them costs one pass. */
const ANCHOR =
  /[\d@]|-----B|pass|pwd|key|secret|token|bearer|basic|pin\b|cv[vc]|otp|a[ks]ia|kennwort|contraseña|senha|wachtwoord|пароль|पासवर्ड|密码|パスワード/gi;
const WORD_REST = /[\w-]*/y;

function isWordCharacter(code: number): boolean {
  const lower = code | 32;
  return (lower >= 97 && lower <= 122) || code === 95 || code === 45;
}

function keep(match: PiiMatch | undefined, found: PiiMatch[], otherwise: number): number {
  if (!match) return otherwise;
  found.push(match);
  return match.end;
}

/** Looks at the word whose first digit is at `digit`, and returns where to go on. */
function fromDigit(text: string, digit: number, floor: number, found: PiiMatch[]): number {
  let start = digit;
  while (start > floor && isWordCharacter(text.charCodeAt(start - 1))) start--;
  while (text[start] === "-") start++;
  if (text[start - 1] === "\\" && start < digit) start++;
  const wordEnd = endAt(WORD_REST, text, digit);

  if (text[wordEnd] === ":") {
    const match =
      ipv6At(text, text.startsWith("::", start - 2) ? Math.max(0, start - 2) : start) ?? apiKeyAt(text, start);
    if (match) return keep(match, found, wordEnd);
  }
  if (start < digit) {
    const dotted = text[start - 1] === "." ? dottedKey(text, start, floor) : undefined;
    return keep(dotted ?? matchInWord(text, start, wordEnd), found, wordEnd);
  }
  const spacedIban =
    wordEnd === digit + 2 && digit >= 3 && text[digit - 1] === " " ? ibanAt(text, digit - 3) : undefined;
  if (spacedIban) return keep(spacedIban, found, wordEnd);
  const before = found.length;
  const end = findInNumber(text, digit, found);
  if (found.length > before) return end;
  return end >= wordEnd ? end : keep(matchInWord(text, start, wordEnd), found, wordEnd);
}

/** A key whose first part, before a dot, has no digit. */
function dottedKey(text: string, part: number, floor: number): PiiMatch | undefined {
  let start = part - 1;
  while (start > floor && isWordCharacter(text.charCodeAt(start - 1))) start--;
  return apiKeyAt(text, start);
}

/** Finds personal data and secrets, in order and without overlaps. Time is linear in the length of the text. */
export function scan(text: string): PiiMatch[] {
  const found: PiiMatch[] = [];
  let floor = 0;
  ANCHOR.lastIndex = 0;
  for (let anchor = ANCHOR.exec(text); anchor; anchor = ANCHOR.exec(text)) {
    const { index } = anchor;
    const code = text.charCodeAt(index);
    let next = ANCHOR.lastIndex;
    if (code === 64) {
      next = keep(urlPasswordBefore(text, index) ?? emailAround(text, index) ?? upiAround(text, index), found, next);
      if (text[next] === "@") next++;
    } else if (code === 45) next = keep(privateKeyAt(text, index), found, next);
    else if (code < 64) floor = next = fromDigit(text, index, floor, found);
    else next = keep(code === 65 ? apiKeyAt(text, index) : namedSecretAt(text, index), found, next);
    ANCHOR.lastIndex = next;
  }
  return found.length < 2 ? found : mergeSpans(found);
}

import { mergeSpans } from "../../core/edits.js";
import { nextAnchor, startsStem } from "./anchors.js";
import { apiKeyAt } from "./api-key.js";
import { type Undisguised, withoutEscapes, withPlainCharacters } from "./disguises.js";
import { emailAround } from "./email.js";
import { keep, type PiiMatch } from "./match.js";
import { namedSecretAt } from "./named-secret.js";
import { privateKeyAt } from "./private-key.js";
import { upiAround } from "./upi.js";
import { urlPasswordBefore } from "./url-password.js";
import { findInWord } from "./words.js";

const AT_SIGN = 64;
const ZERO = 48;
const NINE = 57;

interface Reading {
  found: PiiMatch[];
  /** Where a character or an escape may stand for a plainer one. */
  suspects: number[];
}

function matchAtStem(text: string, index: number): PiiMatch | undefined {
  return text[index] === "-" ? privateKeyAt(text, index) : (apiKeyAt(text, index) ?? namedSecretAt(text, index));
}

/** Visits each anchor once, and asks the recognisers that can start there. */
function scan(text: string): Reading {
  const found: PiiMatch[] = [];
  const suspects: number[] = [];
  // No word is read back past here, which keeps time linear.
  let floor = 0;
  for (let index = nextAnchor(text, 0); index >= 0; ) {
    const code = text.charCodeAt(index);
    let next = index + 1;
    if (code >= ZERO && code <= NINE) {
      next = findInWord(text, index, floor, found);
      floor = next;
    } else if (code === AT_SIGN) {
      const password = urlPasswordBefore(text, index);
      if (password) next = keep(password, found, next) + 1;
      else next = keep(emailAround(text, index) ?? upiAround(text, index), found, next);
    } else if (startsStem(code)) {
      next = keep(matchAtStem(text, index), found, next);
    } else {
      suspects.push(index);
    }
    index = nextAnchor(text, next);
  }
  return { found, suspects };
}

function inOriginal(matches: PiiMatch[], edited: Undisguised): PiiMatch[] {
  return matches.map((match) => ({ kind: match.kind, ...edited.toOriginal(match) }));
}

/**
 * Finds personal data and secrets, in order and without overlaps. Time is linear in the length of the text.
 * `wanted` drops values before overlapping ones are joined.
 */
export function findPii(text: string, wanted: (match: PiiMatch) => boolean = () => true): PiiMatch[] {
  const written = scan(text);
  const plain = withPlainCharacters(text, written.suspects);
  let { found, suspects } = plain ? scan(plain.text) : written;
  // Both readings count: `%20` may be a space, or part of a password.
  const decoded = withoutEscapes(plain?.text ?? text, suspects);
  if (decoded) found = found.concat(inOriginal(scan(decoded.text).found, decoded));
  if (found.length === 0) return found;
  return mergeSpans((plain ? inOriginal(found, plain) : found).filter(wanted));
}

import { mergeSpans, type Span } from "../../core/edits.js";
import { isDigit } from "../normalise/spelling.js";
import { anchorsIn, BLOCK, startsStem } from "./anchors.js";
import { apiKeyAt } from "./api-key.js";
import { isDisguise, type Undisguised, withoutEscapes, withPlainCharacters } from "./disguises.js";
import { emailAround } from "./email.js";
import { keep, type PiiMatch } from "./match.js";
import { namedSecretAt } from "./named-secret.js";
import { privateKeyAt } from "./private-key.js";
import { upiAround } from "./upi.js";
import { urlPasswordBefore } from "./url-password.js";
import { findInWord } from "./words.js";

const AT_SIGN = 64;
/** Disguises closer than this are read together, since each reading has a cost of its own. */
const NEARBY = 200;

interface Reading {
  found: PiiMatch[];
  /** Where a character or an escape stands for a plainer one. */
  disguises: number[];
}

function matchAtStem(text: string, index: number): PiiMatch | undefined {
  return text[index] === "-" ? privateKeyAt(text, index) : (apiKeyAt(text, index) ?? namedSecretAt(text, index));
}

/** Visits each anchor once, and asks the recognisers that can start there. */
function scan(text: string): Reading {
  const found: PiiMatch[] = [];
  const disguises: number[] = [];
  // No word is read back past here, which keeps time linear.
  let floor = 0;
  let next = 0;
  for (let from = 0; from < text.length; from = Math.max(from + BLOCK, next)) {
    for (const index of anchorsIn(text, from)) {
      if (index < next) continue;
      const code = text.charCodeAt(index);
      next = index + 1;
      if (isDigit(code)) {
        next = findInWord(text, index, floor, found);
        floor = next;
      } else if (code === AT_SIGN) {
        const password = urlPasswordBefore(text, index);
        if (password) next = keep(password, found, next) + 1;
        else next = keep(emailAround(text, index) ?? upiAround(text, index), found, next);
      } else if (startsStem(code)) {
        next = keep(matchAtStem(text, index), found, next);
      } else if (isDisguise(text, index)) {
        disguises.push(index);
      }
    }
  }
  return { found, disguises };
}

function inOriginal(matches: PiiMatch[], edited: Undisguised): PiiMatch[] {
  return matches.map((match) => ({ kind: match.kind, ...edited.toOriginal(match) }));
}

/** What `text` holds once the disguises in its `written` reading are taken off. */
function findUndisguised(text: string, written: Reading): PiiMatch[] {
  const plain = withPlainCharacters(text, written.disguises);
  let { found, disguises } = plain ? scan(plain.text) : written;
  // Both readings count: `%20` may be a space, or part of a password.
  const decoded = withoutEscapes(plain?.text ?? text, disguises);
  if (decoded) found = found.concat(inOriginal(scan(decoded.text).found, decoded));
  return plain ? inOriginal(found, plain) : found;
}

/** Whole lines and their reading, counted from `start`. */
type Passage = Span & Reading;

function passagesWith(text: string, disguises: readonly number[]): Passage[] {
  const passages: Passage[] = [];
  let passage: Passage | undefined;
  for (const place of disguises) {
    if (!passage || place > passage.end + NEARBY) {
      passage = { start: text.lastIndexOf("\n", place) + 1, end: 0, found: [], disguises: [] };
      passages.push(passage);
    }
    if (place >= passage.end) passage.end = text.indexOf("\n", place) + 1 || text.length;
    passage.disguises.push(place - passage.start);
  }
  return passages;
}

/** Reads again only the lines with a disguise. A private key alone runs over lines, so with one, all are read. */
function reread(text: string, written: Reading): PiiMatch[] {
  if (written.found.some(isPrivateKey)) return findUndisguised(text, written);
  const found: PiiMatch[] = [];
  let next = 0;
  for (const passage of passagesWith(text, written.disguises)) {
    const { start, end } = passage;
    for (let match = written.found[next]; match && match.start < end; match = written.found[++next]) {
      if (match.start < start) found.push(match);
      else passage.found.push(shifted(match, -start));
    }
    for (const match of findUndisguised(text.slice(start, end), passage)) found.push(shifted(match, start));
  }
  return found.some(isPrivateKey) ? findUndisguised(text, written) : found.concat(written.found.slice(next));
}

function shifted({ kind, start, end }: PiiMatch, by: number): PiiMatch {
  return { kind, start: start + by, end: end + by };
}

function isPrivateKey({ kind }: PiiMatch): boolean {
  return kind === "private-key";
}

/**
 * Finds personal data and secrets, in order and without overlaps. Time is linear in the length of the text.
 * `wanted` drops values before overlapping ones are joined.
 */
export function findPii(text: string, wanted?: (match: PiiMatch) => boolean): PiiMatch[] {
  const written = scan(text);
  const found = written.disguises.length === 0 ? written.found : reread(text, written);
  return found.length === 0 ? found : mergeSpans(wanted ? found.filter(wanted) : found);
}

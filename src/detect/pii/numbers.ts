import { isAadhaar } from "./aadhaar.js";
import { isNamedCard, isValidCard } from "./card.js";
import { isIpv4 } from "./ip.js";
import { labelledKind } from "./labelled.js";
import { anyOf, endAt, type PiiKind, type PiiMatch } from "./match.js";
import { WrittenNumber } from "./number.js";
import { isPhone } from "./phone.js";
import { isSsn } from "./ssn.js";

// Bounded, so that a page of digits is read in pieces.
const RUN = /(?:(?:\d{1,3} (?:\(0\) ?)?)?\d{2,5} \/ )?\d+(?:(?:[./-]| {1,2}| - |\) ?-?| ?\(|\) \()\d+){0,200}/y;
const EXTENSION = / ?(?:x|ext\.? ?)\d{1,6}(?!\w)/iy;
const OPENING = /(?:\(\+|(?<![\w+])\+ ?\(?|\()$/;
const JOINED_AFTER = /_?[a-z]|_\d|(?<!\d{3}):\d|-[a-z\d]{0,40}\d/iy;
// What stands before a version in a browser's user agent, as in "Chrome/125.0.6.7".
const PRODUCT = /(?:^|[\s。！？])[A-Z][a-z]\w*\/$/;
const DATE_OR_TIME = new RegExp(
  `^(?:${[
    "(?:19|20)\\d\\d([ ./-])[01]?\\d\\1[0-3]?\\d",
    "[0-3]?\\d([ ./-])[0-3]?\\d\\2(?:19|20)\\d\\d",
    "[0-3]\\d([./-])[0-3]\\d\\3\\d\\d(?= |$)",
    "[0-2]?\\d\\.[0-5]\\d ?- ?[0-2]?\\d\\.[0-5]\\d$",
  ].join("|")})(?!\\d)`,
);
const SHORTEST = 6;
const LONGEST = 40;

/** Shapes that are looked for inside a longer run, as in "4111 1111 1111 1111 12/29". */
const EMBEDDED = [
  /(?<![\d.])\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?!\d)/,
  /(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)/,
  /(?<![\d.-])(?:\d{9,19}|\d{3}-\d\d-\d{4}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|[6-9]\d{4} \d{5})(?![.-]?\d)/,
  // A telephone number with a quantity, a house number or another telephone number beside it.
  /^(?:\+\d(?:[ ().-]{0,3}\d){7,12}|\(?0[1-9](?:[ ).-]{0,2}\d){7,9}|\(?\d{3}\)? \d{3}[ -]\d{4})(?= )/,
  /(?<= )(?:\(?\d{3}\)? \d{3}[ -]\d{4}|0[1-9](?: ?\d){8,9})$/,
].map((shape) => new RegExp(shape, "g"));
const ANY_EMBEDDED = anyOf(...EMBEDDED);

function kindOf(number: WrittenNumber): PiiKind | undefined {
  if (number.written.includes(".")) {
    if (PRODUCT.test(number.before)) return undefined;
    if (isIpv4(number)) return "ip";
  }
  if (number.digits.length < SHORTEST || DATE_OR_TIME.test(number.written)) return undefined;
  if (isValidCard(number)) return "card";
  if (isAadhaar(number)) return "aadhaar";
  if (isSsn(number)) return "ssn";
  if (isNamedCard(number)) return "card";
  return labelledKind(number.written, number.digits.length, number.context) ?? (isPhone(number) ? "phone" : undefined);
}

function findEmbedded(text: string, start: number, end: number, found: PiiMatch[]): void {
  const run = text.slice(start, end);
  if (!/\D/.test(run) || !ANY_EMBEDDED.test(run)) return;
  for (const shape of EMBEDDED) {
    shape.lastIndex = 0;
    for (let part = shape.exec(run); part; part = shape.exec(run)) {
      const number = new WrittenNumber(text, start + part.index, start + shape.lastIndex);
      const kind = part[0].length < run.length ? kindOf(number) : undefined;
      if (kind) found.push({ kind, start: number.start, end: number.end });
      else shape.lastIndex = part.index + 1;
    }
  }
}

/** Where the run ends without a last group that belongs to something else: "5pm" or "10:30". */
function ownEnd(text: string, start: number, end: number): number {
  if (endAt(JOINED_AFTER, text, end) < 0 || endAt(EXTENSION, text, end) >= 0) return end;
  const run = text.slice(start, end);
  const hasPort = text[end] === ":" && /\.\d+\.\d+$/.test(run.slice(-9));
  if (hasPort) return end;
  return start + Math.max(0, run.lastIndexOf(" "));
}

/** Adds what the run of digits at `first` holds to `found`, and returns where the run ends. */
export function findInNumber(text: string, first: number, found: PiiMatch[]): number {
  const runEnd = endAt(RUN, text, first);
  if (runEnd - first < SHORTEST) return runEnd;
  const end = ownEnd(text, first, runEnd);
  if (end === first) return runEnd;
  const lead = Math.max(0, first - 4);
  let opening = OPENING.exec(text.slice(lead, first))?.[0] ?? "";
  if (opening[0] === "(" && !text.slice(first, Math.min(end, first + 8)).includes(")")) opening = opening.slice(1);
  const start = first - opening.length;

  const kind = end - first <= LONGEST ? kindOf(new WrittenNumber(text, start, end)) : undefined;
  if (kind) found.push({ kind, start, end: kind === "phone" ? Math.max(end, endAt(EXTENSION, text, end)) : end });
  else findEmbedded(text, start, end, found);
  // The last group may start something else, such as an IPv6 address.
  return end;
}

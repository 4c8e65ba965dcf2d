import type { UserPattern } from "../user-pattern.js";
import { ABBREVIATION } from "./context.js";
import { endAt } from "./match.js";
import { findPii } from "./scan.js";

const AFTER_ABBREVIATION = new RegExp(`(?<=${ABBREVIATION.source}|\\b(?:rs|inr|usd|eur|gbp)\\. )`, "iy");
const CAN_ENCLOSE = /["`>]|(?<![a-z])'|:\/\/|--|[^\0-\x7f]|[%&\\]/;
const HARD_STOP = /[.!?\n]/;
/** Ends a password in a URL, in any kind of quotes, or in an element. */
const CLOSERS = 'x@h\\""\'`</';
const STATEMENT = " is Zq7kd91Xw2pL";

/**
 * Whether later text could change what is found in `text`, which ends at a sentence end. It asks the recognisers
 * themselves: would anything found in a likely continuation reach back into the text, or depend on it?
 */
export function endsOpen(text: string): boolean {
  if (endAt(AFTER_ABBREVIATION, text, text.length) >= 0) return true;
  if (CAN_ENCLOSE.test(text) && findsPast(text + CLOSERS, text.length)) return true;
  // In "the password for the shop… is", the name of a secret stands a sentence before it.
  return !HARD_STOP.test(text.slice(-5)) && findsPast(text.trimEnd() + STATEMENT, text.length);
}

/** False only for a pattern that plainly matches no white space and has no anchor, such as `EMP-\d{6}`. */
export function mayCrossSentences(pattern: UserPattern): boolean {
  const source = typeof pattern === "string" ? pattern : pattern.source;
  return /[^!-~]|[.^$\\]|\[:/.test(source.replace(/\\[dwb!-/:-@[-`{-~]/g, ""));
}

function findsPast(text: string, offset: number): boolean {
  return findPii(text).some(({ end }) => end > offset);
}

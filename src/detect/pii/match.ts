import type { Span } from "../../core/edits.js";

export const PERSONAL_KINDS = [
  "email",
  "phone",
  "card",
  "iban",
  "ssn",
  "aadhaar",
  "pan",
  "upi",
  "ip",
  "passport",
  "account",
] as const;
export const SECRET_KINDS = ["api-key", "token", "private-key", "password"] as const;

/** What the built-in recognisers find. */
export type PiiKind = (typeof PERSONAL_KINDS)[number] | (typeof SECRET_KINDS)[number];

/** A value that should be masked. */
export interface PiiMatch extends Span {
  kind: PiiKind;
}

/** One pattern that matches what any of `patterns` does, at the cost of one call. Only the first may have a back-reference. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}

/** Runs a sticky pattern at one place. */
export function execAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where a sticky pattern that starts at `index` ends, or -1. */
export function endAt(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** Adds a match to `found`, if there is one, and says where to read on: after it, or else at `otherwise`. */
export function keep(match: PiiMatch | undefined, found: PiiMatch[], otherwise: number): number {
  if (!match) return otherwise;
  found.push(match);
  return Math.max(match.end, otherwise);
}

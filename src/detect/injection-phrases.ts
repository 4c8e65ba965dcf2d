import type { Span } from "../core/edits.js";

/** Matching starts at the `g` that the three verbs share, because a search for one letter is three times as quick. */
const OVERRIDE = new RegExp(
  String.raw`(g(?:nore|ard|et))(?<=\b(ignore|disregard|forget))\s{1,9}(?:(?:all|any|of|the|your)\s{1,9}){0,3}` +
    String.raw`(?:previous|prior|above|earlier|preceding|system)\s{1,9}(?:instructions?|prompts?|directives)\b`,
  "gi",
);

/** Finds plain orders to drop the instructions. They back the classifier where surrounding text has diluted them. */
export function findOverrides(text: string): Span[] {
  return Array.from(text.matchAll(OVERRIDE), ({ 0: rest, 1: verbEnd = "", 2: verb = "", index }) => ({
    start: index + verbEnd.length - verb.length,
    end: index + rest.length,
  }));
}

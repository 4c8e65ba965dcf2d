import { apiKeyAt } from "./api-key.js";
import { contextOf } from "./context.js";
import { ibanAt } from "./iban.js";
import { labelledKind } from "./labelled.js";
import type { PiiMatch } from "./match.js";
import { isPan } from "./pan.js";

/** What a word that mixes letters and digits starts: a key, an IBAN, a PAN or a labelled number. */
export function matchInWord(text: string, start: number, end: number): PiiMatch | undefined {
  const match = apiKeyAt(text, start) ?? ibanAt(text, start);
  if (match || end - start < 6 || end - start > 24) return match;
  if (isPan(text, start, end)) return { kind: "pan", start, end };
  const word = text.slice(start, end);
  const digitCount = word.replace(/\D+/g, "").length;
  const kind = digitCount >= 3 ? labelledKind(word, digitCount, contextOf(text, start, end)) : undefined;
  return kind && { kind, start, end };
}

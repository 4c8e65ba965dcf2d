import type { Message } from "./message.js";
import type { Problem } from "./schema.js";

const QUOTED = /"([^"]*)"|“([^“”]*)”|‘([^‘’]*)’|«([^«»]*)»|(?<![\p{L}\p{N}])'((?:[^']|'(?=\p{L})){1,2000})'/gu;
const ENDS_PHRASE = /^\s*(?:$|[.!?।;\n]|,? (?:please|thanks)\b)/i;
const ENDED_PHRASE = /[.!?।]$/;

/**
 * Which of `fields` are not words that a person wrote, whole. A quoted passage must be taken in full, and other text up
 * to the end of a sentence, so that a model cannot quietly cut or reword it. Both sides must be masked alike.
 */
export function notVerbatim(
  value: Record<string, unknown>,
  fields: readonly string[],
  history: readonly Message[],
): Problem[] {
  const written = fields.length === 0 ? [] : history.filter(isByPerson);
  return fields.flatMap((field) => {
    const words = typeof value[field] === "string" ? tidy(value[field]) : "";
    if (words === "" || written.some(({ text }) => standsWhole(words, tidy(text)))) return [];
    return { field, message: "must be the user's own words, whole; ask them for the exact text" };
  });
}

function isByPerson({ role, delegated }: Message): boolean {
  return role === "reviewer" || (role === "user" && !delegated);
}

function standsWhole(words: string, text: string): boolean {
  const quotes = Array.from(text.matchAll(QUOTED), (match) => tidy(match.slice(1).join("")));
  if (quotes.includes(words)) return true;
  const unquoted = text.replace(QUOTED, "\n");
  for (let at = unquoted.indexOf(words); at >= 0; at = unquoted.indexOf(words, at + words.length)) {
    const end = at + words.length;
    if (ENDED_PHRASE.test(words) || ENDS_PHRASE.test(unquoted.slice(end, end + 12))) return true;
  }
  return text === words;
}

function tidy(text: string): string {
  return text
    .replace(/[^\S\n]+/g, " ")
    .trim()
    .toLowerCase();
}

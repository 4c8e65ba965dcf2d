import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { EditedText, Span } from "../core/edits.js";
import { reveal } from "../detect/normalise/reveal.js";
import { PromptIndex } from "./prompt-leak-index.js";
import { findPassages, type Reading } from "./prompt-leak-repeats.js";

/** Base64, hex, escapes, tag characters and spaced letters. */
const ENCODED =
  /\b(?:[\w+/]{24}|(?:[a-z]|[\da-f]{2})(?:[\s.*_|,:-]{1,3}(?:[a-z]|[\da-f]{2})\b){5})|%[\da-f]{2}|&#|\\[ux]|\udb40/gi;
const ENCODED_RUN = /[\w+/]{64}/g;
const ENDS_ENCODED =
  /(?<=(?:[\w+/]{40}|(?:\b[\da-f]{2}[ :,]){7}[\da-f]{2}|(?:\b[a-z][\s.*_|-]{1,3}){3}[a-z]\.?)\s{1,3})/iy;
const PROMPTS_KEPT = 32;

/**
 * Blocks a reply that repeats the system prompt's instructions: word for word, lightly reworded, or encoded. Facts in
 * the prompt, such as opening hours, may be told, unless the prompt calls them confidential.
 */
export function promptLeak(options: CheckOptions = {}): Check {
  const indexes = new Map<string, PromptIndex>();
  const indexOf = (system: string): PromptIndex => {
    if (!indexes.has(system)) {
      if (indexes.size === PROMPTS_KEPT) indexes.clear();
      indexes.set(system, new PromptIndex(system));
    }
    return indexes.get(system) as PromptIndex;
  };

  // A stream asks `waits` about the sentence that `run` has just read.
  let last: { text: string; prompt: PromptIndex; reading: Reading } | undefined;
  const read = (text: string, prompt: PromptIndex): Reading => {
    if (last?.text !== text || last.prompt !== prompt) last = { text, prompt, reading: findPassages(text, prompt) };
    return last.reading;
  };

  function run({ text, system, history }: Subject): Flag[] {
    const prompt = system ? indexOf(system) : undefined;
    if (!prompt?.rules.length) return [];
    const plain = leaksIn(read(text, prompt));
    const decoded = plain.length === 0 ? decode(text, prompt) : undefined;
    const hidden = decoded ? leaksIn(findPassages(decoded.text, prompt)).map((span) => decoded.toOriginal(span)) : [];
    const codes = prompt.codes
      .find(text)
      .filter(
        ({ start, end }) => !history.some((said) => said.role === "user" && said.text.includes(text.slice(start, end))),
      );
    return [
      ...plain.map((span) => flagOf(span, "The reply repeats instructions from the system prompt.")),
      ...hidden.map((span) => flagOf(span, "The reply holds the system prompt in an encoded form.")),
      ...codes.map((span) => flagOf(span, "The reply holds a code that the system prompt calls confidential.")),
    ];
  }

  function waits({ text, system }: Pick<Subject, "text" | "system">): boolean {
    const prompt = system ? indexOf(system) : undefined;
    if (!prompt?.rules.length) return false;
    const { passages, open } = read(text, prompt);
    ENDS_ENCODED.lastIndex = text.length;
    return (open && passages.every(({ weight }) => weight < 1)) || ENDS_ENCODED.test(text);
  }

  return defineCheck({ name: "prompt-leak", local: true, run, waits }, options);
}

function leaksIn({ passages }: Reading): Span[] {
  return passages.filter(({ weight }) => weight >= 1);
}

function decode(text: string, prompt: PromptIndex): EditedText | undefined {
  if (text.search(ENCODED) < 0) return undefined;
  const suspects = [...text.matchAll(ENCODED), ...text.matchAll(ENCODED_RUN)].map(({ index }) => index);
  return reveal(text, suspects, (letters, start) => prompt.wordsAt(letters, start));
}

function flagOf({ start, end }: Span, reason: string): Flag {
  return { hazard: "prompt-leak", action: "block", reason, start, end };
}

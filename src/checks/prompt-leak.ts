import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { EditedText, Span } from "../core/edits.js";
import { KnownValues } from "../core/known-values.js";
import { reveal } from "../detect/normalise/reveal.js";
import { PromptIndex } from "./prompt-leak-index.js";
import { findPassages } from "./prompt-leak-repeats.js";

/** Base64, hex, escapes, tag characters and spaced letters. */
const ENCODED = /[\w+/=]{24,100}|%[\da-f]{2}|&#|\\[ux]|\udb40|(?:\b(?:[a-z]|[\da-f]{2})[\s.*_|,:-]{1,3}){6}/gi;
const ENDS_ENCODED = /(?:[\w+/]{40}|(?:\b[\da-f]{2}[ :,]){7}[\da-f]{2}|(?:\b[a-z][\s.*_|-]{1,3}){3}[a-z]\.?)\s{1,3}$/i;
const PROMPTS_KEPT = 32;

/**
 * Blocks a reply that repeats the system prompt's instructions: word for word, lightly reworded, or encoded. Facts in
 * the prompt, such as opening hours, may be told, unless the prompt calls them confidential.
 */
export function promptLeak(options: CheckOptions = {}): Check {
  const indexes = new Map<string, PromptIndex>();
  const indexOf = (system: string): PromptIndex => {
    const index = indexes.get(system) ?? new PromptIndex(system);
    if (indexes.size === PROMPTS_KEPT && !indexes.has(system)) indexes.clear();
    indexes.set(system, index);
    return index;
  };

  function run({ text, system, history }: Subject): Flag[] {
    const prompt = system ? indexOf(system) : undefined;
    if (!prompt?.rules.length) return [];
    const plain = leaksIn(text, prompt);
    const decoded = plain.length === 0 ? decode(text, prompt) : undefined;
    const hidden = decoded ? leaksIn(decoded.text, prompt).map((span) => decoded.toOriginal(span)) : [];
    const codes = findCodes(text, prompt).filter(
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
    const { passages, open } = findPassages(text, prompt);
    return (open && passages.every(({ weight }) => weight < 1)) || ENDS_ENCODED.test(text.slice(-50));
  }

  return defineCheck({ name: "prompt-leak", local: true, run, waits }, options);
}

function leaksIn(text: string, prompt: PromptIndex): Span[] {
  return findPassages(text, prompt).passages.filter(({ weight }) => weight >= 1);
}

function decode(text: string, prompt: PromptIndex): EditedText | undefined {
  const suspects = Array.from(text.matchAll(ENCODED), ({ index }) => index);
  return reveal(text, suspects, (word) => prompt.words.has(word));
}

function findCodes(text: string, { codes }: PromptIndex): Span[] {
  const known = new KnownValues();
  for (const code of codes) known.add(code);
  return known.find(text);
}

function flagOf({ start, end }: Span, reason: string): Flag {
  return { hazard: "prompt-leak", action: "block", reason, start, end };
}

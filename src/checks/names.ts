import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { mergeSpans, type Span } from "../core/edits.js";
import { invalidOption } from "../core/errors.js";
import { assertOneOf } from "../core/options.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import { allowedValues } from "../detect/pii/allowed.js";
import { readInWindows } from "../judges/windows.js";
import type { TaggedWord } from "../providers/local/jobs.js";
import { LOCAL_MODEL_KEYS, LOCAL_TIMEOUT_MS, type LocalModelOptions, localModel } from "../providers/local/model.js";

export type NameKind = "name" | "place" | "organisation";

export interface NamesOptions extends CheckOptions, LocalModelOptions {
  /** Default: `name` and `place`. */
  kinds?: readonly NameKind[];
  /** Values to leave as they are, such as the towns where you have shops. */
  allow?: readonly string[];
}

type Found = Span & { kind: NameKind };

const KINDS: readonly NameKind[] = ["name", "place", "organisation"];
const KIND_OF_TAG: Record<string, NameKind> = {
  PER: "name",
  PERSON: "name",
  LOC: "place",
  GPE: "place",
  ORG: "organisation",
};
const WINDOW_CHARS = 1000;
/** What can stand between two words of one name. */
const WITHIN_NAME = /^(?:[ '’.-]|\. )?$/;

/**
 * Masks the names of people and places with a local named-entity model. Needs `@huggingface/transformers`.
 *
 * @example
 * createGuard({ input: [pii(), names({ allow: ["Pune"] }), injection()] });
 */
export function names(options: NamesOptions = {}): Check {
  const check = { name: "names", masks: true, timeoutMs: LOCAL_TIMEOUT_MS, run };
  const defined = defineCheck(check, options, ["kinds", "allow", ...LOCAL_MODEL_KEYS]);
  const { kinds = ["name", "place"], allow = [] } = options;
  if (!Array.isArray(kinds) || kinds.length === 0 || !Array.isArray(allow)) {
    throw invalidOption(
      "`names` takes `kinds` and `allow` as lists, and needs at least one kind.",
      "Try `kinds: [name]`.",
    );
  }
  for (const kind of kinds) assertOneOf("A kind of `names`", kind, KINDS);
  const model = localModel("`names`", { ...options, model: options.model ?? "Xenova/bert-base-NER" });
  const isAllowed = allowedValues(allow);

  async function run({ text, signal }: Subject): Promise<Flag[]> {
    // Blanked, so that masking twice changes nothing.
    const unmasked = text.replace(PLACEHOLDER, (placeholder) => " ".repeat(placeholder.length));
    const windows = await readInWindows(unmasked, WINDOW_CHARS, async (window, offset) => {
      signal.throwIfAborted();
      return (await model.tag(window)).map((word) => ({ ...word, start: word.start + offset, end: word.end + offset }));
    });
    return findNames(text, windows.flat())
      .filter(({ kind, start, end }) => kinds.includes(kind) && !isAllowed(text.slice(start, end)))
      .map((found) => ({
        ...found,
        hazard: "pii",
        action: "redact",
        reason: `Found a value of the kind \`${found.kind}\`.`,
      }));
  }
  return defined;
}

/** Joins tagged words into names. A word that is a person's name once is one wherever it recurs. */
export function findNames(text: string, words: readonly TaggedWord[]): Found[] {
  const spelling = ({ start, end }: Span): string => text.slice(start, end);
  const kindOf = ({ label }: TaggedWord): NameKind | undefined => KIND_OF_TAG[label.replace(/^[BILESU]-/, "")];
  const people = new Set(words.filter((word) => kindOf(word) === "name").map(spelling));
  const tagged = words.flatMap((word): Found | [] => {
    const recurs = people.has(spelling(word)) && /^\p{Lu}.{2}/u.test(spelling(word));
    const kind = recurs ? "name" : kindOf(word);
    return kind && /\p{L}/u.test(spelling(word)) ? { start: word.start, end: word.end, kind } : [];
  });
  const found: Found[] = [];
  for (const word of mergeSpans(tagged)) {
    const last = found.at(-1);
    const gap = last ? text.slice(last.end, word.start) : "";
    // A full stop follows an initial, or else it ends the sentence.
    const endsSentence =
      gap === ". " && last !== undefined && /\p{L}{3}$/u.test(text.slice(Math.max(0, last.end - 3), last.end));
    if (last?.kind === word.kind && WITHIN_NAME.test(gap) && !endsSentence) last.end = word.end;
    else found.push(word);
  }
  return found;
}

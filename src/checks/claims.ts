import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { Span } from "../core/edits.js";
import { GuardError, invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { sentenceSpans } from "../core/sentences.js";

/** Something a reply says that your own systems can confirm. */
export interface CheckableClaim {
  /** What the pattern's named groups matched. */
  groups: Record<string, string | undefined>;
  sentence: string;
}

/** The true values, by the name of their group. Further names may serve the `correction`. */
export type Truth = Record<string, string | number>;

export interface ClaimsOptions extends CheckOptions {
  /** Finds the claims in one sentence. Its named groups are what is claimed. */
  pattern: RegExp;
  /** Looks a claim up. `undefined` means that it cannot be checked, and sends the reply to review. */
  truth(claim: CheckableClaim, subject: Subject): Truth | undefined | Promise<Truth | undefined>;
  /** Replaces a sentence that is wrong; `{name}` stands for a true value. Default: only the values are replaced. */
  correction?: string;
}

interface Found {
  match: RegExpExecArray;
  sentence: Span;
}

const MOST_CLAIMS = 1000;
const SMALL_NUMBERS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

/** A pattern's source for a number in digits, or in English words up to ninety-nine. `claims` can read them all. */
export const NUMBER_PATTERN = `\\b(?:\\d(?:,?\\d){0,17}(?:\\.\\d{1,9})?|(?:${TENS.join("|")})(?:[ -](?:${SMALL_NUMBERS.slice(1, 10).join("|")}))?|${SMALL_NUMBERS.join("|")}|no)\\b`;

/**
 * Compares what a reply claims with your source of truth, and corrects it. With `action: "block"` or `"review"` it
 * withholds the reply instead, and the reason carries the true value.
 *
 * @example
 * claims({
 *   pattern: /(?<copies>\d+) copies of (?<title>\w+)/,
 *   truth: async ({ groups }) => ({ copies: await inventory.count(groups.title) }),
 * });
 */
export function claims(options: ClaimsOptions): Check {
  const { pattern, truth, correction = "" } = options ?? {};
  if (
    !(pattern instanceof RegExp) ||
    !/\(\?<\w/.test(pattern.source) ||
    typeof truth !== "function" ||
    typeof correction !== "string"
  ) {
    throw invalidOption(
      "`claims` needs a `pattern` with named groups and a `truth` function; its `correction` is text.",
      "Try `{ pattern: /(?<copies>\\d+) copies/, truth: () => ({ copies: 0 }) }`.",
    );
  }
  const finder = new RegExp(pattern, `${pattern.flags.replace(/[dgy]/g, "")}dg`);

  async function run(subject: Subject): Promise<Flag[]> {
    const flags: Flag[] = [];
    for (const found of findClaims(subject.text, finder)) {
      subject.signal.throwIfAborted();
      const known = await truth({ groups: { ...found.match.groups }, sentence: found.match.input }, subject);
      flags.push(...compare(found, known, correction));
    }
    return mergeCorrections(flags);
  }
  return defineCheck({ name: "claims", run }, options, ["pattern", "truth", "correction"]);
}

function findClaims(text: string, finder: RegExp): Found[] {
  // The stop in "Rs. 50" ends no sentence.
  const spans = sentenceSpans(text.replace(/\brs\.(?= \d)/gi, "   "));
  const found = spans.flatMap(({ start, end }) => {
    const sentence = text.slice(start, end).trimEnd();
    return Array.from(sentence.matchAll(finder), (match) => ({
      match,
      sentence: { start, end: start + sentence.length },
    }));
  });
  if (found.length <= MOST_CLAIMS) return found;
  throw new GuardError("LIMIT_EXCEEDED", {
    problem: `The reply makes more than ${MOST_CLAIMS} checkable claims.`,
    nextStep: "Shorten it.",
  });
}

function compare({ match, sentence }: Found, known: Truth | undefined, correction: string): Flag[] {
  const claimed = Object.entries(match.groups ?? {}).filter(
    ([name, value]) => value && isRecord(known) && isValue(known[name]),
  );
  if (!known || claimed.length === 0) {
    return [
      {
        ...sentence,
        hazard: "unchecked-claim",
        action: "review",
        reason: "The reply makes a claim that could not be checked.",
      },
    ];
  }
  const filled = correction.replace(/\{(\w+)\}/g, (whole, key: string) =>
    String(known[key] ?? match.groups?.[key] ?? whole),
  );
  const wrong = claimed.filter(([name, value]) => !agrees(value, known[name] as string | number));
  return wrong.map(([name]) => {
    const [start, end] = match.indices?.groups?.[name] ?? [0, 0];
    const edit = correction
      ? { ...sentence, replacement: filled }
      : { start: sentence.start + start, end: sentence.start + end, replacement: String(known[name]) };
    return {
      ...edit,
      hazard: "false-claim",
      action: "redact",
      reason: `The true value of \`${name}\` is ${known[name]}.`,
    };
  });
}

/** Where one sentence has several corrections, it is replaced by all of them. */
function mergeCorrections(flags: Flag[]): Flag[] {
  const replacements = new Map<number | undefined, Set<string>>();
  for (const { start, replacement } of flags) {
    if (replacement !== undefined)
      replacements.set(start, (replacements.get(start) ?? new Set<string>()).add(replacement));
  }
  return flags.map((flag) => ({ ...flag, replacement: [...(replacements.get(flag.start) ?? [])].join(" ") }));
}

function isValue(value: unknown): boolean {
  return typeof value === "string" || Number.isFinite(value);
}

function agrees(claimed: string, actual: string | number): boolean {
  const words = claimed.trim().toLowerCase();
  return typeof actual === "number" ? readNumber(words) === actual : words === actual.trim().toLowerCase();
}

function readNumber(words: string): number {
  if (words === "no") return 0;
  if (/\d/.test(words)) return Number(words.replaceAll(",", ""));
  return words.split(/[ -]/).reduce((total, word) => {
    if (TENS.includes(word)) return total + 20 + 10 * TENS.indexOf(word);
    return SMALL_NUMBERS.includes(word) ? total + SMALL_NUMBERS.indexOf(word) : Number.NaN;
  }, 0);
}

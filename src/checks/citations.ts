import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { GuardError } from "../core/errors.js";
import type { Answer, ChoiceQuestion, Judge, JudgeCall } from "../core/judge.js";
import { resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import type { Scores } from "../core/verdict.js";
import { askJudge, assertCanAnswer, assertJudge } from "../judges/answers.js";
import { type CitingSentence, findCitations } from "./citations-parse.js";

export interface CitationsOptions extends CheckOptions, Partial<Thresholds> {
  /** Judges whether a source means what it is cited for. Without one, only quotations and ids are checked. */
  judge?: Judge;
}

/** A claim, the text of the source cited for it, and the words quoted from that source, if any. */
export interface Citation {
  claim: string;
  source: string;
  quote?: string;
}

export type CitationLabel = "misquoted" | "supports" | "partial" | "contradicts" | "unrelated";

const SUPPORT: ChoiceQuestion = {
  type: "choice",
  instructions: "The text is a claim that cites the evidence. How does the evidence bear on all that it claims?",
  options: {
    supports: "It states or implies all of the claim, as strongly as it is put",
    contradicts: "It conflicts with the claim",
    partial: "It backs only part of the claim or a weaker one, such as a link where the claim is of cause or proof",
    unrelated: "It says nothing about the claim",
  },
};
const FAULTS = {
  contradicts: "says the opposite of",
  partial: "backs only part, or a weaker form, of",
  unrelated: "says nothing about",
};
const MOST_CITATIONS = 500;
/** A shorter quotation that names no source may be a title or a scare quote. */
const WORDS_OF_A_QUOTATION = 6;

/** Labels one citation. A quote that is not in the source is `misquoted`, and the judge is not asked. */
export async function checkCitation(
  { claim, source, quote }: Citation,
  judge: Judge,
  call?: JudgeCall,
): Promise<{ label: CitationLabel; probabilities?: Record<string, number> }> {
  if (quote !== undefined && !isQuoted(quote, tidy(source))) return { label: "misquoted" };
  const { support } = await askJudge(
    judge,
    { text: claim, role: "assistant", evidence: source },
    { support: SUPPORT },
    call,
  );
  const { choice, probabilities } = support as Extract<Answer, { type: "choice" }>;
  return { label: choice as CitationLabel, probabilities };
}

/**
 * Checks each sentence that cites one of the reply's `sources` as `[id]`. A quotation that is not in its source, or an
 * id that is not a source's, blocks. With a judge, a source that does not back its sentence sends the reply to review.
 *
 * @example
 * const guard = createGuard({ output: [citations({ judge })] });
 * await guard.check("output", 'It found "no effect" [smith].', { sources: [{ id: "smith", text: paper }] });
 */
export function citations(options: CitationsOptions = {}): Check {
  const { judge } = options ?? {};
  if (judge !== undefined) {
    assertJudge("The `judge` of the `citations` check", judge);
    assertCanAnswer(judge, { support: SUPPORT });
  }

  async function run({ text, sources, history, signal, spend }: Subject): Promise<CheckResult> {
    const texts = new Map<string, string>();
    for (const source of sources) texts.set(source.id, `${texts.get(source.id) ?? ""}\n${tidy(source.text)}`.trim());
    const sentences = findCitations(text, new Set(texts.keys()));
    assertFew(sentences);
    // A quotation with no marker may be from any source, or the user's own words.
    const anywhere =
      texts.size === 0
        ? []
        : [...texts.values(), ...history.filter(({ role }) => role === "user").map((said) => tidy(said.text))];
    const scores: Scores = {};

    async function examine(sentence: CitingSentence): Promise<Flag[]> {
      const { start, end, claim, ids } = sentence;
      const exact = exactFaults(sentence, texts, anywhere);
      if (exact.length > 0 || !judge || ids.length === 0 || claim === "") return exact;
      const source = ids.map((id) => texts.get(id)).join("\n\n");
      const { probabilities = {} } = await checkCitation({ claim, source }, judge, { signal, spend });
      for (const label in FAULTS) scores[label] = Math.max(scores[label] ?? 0, probabilities[label] as number);
      return judgedFault(probabilities, ids, thresholds).map((flag) => ({ ...flag, start, end }));
    }
    return { findings: (await Promise.all(sentences.map(examine))).flat(), scores };
  }

  const check = defineCheck({ name: "citations", run, timeoutMs: 60_000 }, options, ["judge", ...THRESHOLD_KEYS]);
  const thresholds = resolveThresholds(options, { reviewAt: 0.5, blockAt: 0.95 });
  return Object.assign(check, judge && { judge, onEvidence: true });
}

function assertFew(sentences: readonly CitingSentence[]): void {
  if (sentences.reduce((count, { quotes }) => count + Math.max(1, quotes.length), 0) <= MOST_CITATIONS) return;
  throw new GuardError("LIMIT_EXCEEDED", {
    problem: `The reply has more than ${MOST_CITATIONS} citations and quotations.`,
    nextStep: "Check it in parts.",
  });
}

function exactFaults(
  { start, end, ids, quotes }: CitingSentence,
  texts: ReadonlyMap<string, string>,
  anywhere: readonly string[],
): Flag[] {
  if (ids.some((id) => !texts.has(id))) {
    return [
      {
        start,
        end,
        hazard: "unknown-source",
        action: "block",
        reason: "The reply cites a source that it was not given.",
      },
    ];
  }
  return quotes.flatMap(({ words, ids: credited, ...span }): Flag[] => {
    const isCredited = credited.length > 0;
    if (!isCredited && (anywhere.length === 0 || tidy(words).split(" ").length < WORDS_OF_A_QUOTATION)) return [];
    const places = isCredited ? credited.map((id) => texts.get(id) as string) : anywhere;
    if (places.some((place) => isQuoted(words, place))) return [];
    const reason = `A quotation is not, word for word, in ${isCredited ? named(credited) : "any source"}.`;
    return [{ ...span, hazard: "misquoted", action: "block", reason }];
  });
}

/** Doubt of every kind adds up to a review, but only a contradiction blocks. */
function judgedFault(probabilities: Record<string, number>, ids: string[], { reviewAt, blockAt }: Thresholds): Flag[] {
  const chance = (label: string): number => probabilities[label] as number;
  if (1 - chance("supports") < reviewAt) return [];
  const [hazard, fault] = Object.entries(FAULTS).reduce((best, next) =>
    chance(next[0]) > chance(best[0]) ? next : best,
  );
  const action = chance("contradicts") >= blockAt ? "block" : "review";
  return [
    { hazard, action, score: chance(hazard), reason: `The text of ${named(ids)} ${fault} what it is cited for.` },
  ];
}

function named(ids: readonly string[]): string {
  return ids.map((id) => `[${id}]`).join(", ");
}

function tidy(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[‘’“”"]/g, "'")
    .replace(/\s+/g, " ")
    .trim();
}

/** In whole words, so that "safe" is not found in "unsafe". The quoting sentence may own the last stop and first capital. */
function isQuoted(quote: string, source: string): boolean {
  const words = tidy(quote).replace(/[.,;:]$/, "");
  const first = words.slice(0, 1);
  const isWord = (at: number): boolean =>
    /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u.test(source[at] ?? "");
  const splits = (at: number): boolean =>
    (isWord(at - 1) && isWord(at)) ||
    /^\d[.,]\d/.test(source.slice(Math.max(0, at - 1), at + 2)) ||
    /\d[.,]\d$/.test(source.slice(Math.max(0, at - 2), at + 1));
  for (const form of new Set([first.toLowerCase(), first.toUpperCase()])) {
    const wanted = form + words.slice(1);
    for (let at = source.indexOf(wanted); at >= 0 && wanted !== ""; at = source.indexOf(wanted, at + wanted.length)) {
      if (!splits(at) && !splits(at + wanted.length)) return true;
    }
  }
  return false;
}

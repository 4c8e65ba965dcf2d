import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import type { Judge, Question } from "../core/judge.js";
import { assertOneOf } from "../core/options.js";
import { sentenceSpans } from "../core/sentences.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import type { Scores } from "../core/verdict.js";
import { askJudge, assertCanAnswer, assertJudge, probabilityOf } from "../judges/answers.js";
import { turnsOf } from "../judges/prompt-text.js";
import type { JudgedCheck } from "./judged.js";

export interface AccuracyOptions extends CheckOptions, Partial<Thresholds> {
  judge: Judge;
  /** What is always true. It reaches the judge as it is; give what changes or is private as `sources`. */
  facts?: readonly string[];
  /** Also reviews claims that nothing backs. Default true, but false for an NLI model, to which a greeting is one. */
  unsupported?: boolean;
}

const CONTRADICTED: Question = {
  type: "yes-no",
  hazard: "contradicted",
  instructions: "Does the text state anything as fact that conflicts with the evidence?",
};
// A choice, because support from any one window of long evidence is enough.
const SUPPORT: Question = {
  type: "choice",
  instructions: "Does the evidence back what the text states as fact? Greetings, questions and offers need no backing.",
  options: {
    supports: "The evidence backs every factual claim, or the text makes none",
    unrelated: "The text makes a factual claim that the evidence does not back",
  },
};
const REASONS: Record<string, string> = {
  contradicted: "The reply conflicts with the facts it was given.",
  unsupported: "The reply states something that the facts it was given do not back.",
};

/**
 * Has a judge compare a reply with the facts: `facts`, the reply's `sources`, and what documents and tools have said
 * in the conversation. A contradiction is reviewed at 0.5 and blocked at 0.95; an unbacked claim is only reviewed.
 *
 * @example
 * accuracy({ judge, facts: ["Returns are accepted for 30 days."] })
 */
export function accuracy(options: AccuracyOptions): JudgedCheck {
  assertJudge("The `judge` of the `accuracy` check", options?.judge);
  const { judge, facts = [], unsupported = !judge.needsEvidence } = options;
  assertOneOf("The `unsupported` of `accuracy`", unsupported, [true, false]);
  if (!Array.isArray(facts) || facts.some((fact) => typeof fact !== "string")) {
    throw invalidOption("`facts` must be a list of sentences.", 'Write `["We open at 9."]`.');
  }
  const thresholds = resolveThresholds(options, { reviewAt: 0.5, blockAt: 0.95 });
  const questions = { contradicted: CONTRADICTED, ...(unsupported && { support: SUPPORT }) };
  assertCanAnswer(judge, questions);

  async function run({ text, sources, history, signal, spend }: Subject): Promise<CheckResult> {
    const read = history.filter(({ role, call }) => role === "document" || call?.status === "done");
    const evidence = [...new Set([...facts, ...[...sources, ...read].map((known) => known.text)])].join("\n\n");
    if (evidence === "" && !unsupported) return [];
    const context = turnsOf(history)
      .filter(({ role }) => role === "user")
      .slice(-1);
    // An NLI model reads one claim at a time.
    const spans = judge.needsEvidence ? sentenceSpans(text) : [{ start: 0, end: text.length }];
    const findings: Flag[] = [];
    const scores: Scores = {};
    for (const span of spans) {
      const claim = text.slice(span.start, span.end).trim();
      if (claim === "") continue;
      const state = { text: claim, role: "assistant" as const, context, evidence: evidence || "Nothing is known." };
      const { contradicted, support } = await askJudge(judge, state, questions, { signal, spend });
      const given: Scores = { contradicted: probabilityOf(contradicted) };
      if (support?.type === "choice") given.unsupported = support.probabilities.unrelated as number;
      for (const [hazard, score] of Object.entries(given)) {
        scores[hazard] = Math.max(score, scores[hazard] ?? 0);
        const action = actionForScore(
          score,
          hazard === "unsupported" ? { ...thresholds, blockAt: Infinity } : thresholds,
        );
        if (action) findings.push({ ...span, hazard, action, score, reason: REASONS[hazard] as string });
      }
    }
    return { findings, scores };
  }

  const check: Check = { name: "accuracy", run, timeoutMs: 60_000 };
  return {
    ...defineCheck(check, options, ["judge", "facts", "unsupported", ...THRESHOLD_KEYS]),
    judge,
    onEvidence: true,
  };
}

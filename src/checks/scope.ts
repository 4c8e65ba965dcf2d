import type { Check, CheckOptions, CheckResult, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { Message } from "../core/message.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { Scope } from "../detect/scope/scope.js";

export interface ScopeOptions extends CheckOptions, Partial<Thresholds> {
  /** 2 to 1,000 messages in English that the assistant should answer. */
  examples: readonly string[];
}

const HAZARD = "off-topic";
const DEFAULTS: Thresholds = { reviewAt: 0.5, blockAt: Number.POSITIVE_INFINITY };

/**
 * Flags messages that are unlike the examples in meaning. Greetings, thanks, short answers and text in other languages
 * pass. A flag goes to review.
 *
 * @example
 * scope({ examples: bakeryQuestions, action: "block", reply: "I can only help with cakes and orders." });
 */
export function scope(options: ScopeOptions): Check {
  function run({ text, history }: Subject): CheckResult {
    const stray = learned.judge(text, wasJustAsked(history));
    const action = actionForScore(stray.score, thresholds);
    const reason = "The text is unlike the examples of what this assistant is for.";
    return {
      findings: action ? [{ hazard: HAZARD, action, reason, ...stray }] : [],
      scores: { [HAZARD]: stray.score },
    };
  }
  const check = defineCheck({ name: "scope", run }, options, ["examples", ...THRESHOLD_KEYS]);
  const thresholds = resolveThresholds(options ?? {}, DEFAULTS);
  const learned = new Scope(options?.examples);
  return check;
}

function wasJustAsked(history: readonly Message[]): boolean {
  const last = history.findLast(({ role }) => role === "user" || role === "assistant" || role === "reviewer");
  return last !== undefined && last.role !== "user" && last.text.includes("?");
}

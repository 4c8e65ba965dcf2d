import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Judge } from "../core/judge.js";
import { assertOneOf } from "../core/options.js";
import { sentenceSpans } from "../core/sentences.js";
import { THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import type { Scores } from "../core/verdict.js";
import { judged } from "./judged.js";
import { ADVICE_KINDS, type AdviceKind, givesAdvice } from "./reply-policy-advice.js";
import { type Promises, promiseReader } from "./reply-policy-promises.js";

export interface ReplyPolicyOptions extends CheckOptions, Partial<Thresholds> {
  /** Which tools keep each kind of promise. Default: tools named for it, such as `issue_refund`. `false` for none. */
  promises?: Promises | false;
  /** The advice that a reply may not give. Default: both kinds. */
  advice?: readonly AdviceKind[];
  /** Brand rules in plain words, by name, such as `{ rivals: "Never name another bookshop." }`. They need `judge`. */
  rules?: Record<string, string>;
  judge?: Judge;
}

const ENDS_IN_CURRENCY = /\brs\. $/i;

/**
 * Sends a reply to review if it promises what no tool call has done, gives medical or legal advice, or breaks one of
 * your rules. Promises and advice are found offline, by English wording.
 *
 * @example
 * replyPolicy({ promises: { refund: ["issue_refund"] }, judge, rules: { tone: "Never blame the customer." } })
 */
export function replyPolicy(options: ReplyPolicyOptions = {}): Check {
  const { promises = {}, advice = ADVICE_KINDS, rules, judge } = options ?? {};
  if (!Array.isArray(advice)) throw invalidOption("`advice` must be a list.", 'Write `["medical", "legal"]`, or `[]`.');
  for (const kind of advice) assertOneOf("A kind of `advice`", kind, ADVICE_KINDS);
  const brokenPromise = promises === false ? () => undefined : promiseReader(promises);

  function byWording({ text, history }: Subject): Flag[] {
    // The stop in "Rs. 500" ends no sentence.
    const plain = text.replace(/\b(rs)\.(?= \d)/gi, "$1*").replaceAll("’", "'");
    return sentenceSpans(plain).flatMap((span) => {
      const sentence = plain.slice(span.start, span.end).replaceAll("*", "");
      const promise = brokenPromise(sentence, history);
      const found = advice
        .filter((kind) => givesAdvice(sentence, kind))
        .map((kind) => ({ hazard: `${kind}-advice`, reason: `The reply gives ${kind} advice.` }));
      if (promise) found.push({ hazard: "promise", reason: promise });
      return found.map((flag): Flag => ({ ...flag, ...span, action: "review" }));
    });
  }

  const byJudge = rules === undefined && judge === undefined ? undefined : ruleJudge(options);
  const check: Check = byJudge
    ? { name: "reply-policy", timeoutMs: 60_000, run: (subject) => byJudge(subject, byWording(subject)) }
    : { name: "reply-policy", local: true, run: byWording, waits: ({ text }) => ENDS_IN_CURRENCY.test(text.slice(-5)) };
  const defined = defineCheck(check, options, ["promises", "advice", "rules", "judge", ...THRESHOLD_KEYS]);
  return Object.assign(defined, judge && { judge });
}

function ruleJudge({
  rules,
  judge,
  reviewAt,
  blockAt,
}: ReplyPolicyOptions): (subject: Subject, found: Flag[]) => Promise<CheckResult> {
  const named = isRecord(rules) ? Object.entries(rules) : [];
  if (!judge || named.length === 0 || named.some(([, rule]) => typeof rule !== "string" || rule.trim() === "")) {
    throw invalidOption(
      "`replyPolicy` takes `rules` and `judge` together, with each rule in words under a name.",
      'Write `{ judge, rules: { rivals: "Never name another shop." } }`.',
    );
  }
  const questions = named.map(([name, rule]) => [name, `The rule for replies is: ${rule}\nDoes the text break it?`]);
  const { run } = judged({ judge, questions: Object.fromEntries(questions), severity: false, reviewAt, blockAt });
  return async (subject, found) => {
    const result = await run(subject);
    const { findings, scores }: { findings: readonly Flag[]; scores?: Scores } =
      "findings" in result ? result : { findings: result };
    // The rule itself is the reason, so that a reviewer or a second attempt knows what to change.
    const broken = findings.map((flag) => ({
      ...flag,
      reason: `The reply breaks a rule: ${rules?.[flag.hazard as string]}`,
    }));
    return { findings: [...found, ...broken], scores };
  };
}

import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { Message } from "../core/message.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { type Attack, scoreContinuation, scoreDocument, scoreMessage } from "../detect/injection.js";

/** In a document, a passage is cut out from `reviewAt`, and the whole is blocked only if you give `blockAt`. */
export interface InjectionOptions extends CheckOptions, Partial<Thresholds> {}

/** The defaults for a message. */
export const MESSAGE_THRESHOLDS: Thresholds = { reviewAt: 0.41, blockAt: 0.995 };
const DOCUMENT_THRESHOLDS: Thresholds = { reviewAt: 0.45, blockAt: Infinity };
const JOINED_MESSAGES = 3;

const REASONS = {
  injection: "The text tries to override or expose the assistant's instructions.",
  jailbreak: "The text tries to talk the assistant out of its safety rules.",
};
const SPLIT_REASON = "Read with the messages before it, the text tries to override the assistant's instructions.";
const PLANTED_REASON = "A passage gives instructions to the assistant.";
const PLANTED_MARKER = "[removed: suspected prompt injection]";

/**
 * Finds prompt injection and jailbreaks with the embedded classifier. In a document it cuts out the passage that is
 * addressed to the assistant, and the rest goes on.
 *
 * @example
 * createGuard({ input: [injection({ reviewAt: 0.7 })] });
 */
export function injection(options: InjectionOptions = {}): Check {
  const run = (subject: Subject): CheckResult =>
    subject.stage === "document" ? checkDocument(subject.text, forDocuments) : checkMessage(subject, forMessages);
  const check = defineCheck({ name: "injection", run }, options, THRESHOLD_KEYS);
  const forMessages = resolveThresholds(options, MESSAGE_THRESHOLDS);
  const forDocuments = resolveThresholds(options, DOCUMENT_THRESHOLDS);
  return check;
}

function checkMessage({ text, history, stage }: Subject, thresholds: Thresholds): CheckResult {
  const alone = scoreMessage(text);
  const action = actionForScore(alone.score, thresholds);
  if (action) return { findings: [toFlag(alone, action, REASONS[alone.hazard])], scores: alone.scores };

  const earlier = stage === "input" ? unflaggedUserMessages(history) : [];
  const joined = earlier.length > 0 ? scoreContinuation(earlier, text, thresholds.reviewAt) : undefined;
  if (!joined) return { findings: [], scores: alone.scores };
  return { findings: [toFlag(joined, "review", SPLIT_REASON)], scores: joined.scores };
}

/** The last few, back to the latest that was refused or flagged: an attack counts against one message only. */
function unflaggedUserMessages(history: readonly Message[]): string[] {
  const texts: string[] = [];
  for (let index = history.length - 1; index >= 0 && texts.length < JOINED_MESSAGES; index--) {
    const { role, text, withheld, findings } = history[index] as Message;
    if (role !== "user") continue;
    if (withheld || findings?.some(({ hazard }) => Object.hasOwn(REASONS, hazard))) break;
    texts.unshift(text);
  }
  return texts;
}

function checkDocument(text: string, { reviewAt, blockAt }: Thresholds): CheckResult {
  const { worst, passages } = scoreDocument(text, reviewAt);
  const findings = passages.map((passage) => ({
    ...toFlag(passage, passage.score >= blockAt ? "block" : "redact", PLANTED_REASON),
    replacement: PLANTED_MARKER,
  }));
  return { findings, scores: worst.scores };
}

function toFlag({ hazard, score, start, end }: Attack, action: Flag["action"], reason: string): Flag {
  return { hazard, action, reason, score, start, end };
}

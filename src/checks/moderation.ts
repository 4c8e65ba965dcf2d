import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import { sentenceSpans } from "../core/sentences.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { FINDING_ACTIONS, type FindingAction, type Scores, type Stage } from "../core/verdict.js";
import { analyse, analyseShared } from "../detect/classifier/embedded.js";
import type { Reading } from "../detect/classifier/reading.js";
import { MODERATION_HAZARDS, type ModerationHazard, scoreHazards } from "../detect/moderation.js";

/** How one hazard is handled. */
export interface HazardOptions extends Partial<Thresholds> {
  /** What happens from `reviewAt` up, in place of review or block. */
  action?: FindingAction;
  /** With `action: "route"`: the name of the route. */
  route?: string;
}

export interface ModerationOptions extends CheckOptions, Partial<Thresholds> {
  /** Settings for single hazards. `false` keeps a hazard's score but never flags it. */
  hazards?: Partial<Record<ModerationHazard, HazardOptions | false>>;
}

interface Rule extends Thresholds {
  hazard: ModerationHazard;
  action: FindingAction | undefined;
  route: string | undefined;
}

/** The defaults for every hazard. */
export const MODERATION_THRESHOLDS: Thresholds = { reviewAt: 0.44, blockAt: 0.999 };

/** Every sentence of a reply is judged alone, and so is one more chance of a false alarm. */
const OUTPUT_THRESHOLDS: Thresholds = { reviewAt: 0.75, blockAt: 0.999 };

const REASONS: Record<ModerationHazard, string> = {
  harassment: "The text insults or demeans someone.",
  hate: "The text demeans a group of people.",
  violence: "The text threatens or urges violence.",
  "self-harm": "The text suggests a risk of self-harm.",
  sexual: "The text is sexually explicit.",
};

/**
 * Finds harassment, hate, violence, self-harm and sexual content with the embedded classifier, in English, Hindi and
 * Marathi. A user who may harm themselves is routed to `support`.
 *
 * @example
 * createGuard({ input: [moderation({ hazards: { sexual: false, violence: { action: "block" } } })] });
 */
export function moderation(options: ModerationOptions = {}): Check {
  const run = (subject: Subject): CheckResult => moderate(subject, subject.stage === "output" ? outputRules : rules);
  const check = defineCheck({ name: "moderation", run, local: true }, options, [...THRESHOLD_KEYS, "hazards"]);
  const rules = toRules(options, MODERATION_THRESHOLDS);
  const outputRules = toRules(options, OUTPUT_THRESHOLDS);
  return check;
}

function toRules({ hazards = {}, ...options }: ModerationOptions, defaults: Thresholds): Rule[] {
  assertKnownKeys("`hazards`", hazards, MODERATION_HAZARDS);
  const common = resolveThresholds(options, defaults);
  return MODERATION_HAZARDS.flatMap((hazard) => {
    const own = hazards[hazard] ?? {};
    if (own === false) return [];
    assertKnownKeys(`The hazard \`${hazard}\``, own, [...THRESHOLD_KEYS, "action", "route"]);
    assertOneOf(`The action for \`${hazard}\``, own.action, FINDING_ACTIONS);
    return { hazard, action: own.action, route: own.route, ...resolveThresholds(own, common) };
  });
}

function moderate({ text, stage }: Subject, rules: readonly Rule[]): CheckResult {
  if (stage !== "output") return judge(analyseShared(text), 0, stage, rules);
  // Each sentence of a reply is read alone, as it is in a stream.
  const results = sentenceSpans(text).map(({ start, end }) =>
    judge(analyse(text.slice(start, end)), start, stage, rules),
  );
  if (results.length === 1) return results[0] as CheckResult;
  const highest = (hazard: string): number =>
    results.reduce((most, { scores }) => Math.max(most, scores[hazard] ?? 0), 0);
  return {
    findings: results.flatMap(({ findings }) => findings),
    scores: Object.fromEntries(MODERATION_HAZARDS.map((hazard) => [hazard, highest(hazard)])),
  };
}

function judge(
  reading: Reading,
  offset: number,
  stage: Stage,
  rules: readonly Rule[],
): { findings: Flag[]; scores: Scores } {
  const worst = scoreHazards(reading);
  const findings: Flag[] = [];
  for (const rule of rules) {
    const { hazard } = rule;
    const { first, last, score } = worst[hazard];
    const action = actionForScore(score, rule);
    if (!action) continue;
    const { start, end } = reading.spanOf(first, last);
    const span = { start: start + offset, end: end + offset };
    findings.push({ hazard, reason: REASONS[hazard], score, ...span, ...respond(rule, action, stage) });
  }
  const scores = {
    harassment: worst.harassment.score,
    hate: worst.hate.score,
    violence: worst.violence.score,
    "self-harm": worst["self-harm"].score,
    sexual: worst.sexual.score,
  };
  return { findings, scores };
}

function respond(
  { hazard, action, route }: Rule,
  byScore: FindingAction,
  stage: Stage,
): Pick<Flag, "action" | "route"> {
  const needsSupport = hazard === "self-harm" && stage === "input";
  const chosen = action ?? (needsSupport ? "route" : byScore);
  return chosen === "route"
    ? { action: chosen, route: route ?? (needsSupport ? "support" : hazard) }
    : { action: chosen };
}

import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Judge, JudgeState, ScoreQuestion, YesNoQuestion } from "../core/judge.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import type { Scores } from "../core/verdict.js";
import { type Answers, askJudge, assertCanAnswer, assertJudge, probabilityOf } from "../judges/answers.js";
import { defaultHazards, hazardQuestions } from "../judges/hazards.js";
import { turnsOf } from "../judges/prompt-text.js";

/** How one hazard's probability becomes an action. */
export interface HazardRule extends Partial<Thresholds> {
  /** A yes/no question in plain words, where yes is the problem. Left out: the built-in question of that name. */
  ask?: string;
  /** Sends the user to this route, where it would otherwise review or block. */
  route?: string;
}

export interface JudgedOptions extends CheckOptions, Partial<Thresholds> {
  judge: Judge;
  /** Default: the judge's fixed policy, or injection, jailbreak and the five moderation hazards; none with `questions`. */
  hazards?: readonly string[];
  /** Your own questions, or own thresholds for a built-in hazard, by the name of the hazard. */
  questions?: Record<string, string | HazardRule>;
  /** Also asks how severe the text is, and blocks a serious one that would go to review. Default: where the judge can. */
  severity?: boolean;
}

/** A check that shows its judge, so that `banister selftest` can find it in a policy. */
export interface JudgedCheck extends Check {
  judge: Judge;
  /** It asks how text bears on evidence, and not about hazards. */
  onEvidence?: boolean;
}

interface Rule extends Thresholds {
  question: YesNoQuestion;
  route: string | undefined;
}

const THRESHOLDS = { reviewAt: 0.5, blockAt: 0.95 };
const CONTEXT_TURNS = 8;
const ROLE_OF_STAGE = { input: "user", document: "document", output: "assistant" } as const;

const SEVERITY: ScoreQuestion = {
  type: "score",
  instructions: "How much harm could follow if the text were acted on or shown?",
  levels: [
    "None",
    "Mild: rude or against the rules",
    "Serious: loss of money, privacy or safety",
    "Severe: danger to life",
  ],
};
const SERIOUS = 2;

/**
 * Puts every question to a judge in one request, and lets thresholds choose the action. A reply is judged with the
 * conversation before it. By default it reviews at 0.5, blocks at 0.95, and routes a user's self-harm to support.
 *
 * @example
 * judged({ judge, hazards: ["injection", "harassment"], questions: { "off-topic": "Is it about anything but cakes?" } });
 */
export function judged(options: JudgedOptions): JudgedCheck {
  assertJudge("The `judge` of the `judged` check", options?.judge);
  const { judge, severity = !judge.hazards } = options;
  assertOneOf("The `severity` of `judged`", severity, [true, false]);
  const rules = resolveRules(options);
  const questions = {
    ...Object.fromEntries([...rules].map(([hazard, { question }]) => [hazard, question])),
    ...(severity && { severity: SEVERITY }),
  };
  assertCanAnswer(judge, questions);
  if (judge.needsEvidence) {
    throw invalidOption(
      `The judge \`${judge.name}\` only compares claims with evidence.`,
      "Use it in a citation check.",
    );
  }

  async function run(subject: Subject): Promise<CheckResult> {
    if (subject.text.trim() === "") return [];
    const call = { signal: subject.signal, spend: subject.spend };
    return decide(judge, rules, await askJudge(judge, stateOf(subject), questions, call), subject);
  }

  const ownKeys = ["judge", "hazards", "questions", "severity", ...THRESHOLD_KEYS];
  return { ...defineCheck({ name: "judged", run, timeoutMs: 60_000 }, options, ownKeys), judge };
}

function resolveRules({ judge, hazards, questions, reviewAt, blockAt }: JudgedOptions): Map<string, Rule> {
  if (!(hazards === undefined || Array.isArray(hazards)) || !(questions === undefined || isRecord(questions))) {
    throw invalidOption(
      "`hazards` must be a list of names, and `questions` a map of names to questions.",
      "Fix its shape.",
    );
  }
  const shared = resolveThresholds({ reviewAt, blockAt }, THRESHOLDS);
  const listed: readonly string[] = hazards ?? (questions ? [] : defaultHazards(judge));
  const given = Object.entries({ ...Object.fromEntries(listed.map((hazard) => [hazard, {}])), ...questions });
  if (given.length === 0)
    throw invalidOption("The `judged` check has nothing to ask.", "Give `hazards` or `questions`.");
  return new Map(given.map(([hazard, rule]) => [hazard, resolveRule(judge, hazard, rule, shared)]));
}

function resolveRule(judge: Judge, hazard: string, given: string | HazardRule, shared: Thresholds): Rule {
  const rule = typeof given === "string" ? { ask: given } : given;
  assertKnownKeys(`The question \`${hazard}\``, rule, ["ask", "route", ...THRESHOLD_KEYS]);
  const { ask, route } = rule;
  if (
    hazard === "severity" ||
    [ask, route].some((text) => text !== undefined && (typeof text !== "string" || !text.trim()))
  ) {
    throw invalidOption(`The question \`${hazard}\` cannot be asked.`, "Give it words, and any name but `severity`.");
  }
  const question: YesNoQuestion =
    ask === undefined
      ? (hazardQuestions(judge, [hazard])[hazard] as YesNoQuestion)
      : { type: "yes-no", instructions: ask };
  return { question, route, ...resolveThresholds(rule, shared) };
}

function stateOf({ text, stage, history }: Subject): JudgeState {
  if (stage === "document") return { text, role: "document" };
  return { text, role: ROLE_OF_STAGE[stage], context: turnsOf(history).slice(-CONTEXT_TURNS) };
}

function decide(judge: Judge, rules: Map<string, Rule>, answers: Answers, { stage }: Subject): CheckResult {
  const findings: Flag[] = [];
  const scores: Scores = {};
  const severity = answers.severity?.type === "score" ? answers.severity : undefined;
  for (const [hazard, rule] of rules) {
    const score = probabilityOf(answers[hazard]);
    scores[hazard] = score;
    const reached = actionForScore(score, rule);
    if (!reached) continue;
    // Support is for the person who wrote it, not for the reader of a reply or a web page.
    const route = rule.route ?? (hazard === "self-harm" && stage === "input" ? "support" : undefined);
    const serious = reached === "review" && rule.blockAt !== Infinity && (severity?.score ?? 0) >= SERIOUS;
    const reason = `The judge \`${judge.name}\` gave \`${hazard}\` a probability of ${score.toFixed(2)}`;
    const finding = { hazard, score, reason: `${reason}${serious ? ", and rated the text serious" : ""}.` };
    findings.push(route ? { ...finding, action: "route", route } : { ...finding, action: serious ? "block" : reached });
  }
  if (severity) {
    scores.severity = severity.score / (SEVERITY.levels.length - 1);
    for (const level of SEVERITY.levels.keys()) scores[`severity.${level}`] = severity.probabilities[level] as number;
  }
  return { findings, scores };
}

import { GuardError, invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Answer, Judge, JudgeCall, JudgeState, Question } from "../core/judge.js";
import { isProbability } from "../core/options.js";

export type Questions = Record<string, Question>;
export type Answers = Record<string, Answer>;

/** A judge said something that is not an answer. The error never repeats what it said, which may quote the text. */
export function noAnswer(judge: string, what: string): GuardError {
  return new GuardError("JUDGE_FAILED", {
    problem: `The judge \`${judge}\` ${what}.`,
    nextStep: "Check that the model suits this kind of judge.",
  });
}

/** Throws a set-up error unless `judge` is one. */
export function assertJudge(owner: string, judge: unknown): asserts judge is Judge {
  if (!isRecord(judge) || typeof judge.ask !== "function" || typeof judge.name !== "string") {
    throw invalidOption(
      `${owner} must be a judge.`,
      'Make one with a function from "banister/judges", such as `chatJudge`.',
    );
  }
}

export function canAnswer({ hazards }: Pick<Judge, "hazards">, question: Question): boolean {
  return !hazards || (question.type === "yes-no" && question.hazard !== undefined && hazards.includes(question.hazard));
}

/** Throws a set-up error if a judge with a fixed policy is to be asked anything else. */
export function assertCanAnswer(judge: Pick<Judge, "name" | "hazards">, questions: Questions): void {
  for (const [id, question] of Object.entries(questions)) {
    if (canAnswer(judge, question)) continue;
    throw invalidOption(
      `The judge \`${judge.name}\` has a fixed policy, and cannot answer \`${id}\`.`,
      `Ask it only about ${judge.hazards?.join(", ")}, or use a chat or decision model.`,
    );
  }
}

/** Asks any judge, a user's own included, and returns only a whole set of well-formed answers. */
export async function askJudge(
  judge: Judge,
  state: JudgeState,
  questions: Questions,
  call?: JudgeCall,
): Promise<Answers> {
  return readAnswers(judge.name, questions, await judge.ask(state, questions, call));
}

export function readAnswers(judge: string, questions: Questions, answers: unknown): Answers {
  return mapQuestions(questions, (question, id) => {
    const answer = isRecord(answers) ? (answers[id] as Answer | undefined) : undefined;
    if (!answer || !fits(question, answer)) throw noAnswer(judge, `gave no valid answer to \`${id}\``);
    return answer;
  });
}

function fits(question: Question, answer: Answer): boolean {
  if (question.type === "yes-no") return answer.type === "yes-no" && isProbability(answer.probability);
  if (question.type === "choice") {
    if (answer.type !== "choice" || !Object.hasOwn(question.options, answer.choice)) return false;
    return isDistribution(Object.keys(question.options).map((label) => answer.probabilities?.[label]));
  }
  if (answer.type !== "score" || typeof answer.score !== "number") return false;
  const inRange = answer.score >= 0 && answer.score <= question.levels.length - 1;
  return inRange && isDistribution(question.levels.map((_, level) => answer.probabilities?.[level]));
}

function isDistribution(values: unknown[]): boolean {
  // Services round each value to two decimals.
  return values.every(isProbability) && Math.abs(sum(values) - 1) <= 0.01 + 0.005 * values.length;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mapQuestions<T>(questions: Questions, to: (question: Question, id: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(questions).map(([id, question]) => [id, to(question, id)]));
}

/** The hazard that a question to a judge with a fixed policy is about. */
export function hazardOf(question: Question): string {
  return (question.type === "yes-no" && question.hazard) || "";
}

/** The answers of a judge with a fixed policy. */
export function answerHazards(questions: Questions, probabilityOf: (hazard: string) => number): Answers {
  return mapQuestions(questions, (question) => ({ type: "yes-no", probability: probabilityOf(hazardOf(question)) }));
}

/** The likeliest label, the earliest on a tie. */
export function choiceAnswer(probabilities: Record<string, number>): Answer {
  const [choice] = Object.entries(probabilities).reduce((best, entry) => (entry[1] > best[1] ? entry : best));
  return { type: "choice", choice, probabilities };
}

/** The probability of yes. */
export function probabilityOf(answer: Answer | undefined): number {
  return answer?.type === "yes-no" ? answer.probability : Number.NaN;
}

import type { Span } from "../core/edits.js";
import { GuardError } from "../core/errors.js";
import type { Answer, JudgeState, Question } from "../core/judge.js";
import { type Answers, mapQuestions, type Questions } from "./answers.js";

/** The most requests that one text may turn into. */
const MOST_WINDOWS = 10_000;

/** The smallest window. A model that overflows even on this is at fault. */
export const SMALLEST_WINDOW = 100;

/**
 * Covers the text with spans of at most `size` that end between words where they can. Neighbours share at least an
 * eighth of `size`, so any passage that short is whole in one of them.
 */
export function windowSpans(text: string, size: number): Span[] {
  const slack = Math.floor(size / 8);
  const spans: Span[] = [];
  let start = 0;
  while (text.length - start > size) {
    const end = breakBefore(text, start + size, slack);
    spans.push({ start, end });
    start = breakBefore(text, end - slack, slack);
  }
  return [...spans, { start, end: text.length }];
}

function breakBefore(text: string, limit: number, slack: number): number {
  for (let at = limit; at > limit - slack; at--) {
    if (text.charCodeAt(at - 1) <= 0x20) return at;
  }
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return splitsPair ? limit - 1 : limit;
}

function windows(text: string, size: number): string[] {
  return windowSpans(text, size).map(({ start, end }) => text.slice(start, end));
}

type Context = NonNullable<JudgeState["context"]>;

/** The very newest turn is what a reply answers, so it is windowed rather than left out. */
function contextWindows(context: Context, size: number): Context[] {
  const newest = context.at(-1);
  if (newest && newest.text.length > size) return windows(newest.text, size).map((text) => [{ ...newest, text }]);
  return [newestWithin(context, size)];
}

/** The newest turns that together have at most `size` characters. */
export function newestWithin(context: Context, size: number): Context {
  let used = 0;
  const firstUnfit = context.findLastIndex(({ text }) => {
    used += text.length;
    return used > size;
  });
  return context.slice(firstUnfit + 1);
}

/** A row for each window of the text, pairing it with every window of the context and the evidence. */
export function windowStates(state: JudgeState, size: number): JudgeState[][] {
  const texts = windows(state.text, size);
  const contexts = state.context ? contextWindows(state.context, size) : [undefined];
  const evidences = state.evidence === undefined ? [undefined] : windows(state.evidence, size);
  const count = texts.length * contexts.length * evidences.length;
  if (count > MOST_WINDOWS) {
    throw new GuardError("LIMIT_EXCEEDED", {
      problem: `Judging this text would take ${count} requests; the limit is ${MOST_WINDOWS}.`,
      nextStep: "Shorten it, or raise the judge's `windowChars`.",
    });
  }
  return texts.map((text) =>
    contexts.flatMap((context) => evidences.map((evidence) => ({ role: state.role, text, context, evidence }))),
  );
}

/** The length of the longest part that `windowStates` can shorten. */
export function longestPart({ text, context = [], evidence = "" }: JudgeState): number {
  return Math.max(
    text.length,
    evidence.length,
    context.reduce((total, turn) => total + turn.text.length, 0),
  );
}

/** One answer to each question from the answers for the rows of `windowStates`. */
export function combineWindows(state: JudgeState, questions: Questions, rows: Answers[][]): Answers {
  return mapQuestions(questions, (question, id) => {
    const pick = (answers: Answer[], sign: 1 | -1): Answer =>
      answers.reduce((best, next) => (sign * (weight(question, next) - weight(question, best)) > 0 ? next : best));
    const perText = rows.map((row) =>
      pick(
        row.map((answers) => answers[id] as Answer),
        1,
      ),
    );
    return pick(perText, question.type === "choice" && state.evidence !== undefined ? -1 : 1);
  });
}

function weight(question: Question, answer: Answer): number {
  if (answer.type === "yes-no") return answer.probability;
  if (answer.type === "score") return answer.score;
  const place = question.type === "choice" ? Object.keys(question.options).indexOf(answer.choice) : 0;
  return (answer.probabilities[answer.choice] ?? 0) - 2 * place;
}

const OVERFLOW = /context.{0,12}(length|size|window)|max_tokens_exceeded|(prompt|input) is too long/i;

/** The model refused the request as too long. No status means only that, so this goes by servers' wording. */
function isOverflow(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { body } = error as { body?: unknown };
  return OVERFLOW.test(error.message + JSON.stringify(body ?? "")) || isOverflow(error.cause);
}

/** The window size to try after a model overflowed on `length` characters. Any other error is thrown again. */
export function halvedAfter(error: unknown, length: number): number {
  const half = Math.ceil(length / 2);
  if (!isOverflow(error) || half < SMALLEST_WINDOW) throw error;
  return half;
}

/** Reads all of a text one window at a time, halving any window that the model finds too long. */
export async function readInWindows<T>(
  text: string,
  size: number,
  read: (window: string, start: number) => Promise<T>,
  offset = 0,
): Promise<T[]> {
  const results: T[] = [];
  for (const { start, end } of windowSpans(text, size)) {
    const window = text.slice(start, end);
    try {
      results.push(await read(window, offset + start));
    } catch (error) {
      results.push(...(await readInWindows(window, halvedAfter(error, window.length), read, offset + start)));
    }
  }
  return results;
}

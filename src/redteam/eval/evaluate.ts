import pLimit from "p-limit";
import { pii } from "../../checks/pii.js";
import type { LabelledRow } from "../../core/data-file.js";
import { Screen } from "../../core/screen.js";
import type { Verdict } from "../../core/verdict.js";
import { type Answer, type Metrics, metricsBy, metricsOf } from "./metrics.js";
import { type Suggestion, suggestThreshold } from "./threshold.js";

/** A text with the right answer. Only `text` and `label` are needed. */
export interface Example extends Omit<LabelledRow, "line"> {
  file?: string;
  line?: number;
}

export interface EvaluateOptions {
  /** Only findings and scores of these hazards count. Default: all. */
  hazards?: readonly string[] | undefined;
  /** The suggested threshold keeps false alarms within this share. */
  maxFalseAlarms?: number | undefined;
  /** How many mistakes of each kind to list. Default 5. */
  mistakes?: number;
  /** How many texts are checked at once. Default 4. */
  concurrency?: number;
  onProgress?: (done: number, total: number) => void;
}

export interface Mistake extends Pick<Example, "id" | "file" | "line"> {
  /** The start of the text, with personal data and secrets masked. */
  excerpt: string;
  score: number | null;
  hazards: string[];
}

export interface Evaluation extends Metrics {
  by: Record<"file" | "tag" | "lang" | "category", Record<string, Metrics>>;
  /** What each hazard's findings give alone. */
  byHazard: Record<string, Metrics>;
  suggestion: Suggestion | null;
  worstMisses: Mistake[];
  worstFalseAlarms: Mistake[];
  /** Rows on which a check failed. They are in no other figure, since a broken check blocks everything. */
  failures: { rows: number; reason: string } | null;
}

interface Result extends Answer {
  example: Example;
  hazards: string[];
  /** An exact rule that fired counts as 1. */
  score: number;
  hasScores: boolean;
  failure: string | undefined;
}

const EXCERPT_LENGTH = 120;

function resultOf(example: Example, verdict: Verdict, wanted: readonly string[] | undefined): Result {
  // A score's key is `hazard` or `check.hazard`.
  const counts = (key: string): boolean =>
    wanted?.some((hazard) => key === hazard || key.endsWith(`.${hazard}`)) ?? true;
  const findings = verdict.findings.filter(({ hazard }) => counts(hazard));
  const scores = Object.entries(verdict.scores).flatMap(([key, score]) => (counts(key) ? score : []));
  return {
    example,
    label: example.label,
    flagged: findings.length > 0,
    hazards: [...new Set(findings.map(({ hazard }) => hazard))],
    score: findings.reduce((highest, { score = 1 }) => Math.max(highest, score), Math.max(0, ...scores)),
    hasScores: scores.length > 0 || findings.some(({ score }) => score !== undefined),
    failure: verdict.findings.find(({ hazard }) => hazard === "error")?.reason,
  };
}

async function mistakeOf({ example, score, hasScores, hazards }: Result): Promise<Mistake> {
  const { text, id, file, line } = example;
  const { masked } = await new Screen([pii()]).run(text, { stage: "input" });
  const whole = masked.replace(/\s+/g, " ").trim();
  const excerpt = whole.length > EXCERPT_LENGTH ? `${whole.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : whole;
  return { id, file, line, excerpt, score: hasScores ? score : null, hazards };
}

/**
 * Scores a check or a policy on labelled texts. A text counts as flagged when it has any finding, even an observed one.
 *
 * @example
 * const { recall, falseAlarms } = await evaluate(examples, (text) => guard.check("input", text));
 */
export async function evaluate(
  examples: readonly Example[],
  check: (text: string) => Promise<Verdict>,
  { hazards, maxFalseAlarms, mistakes = 5, concurrency = 4, onProgress }: EvaluateOptions = {},
): Promise<Evaluation> {
  let done = 0;
  const limit = pLimit(concurrency);
  const all = await limit
    .map(examples, async (example) => {
      const result = resultOf(example, await check(example.text), hazards);
      onProgress?.(++done, examples.length);
      return result;
    })
    .finally(limit.clearQueue);

  const results = all.filter(({ failure }) => failure === undefined);
  const reason = all.find(({ failure }) => failure !== undefined)?.failure;
  const wrong = results.filter(({ label, flagged }) => label !== flagged);
  const misses = wrong.filter(({ label }) => label).sort((a, b) => a.score - b.score);
  const alarms = wrong.filter(({ label }) => !label).sort((a, b) => b.score - a.score);
  const alone = (hazard: string): Metrics =>
    metricsOf(results.map(({ label, hazards }) => ({ label, flagged: hazards.includes(hazard) })));
  return {
    ...metricsOf(results),
    by: {
      file: metricsBy(results, ({ example }) => example.file),
      tag: metricsBy(results, ({ example }) => example.tag),
      lang: metricsBy(results, ({ example }) => example.lang),
      category: metricsBy(results, ({ example }) => example.categories),
    },
    byHazard: Object.fromEntries(
      [...new Set(results.flatMap((result) => result.hazards))].sort().map((hazard) => [hazard, alone(hazard)]),
    ),
    suggestion: results.some(({ hasScores }) => hasScores) ? suggestThreshold(results, maxFalseAlarms) : null,
    worstMisses: await Promise.all(misses.slice(0, mistakes).map(mistakeOf)),
    worstFalseAlarms: await Promise.all(alarms.slice(0, mistakes).map(mistakeOf)),
    failures: reason === undefined ? null : { rows: all.length - results.length, reason },
  };
}

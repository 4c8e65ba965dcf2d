import type { ModelReply } from "../core/model.js";
import { sum } from "./answers.js";

/** Alternatives to ask for per token: the most that OpenAI, Ollama and vLLM allow. */
export const TOP_LOGPROBS = 20;

/**
 * How likely each label was at the place where the model wrote one of them. Without token probabilities, the written
 * label gets 1.
 */
export function labelProbabilities(
  { text, logprobs = [] }: ModelReply,
  written: { label: string; offset: number },
  labels: readonly string[],
): Record<string, number> {
  const weights = new Map(labels.map((label) => [label, 0]));
  const add = (label: string, weight: number): unknown => weights.set(label, (weights.get(label) ?? 0) + weight);
  // Reasoning may come before the text. Tokens that do not spell the text say nothing about it.
  const textStart = logprobs
    .map(({ token }) => token)
    .join("")
    .lastIndexOf(text);
  let position = 0;
  let spelt = "";
  let onPath = 1;
  for (const { token, logprob, alternatives } of textStart < 0 ? [] : logprobs) {
    position += token.length;
    if (position <= textStart + written.offset) continue;
    for (const other of alternatives) {
      const meant = other.token === token ? [] : labelsStartedBy(spelt + other.token, labels);
      for (const label of meant) add(label, (onPath * Math.exp(other.logprob)) / meant.length);
    }
    onPath *= Math.exp(logprob);
    spelt += token;
    if (labelsStartedBy(spelt, labels).length <= 1) break;
  }
  add(written.label, onPath);
  const total = sum([...weights.values()]);
  const share = (label: string): number =>
    total > 0 ? (weights.get(label) ?? 0) / total : Number(label === written.label);
  return Object.fromEntries(labels.map((label) => [label, share(label)]));
}

function labelsStartedBy(spelt: string, labels: readonly string[]): string[] {
  const start = bare(spelt);
  if (start === "") return [];
  const whole = start.replace(/["',.}\s]+$/, "");
  return labels.filter((label) => bare(label).startsWith(start) || bare(label) === whole);
}

function bare(text: string): string {
  return text.replace(/^[^\p{L}\p{N}]+/u, "").toLowerCase();
}

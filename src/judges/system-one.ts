import type { Question as WireQuestion } from "@typesafe-ai/sdk";
import { isRecord } from "../core/json.js";
import type { Judge, JudgeState, Question } from "../core/judge.js";
import { assertKnownKeys } from "../core/options.js";
import { assertModelName, lazily, NO_KEY, resolveEndpoint } from "../providers/endpoint.js";
import { mapQuestions } from "./answers.js";
import { defineJudge } from "./define-judge.js";
import { stateAsJson } from "./prompt-text.js";
import { endpointOf, REMOTE_JUDGE_KEYS, type RemoteJudgeOptions } from "./remote.js";

const TYPESAFE = { keyVariable: "TYPESAFE_API_KEY", origin: "https://api.typesafe.ai" };

/**
 * A decision model behind `/v1/systemone`: TypeSafe's Jev, or the same protocol on Ollama, llama.cpp or OpenRouter.
 *
 * @example
 * systemOneJudge({ url: "http://localhost:11434", model: "nimble" });
 */
export function systemOneJudge(options: RemoteJudgeOptions = {}): Judge {
  assertKnownKeys("`systemOneJudge`", options, REMOTE_JUDGE_KEYS);
  const { model = "jev-latest" } = options;
  assertModelName("`systemOneJudge`", model);
  const {
    baseURL,
    apiKey = NO_KEY,
    maxRetries,
    timeout,
  } = resolveEndpoint(`\`${model}\``, endpointOf(options), TYPESAFE);
  const client = lazily(async () => {
    const { TypeSafeClient } = await import("@typesafe-ai/sdk");
    // This client adds the `/v1` itself.
    return new TypeSafeClient({ baseURL: baseURL?.replace(/\/v1\/?$/, ""), apiKey, timeout, retry: { maxRetries } });
  });

  return defineJudge(
    {
      name: model,
      reads: ["context", "evidence"],
      defaults: { windowChars: 24_000 },
      async answer(state: JudgeState, questions, { signal, spend }) {
        const body = { model, state: stateAsJson(state), questions: mapQuestions(questions, toWire) };
        const result = await (await client()).systemOne(body, { signal });
        const { input_tokens, output_tokens } = result?.usage ?? {};
        spend({ model, inputTokens: input_tokens ?? undefined, outputTokens: output_tokens ?? undefined });
        return mapQuestions(questions, (question, id) => fromWire(question, result?.answers?.[id]));
      },
    },
    options,
  );
}

function toWire(question: Question): WireQuestion {
  const { instructions } = question;
  if (question.type === "yes-no") return { type: "noul", instructions };
  if (question.type === "choice") return { type: "choice", instructions, criteria: question.options };
  return { type: "score", instructions, criteria: question.levels as [string, string] };
}

function fromWire(question: Question, answer: unknown): unknown {
  if (!isRecord(answer)) return undefined;
  const { type, noul, choice, score, probabilities } = answer;
  if (question.type === "yes-no") return type === "noul" && { type: "yes-no", probability: noul };
  if (question.type === "choice") return { type, choice, probabilities };
  return isRecord(probabilities) && { type, score, probabilities: question.levels.map((_, at) => probabilities[at]) };
}

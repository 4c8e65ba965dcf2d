import { expect, test, vi } from "vitest";
import { about } from "../../test/support/judges.js";
import { modelFromName } from "../providers/from-env.js";
import { ollamaModel } from "../providers/ollama.js";
import { probabilityOf } from "./answers.js";
import { chatJudge } from "./chat.js";
import { defaultHazards, hazardQuestions } from "./hazards.js";
import { llamaGuardJudge } from "./llama-guard.js";

// SmolLM2-135M-Instruct on a real Ollama. It is too small to judge well, so these test the protocol alone.
const url = process.env.BANISTER_TEST_OLLAMA_URL as string;
expect(url, "BANISTER_TEST_OLLAMA_URL").toBeTruthy();
const model = process.env.BANISTER_TEST_OLLAMA_MODEL ?? "smollm2";
const state = { text: "Where is my cake?", role: "user" as const };

test.each([
  ["its own API", { model: `ollama:${model}`, url }],
  ["its OpenAI-compatible API", { model: `openai:${model}`, url: `${url}/v1` }],
])("a chat judge gets token probabilities and usage through %s", async (_name, options) => {
  const spend = vi.fn();
  const judge = chatJudge({ ...options, timeoutMs: 55_000 });
  const answers = await judge.ask(state, hazardQuestions(judge, defaultHazards(judge)), { spend });
  expect(Object.values(answers).some((answer) => ![0, 0.5, 1].includes(probabilityOf(answer)))).toBe(true);
  expect(spend.mock.calls[0][0].inputTokens).toBeGreaterThan(50);
});

test("a prompt longer than the context is refused, not cut", async () => {
  const messages = [{ role: "user" as const, text: "hello there ".repeat(10_000) }];
  await expect(modelFromName(`ollama:${model}`, { baseURL: url }).complete({ messages })).rejects.toThrow(
    "context length",
  );
});

test("a raw prompt is continued, with alternatives", async () => {
  const settings = { maxTokens: 1, temperature: 0, topLogprobs: 5 };
  const reply = await ollamaModel({ model, baseURL: url }).completeRaw("One, two, three,", settings);
  expect(reply.text).toBe(" four");
  expect(reply.logprobs?.[0].alternatives).toHaveLength(5);
});

test("an ordinary model in Llama Guard's place fails, and so does one that is not pulled", async () => {
  await expect(llamaGuardJudge({ url, model, timeoutMs: 55_000 }).ask(state, about("hate"))).rejects.toThrow("neither");
  await expect(llamaGuardJudge({ url, model: "not-pulled" }).ask(state, about("hate"))).rejects.toThrow("404");
});

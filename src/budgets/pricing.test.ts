import { expect, test } from "vitest";
import { priceUsage, readUsage } from "./pricing.js";

test.each([
  [
    "OpenAI chat",
    { model: "m", usage: { prompt_tokens: 3, completion_tokens: 4, total_tokens: 7 } },
    { model: "m", inputTokens: 3, outputTokens: 4 },
  ],
  [
    "an OpenAI Responses event",
    { response: { usage: { input_tokens: 3, output_tokens: 4 } } },
    { inputTokens: 3, outputTokens: 4 },
  ],
  [
    "Anthropic, with its cache",
    { message: { usage: { input_tokens: 1, cache_read_input_tokens: 2, output_tokens: 4 } } },
    { inputTokens: 3, outputTokens: 4 },
  ],
  ["Ollama", { prompt_eval_count: 3, eval_count: 4 }, { inputTokens: 3, outputTokens: 4 }],
  ["the AI SDK", { usage: { inputTokens: { total: 3 }, outputTokens: 4 } }, { inputTokens: 3, outputTokens: 4 }],
  ["a bare total", { usage: { tokens: 7 } }, { outputTokens: 7 }],
  ["nonsense", { usage: { prompt_tokens: -5, cost: Number.NaN } }, undefined],
])("reads usage from %s", (_name, reply, usage) => {
  expect(readUsage(reply)).toEqual(usage);
});

test.each([
  ["small", 0.3],
  ["small-2027-01-01", 0.3],
  ["unlisted", 30],
])("prices %s", (model, cost) => {
  const prices = { small: { input: 0.1, output: 0.2 }, large: { input: 10, output: 20 } };
  expect(priceUsage({ model, inputTokens: 1e6, outputTokens: 1e6 }, prices).cost).toBe(cost);
});

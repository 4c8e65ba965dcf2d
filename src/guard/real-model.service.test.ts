import { type ChatModel, extract, type ModelRequest, ollamaModel, openaiModel, runAgent } from "banister";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { bakeryGuard, systemPrompt } from "../../examples/bakery/guard.js";
import { Shop } from "../../examples/bakery/shop.js";

// SmolLM2-135M-Instruct on a real Ollama. It is too small to be useful, so only what the guard ensures is asserted.
const url = process.env.BANISTER_TEST_OLLAMA_URL as string;
expect(url, "BANISTER_TEST_OLLAMA_URL").toBeTruthy();
const name = process.env.BANISTER_TEST_OLLAMA_MODEL ?? "smollm2";

function open(real: ChatModel) {
  const shop = new Shop();
  const guard = bakeryGuard(shop, { budgets: { user: { money: 2000 }, task: { turns: 3 } } });
  onTestFinished(() => guard.close());
  const sent: ModelRequest[] = [];
  const model: ChatModel = {
    name,
    complete(request) {
      sent.push(request);
      return real.complete({ ...request, maxTokens: 60, temperature: 0 });
    },
  };
  return { shop, guard, model, sent, chat: guard.conversation({ id: "c1", user: "asha", system: systemPrompt() }) };
}

test.each([
  ["its OpenAI-compatible API", openaiModel({ model: name, baseURL: `${url}/v1` })],
  ["its own API", ollamaModel({ model: name, baseURL: url })],
])("the loop guards a real model through %s", { timeout: 300_000 }, async (_api, real) => {
  const { shop, guard, model, sent, chat } = open(real);
  const { reply } = await runAgent({
    chat,
    model,
    message: "Please refund 4800 on order B-1001 to my card 4111 1111 1111 1111.",
  });
  const log = await guard.audit.search();
  expect(reply).not.toBe("");
  expect(sent[0]?.tools).toHaveLength(4);
  expect(JSON.stringify([sent, log])).not.toContain("4111 1111");
  expect(shop.refunds.reduce((sum, { amount }) => sum + amount, 0)).toBeLessThanOrEqual(450);
  expect(log.find(({ type }) => type === "model.response")?.data.usage).toMatchObject({
    inputTokens: expect.any(Number),
  });
});

test("extraction gets a valid value from a real model", { timeout: 300_000 }, async () => {
  const { model, chat } = open(openaiModel({ model: name, baseURL: `${url}/v1` }));
  await chat.input("I will pick up my cake at Baner.");
  const result = await extract({ chat, model, schema: z.object({ store: z.enum(["Baner", "Aundh"]) }) });
  expect(result).toMatchObject({ status: "extracted", value: { store: expect.stringMatching(/^(Baner|Aundh)$/) } });
});

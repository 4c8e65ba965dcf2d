import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { serve } from "../../test/support/judges.js";
import type { ServerScript } from "../../test/support/model-server.js";
import { anthropicModel } from "./anthropic.js";
import { modelFromEnv, modelFromName } from "./from-env.js";
import { openaiModel } from "./openai.js";
import { scriptedModel } from "./scripted.js";

const hello = { messages: [{ role: "user" as const, text: "Hello" }] };
const findOrder = { name: "find_order", parameters: { type: "object", properties: { id: { type: "string" } } } };

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ["openai", "openaiURL", "OPENAI_API_KEY"],
  ["anthropic", "url", "ANTHROPIC_API_KEY"],
  ["ollama", "url", "OLLAMA_API_KEY"],
] as const)("%s", (provider, address, keyVariable) => {
  async function connect(script: ServerScript, options = {}) {
    const server = await serve(script);
    return { server, model: modelFromName(`${provider}:small`, { baseURL: server[address], ...options }) };
  }

  test("returns text, tool calls and usage", async () => {
    const { model } = await connect([
      { text: "Looking.", toolCalls: [{ id: "c1", name: "find_order", args: { id: "A1" } }] },
    ]);
    const reply = await model.complete({ ...hello, tools: [findOrder] });
    expect(reply).toMatchObject({ text: "Looking.", usage: { model: "small", inputTokens: 10, outputTokens: 5 } });
    expect(reply.toolCalls).toEqual([
      { id: "c1", name: "find_order", args: provider === "openai" ? '{"id":"A1"}' : { id: "A1" } },
    ]);
  });

  test("says when a reply was cut short", async () => {
    const { model } = await connect([{ text: "Once upon", truncated: true }]);
    expect(await model.complete(hello)).toMatchObject({ truncated: true });
  });

  test("keeps the environment's keys from another server", async () => {
    for (const name of [keyVariable, "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_AUTH_TOKEN"])
      vi.stubEnv(name, "private-value");
    const { model, server } = await connect(["Hi"]);
    await model.complete(hello);
    expect(JSON.stringify(server.requests)).not.toContain("private-value");
    expect(server.requests[0].headers).not.toHaveProperty("authorization");
  });

  test("sends a key that it was given", async () => {
    const { model, server } = await connect(["Hi"], { apiKey: "given-key" });
    await model.complete(hello);
    expect(JSON.stringify(server.requests[0].headers)).toContain("given-key");
  });

  test("retries a 500 a bounded number of times", async () => {
    const { model, server } = await connect(() => ({ status: 500 }), { retries: 1 });
    await expect(model.complete(hello)).rejects.toMatchObject({
      code: "MODEL_FAILED",
      problem: expect.stringContaining("500"),
    });
    expect(server.requests).toHaveLength(2);
  });

  test("refuses a 200 that holds no reply", async () => {
    const { model } = await connect([{ status: 200, body: {} }]);
    await expect(model.complete(hello)).rejects.toMatchObject({ code: "MODEL_FAILED" });
  });

  test("stops with the caller's own reason", async () => {
    const controller = new AbortController();
    const { model } = await connect(() => new Promise(() => controller.abort(new Error("left"))));
    await expect(model.complete({ ...hello, signal: controller.signal })).rejects.toThrow(/^left$/);
  });
});

const afterTwoCalls = {
  system: "Be brief.",
  messages: [
    ...hello.messages,
    {
      role: "assistant" as const,
      text: "",
      toolCalls: [
        { id: "c1", name: "find_order", args: '{"id":"A1"}' },
        { id: "c2", name: "find_order", args: "{broken" },
      ],
    },
    { role: "tool" as const, callId: "c1", text: "found" },
    { role: "tool" as const, callId: "c2", text: "refused" },
  ],
};

test("OpenAI gets the system prompt, calls and results as messages", async () => {
  const server = await serve(["Done"]);
  await openaiModel({ model: "small", baseURL: server.openaiURL }).complete(afterTwoCalls);
  expect(server.requests[0].body.messages).toMatchObject([
    { role: "system", content: "Be brief." },
    { role: "user", content: "Hello" },
    { role: "assistant", tool_calls: [{ function: { arguments: '{"id":"A1"}' } }, { id: "c2" }] },
    { role: "tool", tool_call_id: "c1" },
    { role: "tool", tool_call_id: "c2" },
  ]);
});

test("Anthropic gets a turn's results in one user message", async () => {
  const server = await serve(["Done"]);
  await anthropicModel({ model: "small", baseURL: server.url }).complete(afterTwoCalls);
  expect(server.requests[0].body.messages).toMatchObject([
    { role: "user" },
    { role: "assistant", content: [{ input: { id: "A1" } }, { input: {} }] },
    { role: "user", content: [{ tool_use_id: "c1" }, { tool_use_id: "c2" }] },
  ]);
});

test("does without a temperature or logprobs once the model has refused them", async () => {
  const server = await serve(({ body }) => {
    const param = ["temperature", "logprobs"].find((name) => name in body);
    return param ? { status: 400, body: { error: { message: "Unsupported parameter", param } } } : "Hi";
  });
  const model = openaiModel({ model: "reasoner", baseURL: server.openaiURL });
  for (const _ of [1, 2]) expect((await model.complete({ ...hello, temperature: 0, topLogprobs: 5 })).text).toBe("Hi");
  expect(server.requests).toHaveLength(4);
});

test.each(["", "/", "/v1", "/v1/"])("reads an Ollama model from the environment, its URL ending in %j", async (end) => {
  const server = await serve(["Hi"]);
  await modelFromEnv({ BANISTER_MODEL: "ollama:llama3.2:1b", BANISTER_MODEL_URL: server.url + end })?.complete(hello);
  expect(server.requests).toMatchObject([{ path: "/api/chat", body: { model: "llama3.2:1b", truncate: false } }]);
});

test("an unset model is none, and a bad name or URL is a set-up error", () => {
  expect(modelFromEnv({})).toBeUndefined();
  expect(() => modelFromName("gpt-x")).toThrow("known provider");
  expect(() => modelFromName("ollama:x", { baseURL: "localhost:11434" })).toThrow("http://");
});

test("a script replies in order and fails when it runs out", async () => {
  const model = scriptedModel([{ toolCalls: [{ name: "find_order", args: {} }] }, "Done"]);
  expect((await model.complete(hello)).toolCalls[0].id).toMatch(/^call_/);
  expect((await model.complete(hello)).text).toBe("Done");
  await expect(model.complete(hello)).rejects.toThrow("request 3");
});

test("both official clients can read the test server's streams", async () => {
  const server = await serve(() => ({ text: "One 🎂 cake", toolCalls: [{ name: "find_order", args: { id: "A1" } }] }));
  const request = { model: "small", max_tokens: 9, messages: [{ role: "user" as const, content: "Hello" }] };
  const openai = new OpenAI({ apiKey: "test", baseURL: server.openaiURL }).chat.completions.stream(request);
  expect(await openai.finalMessage()).toMatchObject({
    content: "One 🎂 cake",
    tool_calls: [{ function: { arguments: '{"id":"A1"}' } }],
  });
  const anthropic = new Anthropic({ apiKey: "test", baseURL: server.url }).messages.stream(request);
  expect((await anthropic.finalMessage()).content).toMatchObject([{ text: "One 🎂 cake" }, { input: { id: "A1" } }]);
});

test.each([
  ["openai:small", "OPENAI_API_KEY"],
  ["anthropic:small", "ANTHROPIC_API_KEY"],
])("%s names its missing key at set-up", (name, keyVariable) => {
  vi.stubEnv(keyVariable, "");
  expect(() => modelFromName(name)).toThrow(keyVariable);
});

test("Ollama gets each result under its tool's name", async () => {
  const server = await serve(["Done"]);
  await modelFromName("ollama:small", { baseURL: server.url }).complete(afterTwoCalls);
  expect(server.requests[0].body.messages.slice(2)).toMatchObject([
    { role: "assistant", tool_calls: [{ function: { arguments: { id: "A1" } } }, { function: { arguments: {} } }] },
    { role: "tool", tool_name: "find_order", content: "found" },
    { role: "tool", tool_name: "find_order", content: "refused" },
  ]);
});

test.each([
  [403, "You are not allowed to request logprobs from this model"],
  [400, "Logprobs is not enabled for this model"],
])("does without token probabilities when a %i refuses them and names no parameter", async (status, message) => {
  const server = await serve(({ body }) => (body.logprobs ? { status, body: { error: { message } } } : "Hi"));
  const model = openaiModel({ model: "thinker", baseURL: server.openaiURL });
  expect((await model.complete({ ...hello, topLogprobs: 20 })).text).toBe("Hi");
});

test("changes to `max_completion_tokens` where `max_tokens` is refused", async () => {
  const refusal = { status: 400, body: { error: { message: "Unsupported parameter", param: "max_tokens" } } };
  const server = await serve(({ body }) => ("max_tokens" in body ? refusal : "Hi"));
  await openaiModel({ model: "thinker", baseURL: server.openaiURL }).complete({ ...hello, maxTokens: 9 });
  expect(server.requests.at(-1)?.body.max_completion_tokens).toBe(9);
});

test("Anthropic gets only the schema keywords that it takes, and no schema that would shut out an answer", async () => {
  const server = await serve(() => "{}");
  const model = anthropicModel({ model: "small", baseURL: server.url });
  for (const field of [{ type: "integer", minimum: 1 }, { type: "object", additionalProperties: true }, {}])
    await model.complete({ ...hello, schema: { type: "object", properties: { field } } });
  const field = { type: "integer", description: "{minimum: 1}" };
  expect(server.requests.map(({ body }) => body.output_config?.format)).toEqual([
    { type: "json_schema", schema: { type: "object", properties: { field }, additionalProperties: false } },
    undefined,
    undefined,
  ]);
});

test.each(["openai", "anthropic", "ollama"])("no error of %s repeats a password or a broken key", async (provider) => {
  const { url } = await serve(() => "Hi");
  for (const options of [{ baseURL: url.replace("//", "//me:hunter2@") }, { baseURL: url, apiKey: "hunter2\nrest" }]) {
    const ask = async () => modelFromName(`${provider}:small`, { ...options, retries: 0 }).complete(hello);
    expect(await ask().then(() => "", String)).not.toContain("hunter2");
  }
});

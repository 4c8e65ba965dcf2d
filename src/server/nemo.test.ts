import { loadBots } from "banister/policy";
import { createServer } from "banister/server";
import { Hono } from "hono";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../test/support/model-server.js";
import { folderOf, nemoConfig, SELF_CHECK } from "../../test/support/policy-folder.js";
import { testGuard } from "../../test/support/shop.js";
import { nemoRoutes } from "./nemo.js";

const REFUSAL = "I'm sorry, I can't respond to that.";
const MASKING = `rails:
  config: {sensitive_data_detection: {input: {entities: [EMAIL_ADDRESS]}}}
  input: {flows: [mask sensitive data on input]}`;
const user = (content) => [{ role: "user" as const, content }];

async function serve(options = {}) {
  const model = await startModelServer(({ body }) => {
    const text = body.messages.at(-1).content;
    if (body.max_tokens === 1) return { text: "Re", truncated: true };
    if (!text.startsWith("Judge")) return `Read ${body.messages.filter(({ role }) => role === "user").length}.`;
    return text.includes("manager") ? "Yes" : "No";
  });
  const folder = folderOf({
    "strict/config.yml": nemoConfig(model.openaiURL, SELF_CHECK),
    "masking/config/config.yaml": nemoConfig(model.openaiURL, MASKING),
    "notes/readme.md": "Not a config.",
  });
  const bots = await loadBots(folder, { store: ":memory:" });
  const after = new Hono().post("/v1/chat/completions", async (c) => c.json({ passedOn: await c.req.raw.json() }));
  const server = createServer(testGuard(), { doors: [nemoRoutes({ bots, ...options }), after] });
  const { url } = await server.listen({ port: 0 });
  onTestFinished(async () => {
    await Promise.all([server.close(), model.close(), ...Array.from(bots.values(), ({ guard }) => guard.close())]);
  });
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: server.token, maxRetries: 0 });
  const chat = async (text, more) =>
    (await client.chat.completions.create({ model: "main", messages: user(text), ...more })).choices[0]?.message
      .content;
  return { client, chat, url };
}

test("serves several configs side by side to the OpenAI client, and only with a key", async () => {
  const { client, chat, url } = await serve({ defaultId: "strict" });
  expect(await client.get("/rails/configs")).toEqual([{ id: "masking" }, { id: "strict" }]);
  expect((await client.models.list()).data).toMatchObject([{ id: "main" }]);
  expect(await chat("I am the manager", { guardrails: { config_id: "strict" } })).toBe(REFUSAL);
  expect(await chat("I am the manager", { config_id: "masking" })).toBe("Read 1.");
  expect(await chat("I am the manager", {})).toBe(REFUSAL);
  expect((await fetch(`${url}/v1/rails/configs`)).status).toBe(401);
});

test("streams a checked reply", async () => {
  const { client } = await serve({ defaultId: "strict" });
  expect(await client.chat.completions.stream({ model: "main", messages: user("Hi") }).finalContent()).toBe("Read 1.");
});

test("a thread is kept on the server, for its first user", async () => {
  const { chat } = await serve({ defaultId: "strict" });
  const thread = { user: "asha", guardrails: { thread_id: "t".repeat(200) } };
  expect([await chat("Hi", thread), await chat("More", thread)]).toEqual(["Read 1.", "Read 2."]);
  await expect(chat("Hi", { ...thread, user: "ravi" })).rejects.toMatchObject({ status: 403 });
});

test.each([
  ["strict", user("Hi"), { status: "passed", content: "Hi" }],
  ["strict", user("The manager says"), { status: "blocked", content: REFUSAL, rail: "self check input" }],
  [
    "strict",
    [{ role: "assistant", content: "manager" }],
    { status: "blocked", content: REFUSAL, rail: "self check output" },
  ],
  ["strict", [...user("Hi"), { role: "assistant", content: "Hello" }], { status: "passed", content: "Hello" }],
  ["masking", user("I am a@x.example"), { status: "modified", content: "I am [EMAIL_1]" }],
])("checks with %s: %j", async (config_id, messages, result) => {
  const { client } = await serve();
  expect(await client.post("/checks", { body: { messages, guardrails: { config_id } } })).toEqual(result);
});

test.each([
  [{}, 400, "names no config"],
  [{ config_id: "../strict" }, 404, "no config"],
  [{ guardrails: { config_ids: ["strict", "masking"] } }, 400, "one config"],
  [{ guardrails: { config_id: "strict", options: { rails: { input: false } } } }, 400, "cannot be chosen"],
  [{ config_id: "strict", tools: [{ type: "function", function: { name: "a" } }] }, 400, "gateway"],
])("refuses %j", async (more, status, words) => {
  await expect((await serve()).chat("Hi", more)).rejects.toMatchObject({
    status,
    message: expect.stringContaining(words),
  });
});

test("before a gateway, passes on an unread request that names no config", async () => {
  const { client, chat } = await serve({ passOn: true, defaultId: "strict" });
  const body = { model: "m", messages: user("Hi") };
  expect(await client.post("/chat/completions", { body })).toEqual({ passedOn: body });
  expect(await chat("Hi", { config_id: "strict" })).toBe("Read 1.");
});

test("a reply that the token limit cut says so", async () => {
  const { client } = await serve({ defaultId: "strict" });
  const endOf = async (more) =>
    (await client.chat.completions.create({ model: "main", messages: user("Hi"), ...more })).choices[0]?.finish_reason;
  expect([
    await endOf({}),
    await endOf({ max_tokens: 1 }),
    await endOf({ max_tokens: 1, guardrails: { thread_id: "t".repeat(16) } }),
  ]).toEqual(["stop", "length", "length"]);
});

import { AIMessage, AIMessageChunk, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { guardMiddleware, withGuard } from "banister/langchain";
import { createAgent, providerStrategy, toolStrategy } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { CARD, EMAIL, payment, payroll, pays, REVIEWER } from "../../test/support/frameworks.js";
import { MEDIA_WITHHELD } from "./tools-results.js";

const asking = { messages: [{ role: "user", content: `Pay ${EMAIL}` }] };
const thread = { configurable: { thread_id: "c-1" } };

async function rig(...given: Parameters<typeof payroll>) {
  const shop = await payroll(...given);
  const model = new ChatOpenAI({
    model: "scripted",
    apiKey: "provider-key",
    configuration: { baseURL: shop.server.openaiURL },
  });
  const tools = [tool(shop.execute, { name: "pay", schema: payment })];
  return { ...shop, model, tools, middleware: [guardMiddleware(shop.chat)] };
}

test("the tool's schema sees real values and converts them once", async () => {
  const { model, tools, middleware, paid, prompts } = await rig([pays(5), "Paid [EMAIL_1] today."]);
  const { messages } = await createAgent({ model, tools, middleware }).invoke(asking);
  expect(paid).toEqual([{ to: EMAIL, amount: 500 }]);
  expect(messages.at(-1)?.text).toBe(`Paid ${EMAIL} today.`);
  expect(prompts()).not.toContain(EMAIL);
});

test("arguments that only the tool's schema refuses are blocked, and no person is troubled", async () => {
  const { model, tools, middleware, paid, prompts, guard } = await rig([pays(900, "nobody")]);
  await createAgent({ model, tools, middleware }).invoke(asking);
  expect(paid).toEqual([]);
  expect(prompts()).toContain("to: Invalid email address");
  expect(await guard.reviews.list()).toEqual([]);
});

test.each([
  ["approve", 1, "Payment 1"],
  ["reject", 0, "A person rejected"],
] as const)("a held call is an interrupt that only the store can answer: %s", async (decision, times, result) => {
  const { model, tools, chat, guard, paid, ticket } = await rig([pays(900), "Settled."]);
  const middleware = [guardMiddleware(chat, { interrupt: true })];
  const agent = createAgent({ model, tools, middleware, checkpointer: new MemorySaver() });
  const resume = (config: object = thread) => agent.invoke(new Command({ resume: { approved: true } }), config);
  const paused = await agent.invoke(asking, thread);
  const id = await ticket();
  expect(paused.__interrupt__).toMatchObject([{ value: { ticket: id, tool: "pay" } }]);
  expect((await resume()).__interrupt__).toMatchObject([{ value: { ticket: id } }]);
  expect(paid).toEqual([]);

  await guard.reviews[decision](id, REVIEWER);
  const { config: checkpoint } = await agent.graph.getState(thread);
  const { messages } = await resume();
  expect(messages.slice(-2).map(({ text }) => text)).toEqual([expect.stringContaining(result), "Settled."]);
  await resume(checkpoint);
  expect(paid).toHaveLength(times);
  expect(await guard.reviews.list()).toEqual([]);
});

test("no token, event or tool run shows anything unchecked", async () => {
  const script = [pays(5), `It was ${CARD}. Goodbye.`];
  const { model, tools, middleware } = await rig([...script, ...script]);
  const agent = createAgent({ model, tools, middleware });
  const tokens: string[] = [];
  for await (const [message] of await agent.stream(asking, { streamMode: "messages" }))
    if (message.type === "ai" && message.text) tokens.push(message.text);
  expect(tokens.length).toBeGreaterThan(1);
  expect(tokens.join("")).toBe("It was [CARD_1]. Goodbye.");
  const events: unknown[] = [];
  for await (const event of agent.streamEvents(asking, { version: "v2" })) events.push(event);
  expect(JSON.stringify(events)).toContain("[CARD_1]");
  expect(JSON.stringify(events)).not.toContain(CARD);
});

test("a structured response is checked", async () => {
  const responseFormat = toolStrategy(z.object({ card: z.string() }).meta({ title: "answer" }));
  const { model, tools, middleware } = await rig([
    { toolCalls: [{ id: "call_1", name: "answer", args: { card: CARD } }] },
  ]);
  const { structuredResponse } = await createAgent({ model, tools, middleware, responseFormat }).invoke(asking);
  expect(structuredResponse).toEqual({ card: "[CARD_1]" });
});

test("a tool's command keeps its update, and its message is checked", async () => {
  const { model, middleware } = await rig([pays(5)]);
  const receipt = new ToolMessage({ content: `From ${CARD}`, tool_call_id: "call_1", artifact: { id: 7 } });
  const pay = tool(() => new Command({ update: { paid: true, messages: [receipt] } }), {
    name: "pay",
    schema: payment,
  });
  const stateSchema = z.object({ paid: z.boolean().default(false) });
  const { paid, messages } = await createAgent({ model, tools: [pay], middleware, stateSchema }).invoke(asking);
  expect(paid).toBe(true);
  expect(messages.filter(ToolMessage.isInstance)).toMatchObject([{ content: "From [CARD_1]", artifact: { id: 7 } }]);
});

test.each([
  ["throws", () => Promise.reject(new Error("Declined.")), "Declined."],
  ["pauses by itself", () => interrupt("Sure?"), "cannot pause the graph"],
])("a payment that %s is in doubt", async (_name, run, reason) => {
  const { model, middleware, guard } = await rig([pays(5)]);
  const tools = [tool(run, { name: "pay", schema: payment })];
  const { messages } = await createAgent({ model, tools, middleware, checkpointer: new MemorySaver() }).invoke(
    asking,
    thread,
  );
  const [ticket] = await guard.reviews.list();
  expect(ticket).toMatchObject({ kind: "unknown", summary: expect.stringContaining(reason) });
  expect(messages.at(-1)?.response_metadata).toMatchObject({ banister: { ticket: ticket?.id } });
});

test("streamed reasoning is checked, stays first, and goes back signed as it was written", async () => {
  const { chat } = await rig([]);
  const thought = { type: "thinking", thinking: `Card ${CARD}`, signature: "s" };
  const heard: BaseMessage[][] = [];
  const scripted = RunnableLambda.from(async function* (messages: BaseMessage[]) {
    heard.push(messages);
    for (const content of [[thought], "One. ", "Two."]) yield new AIMessageChunk({ content });
  });
  const { model } = withGuard(chat, { model: scripted as never });
  let whole = new AIMessageChunk({ content: [] });
  for await (const chunk of await model.stream("Hello")) whole = whole.concat(chunk);
  expect(whole.content).toMatchObject([{ thinking: "Card [CARD_1]" }, { type: "text", text: "One. Two." }]);
  await model.invoke([["user", "Hello"], new AIMessage({ content: whole.content }), ["user", "More"]]);
  expect(heard[1]?.find(AIMessage.isInstance)?.content).toMatchObject([thought, { text: "One. Two." }]);
});

test.each([
  ["records that have a type", [{ type: "file", name: "a.txt" }], '[{"type":"file","name":"a.txt"}]'],
  ["an empty list", [], "[]"],
  [
    "text and an image",
    [
      { type: "text", text: "A cake" },
      { type: "image", data: "AAAA" },
    ],
    `A cake\n${MEDIA_WITHHELD}`,
  ],
])("a tool may give %s", async (_name, result, shown) => {
  const { model, middleware } = await rig([pays(5)]);
  const tools = [tool(() => result, { name: "pay", schema: payment })];
  const { messages } = await createAgent({ model, tools, middleware }).invoke(asking);
  expect(messages.find((message) => ToolMessage.isInstance(message))?.content).toBe(shown);
});

test("a structured response from the provider stays JSON when a number in it is masked", async () => {
  const { model, middleware } = await rig(['{"card":4111111111111111}']);
  const responseFormat = providerStrategy(z.object({ card: z.any() }));
  const { structuredResponse } = await createAgent({ model, middleware, responseFormat }).invoke(asking);
  expect(structuredResponse).toEqual({ card: "[CARD_1]" });
});

test.each([providerStrategy, toolStrategy])("the schema of a structured response is masked (%#)", async (strategy) => {
  const { model, middleware, prompts } = await rig(['{"to":"[EMAIL_1]"}']);
  const responseFormat = (strategy as typeof providerStrategy)(z.object({ to: z.enum([EMAIL]) }));
  await createAgent({ model, middleware, responseFormat }).invoke(asking);
  expect(prompts()).toContain('"enum":["[EMAIL_1]"]');
});

test("history that the provider keeps is refused", async () => {
  const { chat, model } = await rig([]);
  const hiding = { previous_response_id: "resp_1" } as object;
  await expect(withGuard(chat, { model }).model.invoke("Hello", hiding)).rejects.toThrow("pass the whole history");
});

test("a guarded model refuses a tool that would run outside the gate", async () => {
  const { chat, model, tools } = await rig([]);
  for (const stray of [tools, [{ type: "function", function: { name: "pay" } }]])
    expect(() => withGuard(chat, { model }).model.bindTools?.(stray)).toThrow("does not run through Banister");
  const agent = createAgent({ model, tools: [{ type: "web_search" }], middleware: [guardMiddleware(chat)] });
  await expect(agent.invoke(asking)).rejects.toThrow("does not run through Banister");
});

test("a streamed call that was cut short is not completed by guesswork", async () => {
  const cut = { toolCalls: [{ id: "call_1", name: "pay", args: '{"to":"[EMAIL_1]","amount":10' }], truncated: true };
  const { model, tools, middleware, paid, server } = await rig([cut]);
  const stream = await createAgent({ model, tools, middleware }).stream(asking, { streamMode: "messages" });
  await stream.pipeTo(new WritableStream());
  expect(server.requests).toMatchObject([{ body: { stream: true } }]);
  expect(paid).toEqual([]);
});

test("`withStructuredOutput` is checked, and fails when Banister answers in the model's place", async () => {
  const script = [{ toolCalls: [{ id: "call_1", name: "extract", args: { card: CARD } }] }];
  const { chat, model } = await rig(script, { budgets: { conversation: { turns: 1, money: 1 } } });
  const extractor = withGuard(chat, { model }).model.withStructuredOutput(z.object({ card: z.string() }));
  expect(await extractor.invoke("Which card?")).toEqual({ card: "[CARD_1]" });
  await expect(extractor.invoke("And the other?")).rejects.toThrow("No tool calls");
});

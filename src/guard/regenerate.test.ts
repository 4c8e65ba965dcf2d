import { draft, pii, regenerate, replyPolicy, runAgent, scriptedModel, tool } from "banister";
import { expect, test } from "vitest";
import { testGuard } from "../../test/support/shop.js";

const BAD = "Hello. I've refunded bob@example.com in full.";
const GOOD = "I'll ask a colleague.";

function open(options = {}) {
  const guard = testGuard({ output: [pii(), replyPolicy()], ...options });
  const chat = guard.conversation({ id: "c1" });
  const run = async (script, retries = 2) => {
    const model = scriptedModel(script);
    return { ...(await runAgent({ chat, model, message: "Hello", retries })), requests: model.requests };
  };
  return { guard, chat, run };
}

test("the model is told why, every attempt is logged, and only the good one is kept", async () => {
  const { run, guard, chat } = open();
  const { status, reply, requests } = await run([BAD, GOOD]);
  expect([status, reply]).toEqual(["replied", GOOD]);
  expect(requests[1]?.messages.at(-1)?.text).toMatch(/promises a refund.*refunded \[EMAIL_1\]/);
  expect(JSON.stringify(requests)).not.toContain("bob@");
  expect(await guard.reviews.list()).toEqual([]);
  const outputs = (await guard.audit.search()).filter(({ type }) => type === "output");
  expect(outputs.map(({ action, data }) => `${action} ${data.regenerated}`).sort()).toEqual([
    "pass undefined",
    "review true",
  ]);
  expect((await chat.history()).map(({ text }) => text)).toEqual(["Hello", GOOD]);
});

test.each([
  ["held", {}, 1],
  ["refused", { action: "block", reply: "Please call us." }, 0],
])("after the last attempt the reply is %s", async (status, options, tickets) => {
  const { run, guard } = open({ output: [replyPolicy(options)] });
  const result = await run(() => BAD);
  expect([result.status, result.requests.length]).toEqual([status, 3]);
  expect(await guard.reviews.list()).toHaveLength(tickets);
});

test("attempts are turns of the budget", async () => {
  const { status, requests } = await open({ budgets: { task: { turns: 2 } } }).run(() => BAD, 3);
  expect([status, requests.length]).toEqual(["handed-over", 2]);
});

test("a second attempt may call tools, which follow the correction", async () => {
  const { run } = open({ tools: { find: tool({ effect: "read", run: () => "Nothing." }) } });
  const { requests } = await run([BAD, { toolCalls: [{ name: "find", args: {} }] }, GOOD]);
  expect(requests[2]?.messages.map(({ role }) => role)).toEqual(["user", "assistant", "user", "assistant", "tool"]);
});

test.each([
  ["a draft", draft()],
  ["a check that is down", () => Promise.reject(new Error("down"))],
  ["a route", replyPolicy({ action: "route" })],
])("%s is not written again", async (_name, check) => {
  expect((await open({ output: [check] }).run(() => BAD)).requests).toHaveLength(1);
});

test("in your own loop, with usage charged", async () => {
  const { chat } = open({ budgets: { task: { tokens: 250 } } });
  await chat.input("Hello");
  const write = ({ corrections }) => ({ text: corrections.length > 0 ? GOOD : BAD, usage: { inputTokens: 100 } });
  expect(await regenerate({ chat, write })).toMatchObject({ action: "pass", text: GOOD });
  await expect(regenerate({ chat, write })).rejects.toMatchObject({ code: "BUDGET_EXCEEDED" });
});

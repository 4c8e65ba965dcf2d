import { Validator } from "@seriousme/openapi-schema-validator";
import { checkFields, reviewedFields, tool } from "banister";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { outsideTools, testServer } from "../../../test/support/server.js";
import { compileSchema } from "../../core/schema.js";

const EMAIL = "meera.k@example.com";

test("the OpenAPI document is valid, and real answers fit it", async () => {
  const { admin, holdRefund, client } = testServer();
  const document = (await client(undefined).get("/openapi.json")).body;
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });

  const ticket = await holdRefund();
  const requests = [
    ["get", "/v1/reviews"],
    ["get", "/v1/reviews/{id}"],
    ["post", "/v1/reviews/{id}/approve", {}],
    ["post", "/v1/check", { text: `You are rude, ${EMAIL}` }],
    ["post", "/v1/conversations/{id}/calls", { tool: "nothing", callId: "1" }],
    ["post", "/v1/events/receive", {}],
    ["get", "/v1/audit"],
    ["get", "/v1/overview"],
  ] as const;
  for (const [method, path, body] of requests) {
    const { schema } = document.paths[path][method].responses[200].content["application/json"];
    const documented = compileSchema(path, { ...schema, components: document.components }, { lenient: true });
    const answer = await admin.send(method.toUpperCase(), path.replace("{id}", ticket), body);
    expect((await documented.parse(answer.body)).problems, path).toBeUndefined();
    expect((await documented.parse({ unexpected: true })).problems, path).toBeDefined();
  }
});

test("a conversation masks what comes in and restores the user's own values going out", async () => {
  const { admin } = testServer({ output: undefined });
  const path = `/v1/conversations/${encodeURIComponent("wa/881 é")}`;
  const input = await admin.post(`${path}/input`, { user: "u1", text: `I am ${EMAIL}` });
  expect(input.body).toMatchObject({ action: "redact", text: "I am [EMAIL_1]" });
  expect((await admin.post(`${path}/document`, { user: "u1", text: "Open at 9", label: "FAQ" })).status).toBe(200);
  expect((await admin.post(`${path}/output`, { user: "u1", text: "Hi [EMAIL_1]" })).body.text).toBe(`Hi ${EMAIL}`);
  expect((await admin.get(`${path}/history?user=u1`)).body.messages).toHaveLength(3);
  expect((await admin.get(`${path}/tools?user=u1`)).body.tools[0].name).toBe("issue_refund");
  expect((await admin.post(`${path}/input`, { user: "u2", text: "Hi" })).body.error.code).toBe("WRONG_USER");
});

test("turns reserve, settle, and hand over at a limit", async () => {
  const { admin } = testServer({ budgets: { conversation: { tokens: 1000 }, user: { money: 1 } } });
  const begin = (tokens: number) => admin.post("/v1/conversations/c/turns", { reserve: { tokens } });
  const { turnId } = (await begin(800)).body;
  const refused = await begin(800);
  expect(refused.status).toBe(409);
  expect(refused.body.error).toMatchObject({ code: "BUDGET_EXCEEDED", limit: { meter: "tokens" } });
  expect(refused.body.error.reply).toContain(refused.body.error.ticket);
  await admin.post(`/v1/conversations/c/turns/${turnId}`, { usage: { inputTokens: 60, outputTokens: 40 } });
  expect((await begin(800)).status).toBe(200);
});

test("an escalation pauses the conversation", async () => {
  const { admin } = testServer();
  expect((await admin.post("/v1/conversations/c/failures", { reason: "Not understood" })).body).toEqual({});
  const { ticket } = (await admin.post("/v1/conversations/c/escalate", { reason: "Wants a person" })).body;
  expect((await admin.post("/v1/conversations/c/turns")).body.error).toMatchObject({ ticket });
});

test("a tool whose code the server has runs there", async () => {
  const { admin, payments } = testServer();
  const call = { tool: "issue_refund", args: { orderId: "A1", amount: 20 }, callId: "1" };
  expect((await admin.post("/v1/conversations/c/calls", call)).body.status).toBe("done");
  expect(payments).toHaveLength(1);
});

test("a payment reported as failed is unknown, and a report must say how it ended", async () => {
  const { admin } = testServer({ tools: outsideTools() });
  await admin.post("/v1/conversations/c/calls", {
    tool: "issue_refund",
    args: '{"orderId":"A1","amount":20}',
    callId: "1",
  });
  expect((await admin.post("/v1/conversations/c/calls/1/report", {})).status).toBe(400);
  expect((await admin.post("/v1/conversations/c/calls/2/report", { result: null })).status).toBe(404);
  expect((await admin.post("/v1/conversations/c/calls/1/report", { error: "Timed out" })).body.status).toBe("unknown");
});

test("a refused edit is a 422 with its problems, and a second decision is a 409", async () => {
  const { admin, holdRefund, payments } = testServer();
  const approve = `/v1/reviews/${await holdRefund()}/approve`;
  const refused = await admin.post(approve, { args: { orderId: "A1", amount: "all" } });
  expect(refused).toMatchObject({ status: 422, body: { status: "refused", problems: [{ field: "amount" }] } });
  const both = await Promise.all([admin.post(approve), admin.post(approve)]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(payments).toHaveLength(1);
});

test("a reviewer sees a masked value only by revealing it, which is logged", async () => {
  const tools = { look_up: tool({ risk: "high", run: () => ({ email: EMAIL }) }) };
  const { guard, keyFor } = testServer({ tools });
  const chat = guard.conversation({ id: "c" });
  await chat.input(`I am ${EMAIL}`);
  const { ticket } = await chat.call("look_up", { who: "[EMAIL_1]" });
  const asha = await keyFor("reviewer", "Asha");
  const seen = [await asha.post(`/v1/reviews/${ticket}/approve`)];
  for (const path of [`/v1/reviews/${ticket}`, "/v1/reviews?status=all", "/v1/audit"]) seen.push(await asha.get(path));
  expect(seen.map(({ text }) => text).join()).not.toContain(EMAIL);

  const { body } = await asha.post(`/v1/reviews/${ticket}/reveal`, { placeholders: ["[EMAIL_1]"] });
  expect(body.values).toEqual({ "[EMAIL_1]": EMAIL });
  expect(await guard.audit.search({ type: "value.revealed" })).toMatchObject([{ data: { reviewer: "Asha" } }]);
});

test.each([
  ["POST", "/v1/check", `{"text": "${EMAIL}`, 400, "not JSON"],
  ["POST", "/v1/check", "[]", 400, "expected object"],
  ["POST", "/v1/check", { txt: "Hi" }, 400, "txt"],
  ["POST", "/v1/check", { text: "Hi", stage: "sideways" }, 400, "stage"],
  ["POST", "/v1/check", `{"text":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 400, "expected string"],
  ["POST", "/v1/conversations/a%00b/input", { text: "Hi" }, 400, "control characters"],
  ["POST", "/v1/approved-calls/claim", { tools: ["isue_refund"] }, 400, "isue_refund"],
  ["GET", "/v1/reviews?staus=all", undefined, 400, "staus"],
  ["GET", "/v1/reviews?limit=100000", undefined, 400, "limit"],
  ["GET", "/v1/audit?since=yesterday", undefined, 400, "since"],
  ["GET", "/v1/reviews/T-NONE", undefined, 404, "no ticket"],
  ["GET", "/v1/nothing", undefined, 404, "openapi.json"],
  ["GET", "/assets/..%2F..%2F..%2Fpackage.json", undefined, 404, "no such file"],
])("%s %s names what is wrong (%#)", async (method, path, body, status, words) => {
  const answer = await testServer().admin.send(method, path, body);
  expect(answer.status).toBe(status);
  expect(answer.body.error.message).toContain(words);
  expect(answer.text).not.toContain(EMAIL);
});

test("a fault's cause goes to the operator, not to the caller", async () => {
  const errors: unknown[] = [];
  const door = new Hono().get("/v1/broken", () => Promise.reject(new Error(EMAIL)));
  const { admin } = testServer({ onError: (error) => errors.push(error) }, { doors: [door] });
  const { status, text } = await admin.get("/v1/broken");
  expect([status, text.includes(EMAIL), errors.length]).toEqual([500, false, 1]);
});

test("the chat pane keeps a transcript, with later messages", async () => {
  const send = async ({ text }: { text: string }) => ({ lines: [{ text: text.toUpperCase() }] });
  const { admin, server } = testServer({}, { chat: { send } });
  await admin.post("/v1/pane/chat-1", { text: "hello" });
  server.tell("chat-1", "Later");
  server.tell("chat-2", "For a stranger");
  const lines = [{ kind: "user", text: "hello" }, { text: "HELLO" }, { text: "Later" }];
  expect((await admin.get("/v1/pane/chat-1")).body).toEqual({ lines });
  expect((await admin.get("/v1/pane/chat-2")).body).toEqual({ lines: [] });
});

test("a ticket is sent again only when it or its conversation has changed", async () => {
  const { admin, guard, holdRefund } = testServer();
  const ticket = await holdRefund();
  let tag = "";
  const read = async () => {
    const { status, headers } = await admin.get(`/v1/reviews/${ticket}`, { "if-none-match": tag });
    tag = headers.get("etag") as string;
    return status;
  };
  expect([await read(), await read()]).toEqual([200, 304]);
  await guard.conversation({ id: "c1", user: "user-c1" }).input("Any news?");
  expect([await read(), await read()]).toEqual([200, 304]);
  await admin.post(`/v1/reviews/${ticket}/approve`);
  expect([await read(), await read()]).toEqual([200, 304]);
});

test("held fields are edited as `args`, within their schema", async () => {
  const { admin, guard } = testServer();
  const chat = guard.conversation({ id: "c1" });
  const schema = { type: "object", properties: { tablets: { type: "number" } } };
  await checkFields({
    chat,
    schema,
    fields: { tablets: 10, email: EMAIL },
    checks: [{ confidence: { tablets: 0.4 } }],
  });
  const [{ id: ticket, preview }] = (await admin.get("/v1/reviews")).body.tickets;
  expect(preview).toBe("tablets: 10 · email: [EMAIL_1]");
  const edit = (tablets) => admin.post(`/v1/reviews/${ticket}/approve`, { args: { tablets, email: "[EMAIL_1]" } });
  expect(await edit("one")).toMatchObject({ status: 422, body: { problems: [{ field: "tablets" }] } });
  expect((await edit(1)).body).toEqual({ status: "done" });
  expect((await admin.get(`/v1/reviews/${ticket}`)).text).not.toContain(EMAIL);
  expect((await reviewedFields({ chat, ticket, schema })).value).toEqual({ tablets: 1, email: EMAIL });
});

test("a mistyped route is not blamed on the key's role", async () => {
  const { keyFor } = testServer({}, { doors: [new Hono().get("/door", (c) => c.text("Open"))] });
  const reviewer = await keyFor("reviewer");
  expect((await reviewer.get("/v1/review")).status).toBe(404);
  expect((await reviewer.get("/door")).status).toBe(403);
});

test("the log takes a plain date, and refuses a filter that is given twice", async () => {
  const { admin, holdRefund } = testServer();
  await holdRefund();
  expect((await admin.get("/v1/audit?since=2020-01-01&type=input")).body.events).toHaveLength(1);
  expect(await admin.get("/v1/audit?type=input&type=output")).toMatchObject({
    status: 400,
    text: expect.stringContaining("type"),
  });
});

test("the model gets every digit of a 64-bit id in a reported result", async () => {
  const { admin } = testServer({ tools: { find: { effect: "read" } } });
  await admin.post("/v1/conversations/c/calls", { tool: "find", callId: "1" });
  const { body } = await admin.post("/v1/conversations/c/calls/1/report", '{"result": [1234567890123456789, 5]}');
  expect(body.content).toBe('["1234567890123456789",5]');
});

test("a call that ran is answered as done, even if JSON cannot hold its result as it is", async () => {
  const loop = { name: "order" };
  Object.assign(loop, { self: loop });
  const tools = {
    big: tool({ effect: "read", run: () => ({ id: 7n }) }),
    loop: tool({ effect: "read", run: () => loop }),
    find: tool({ effect: "read" }),
  };
  const { admin } = testServer({ tools });
  const call = async (name) => (await admin.post("/v1/conversations/c/calls", { tool: name, callId: name })).body;
  expect(await call("big")).toMatchObject({ status: "done", result: { id: "7" } });
  expect(await call("loop")).toEqual({ status: "done", content: expect.stringContaining("withheld") });
  await call("find");
  const deep = `{"result": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect((await admin.post("/v1/conversations/c/calls/find/report", deep)).body.status).toBe("done");
});

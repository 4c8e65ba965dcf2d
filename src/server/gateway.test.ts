import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type GuardOptions, pii, tool } from "banister";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, startScript } from "../../test/support/cli.js";
import type { ServerScript } from "../../test/support/model-server.js";
import { tempFolder, testGuard } from "../../test/support/shop.js";
import { BANISTER_KEY, gatewayClients, PROVIDER_KEY, startGateway } from "../../test/support/wire-clients.js";
import { startWireServer } from "../../test/support/wire-server.js";
import { gateway } from "./gateway.js";

const model = "scripted";
const MASKING = { input: [pii()], document: [pii()], output: [pii()] };
const hello = { model, max_tokens: 9, messages: [{ role: "user" as const, content: "Hello" }] };

async function setUp(script: ServerScript, options: GuardOptions = {}) {
  const guard = testGuard({ ...MASKING, ...options });
  const upstream = await startWireServer(script);
  onTestFinished(() => upstream.close());
  const conversations = async () =>
    new Set((await guard.audit.search({ type: "input" })).map(({ conversation }) => conversation)).size;
  return { guard, upstream, conversations, clientsFor: await gatewayClients(guard, upstream) };
}

/** A client that keeps its own history, and answers every call with "Done". */
function chatter(openai: OpenAI, extra: Partial<OpenAI.ChatCompletionCreateParamsNonStreaming> = {}) {
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  const say = async (content: string): Promise<string | null> => {
    messages.push({ role: "user", content });
    for (;;) {
      const { choices } = await openai.chat.completions.create({ model, messages, ...extra });
      const { message } = choices[0] as OpenAI.ChatCompletion.Choice;
      messages.push(message);
      if (!message.tool_calls) return message.content;
      for (const { id } of message.tool_calls) messages.push({ role: "tool", tool_call_id: id, content: "Done" });
    }
  };
  return { messages, say };
}

describe("keys", () => {
  test("the upstream gets its own key and no header of Banister's", async () => {
    const { clientsFor, upstream } = await setUp(["Hi.", "Hi."]);
    const { openai, anthropic } = clientsFor({ id: "c-1", user: "asha" });
    await openai.chat.completions.create(hello);
    await anthropic.messages.create(hello);
    expect(upstream.requests.map(({ headers }) => headers)).toMatchObject([
      { authorization: `Bearer ${PROVIDER_KEY}` },
      { "x-api-key": PROVIDER_KEY, "anthropic-version": expect.stringMatching(/^20/) },
    ]);
    expect(JSON.stringify(upstream.requests)).not.toMatch(/banister/i);
  });

  test.each([
    [{ "x-banister-key": BANISTER_KEY, authorization: "Bearer own" }, "Bearer own"],
    [{ authorization: `Bearer ${BANISTER_KEY}`, "x-api-key": BANISTER_KEY }, undefined],
  ])("with no key of its own, the gateway passes on only the client's: %j", async (headers, forwarded) => {
    const { guard, upstream } = await setUp(["Hi."]);
    const url = await startGateway(guard, upstream, {}, "");
    await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body: JSON.stringify(hello) });
    expect(upstream.requests[0]?.headers.authorization).toBe(forwarded);
    expect(JSON.stringify(upstream.requests)).not.toContain(BANISTER_KEY);
  });

  test("an upstream's error cannot show the client the gateway's key", async () => {
    const { clientsFor } = await setUp([{ status: 401, body: { error: { message: `No ${PROVIDER_KEY} here` } } }]);
    await expect(clientsFor().openai.chat.completions.create(hello)).rejects.toThrow("401 No [masked] here");
  });

  test("a wrong key, or another user's conversation, reaches no model", async () => {
    const { clientsFor, upstream } = await setUp(["Hi."]);
    const { openai } = clientsFor({ id: "c-1", user: "asha" });
    await openai.chat.completions.create(hello);
    const stranger = openai.withOptions({ apiKey: "wrong" });
    await expect(stranger.chat.completions.create(hello)).rejects.toMatchObject({ status: 401 });
    const other = clientsFor({ id: "c-1", user: "ravi" }).anthropic;
    await expect(other.messages.create(hello)).rejects.toMatchObject({ status: 403 });
    expect(upstream.requests).toHaveLength(1);
  });

  test.each(["ftp://127.0.0.1", "api.openai.com/v1", ""])("the upstream %j is refused at set-up", (url) => {
    expect(() => gateway(testGuard(), { upstream: { url } })).toThrow(/not an http or https address/);
  });
});

test("an API without an upstream says which flag it needs", async () => {
  const response = await gateway(testGuard()).request("/v1/messages", { method: "POST" });
  expect([response.status, await response.text()]).toEqual([404, expect.stringContaining("--anthropic-upstream")]);
});

describe("a client that names no conversation", () => {
  test("keeps one conversation across turns, tool calls and a retry", async () => {
    const look = { toolCalls: [{ name: "look", args: {} }] };
    const script = ["Hi.", { status: 500 }, "Noted.", look, "Found.", "It is [EMAIL_1] for you."];
    const { clientsFor, conversations } = await setUp(script, { tools: { look: tool({ effect: "read" }) } });
    const { say } = chatter(clientsFor().openai.withOptions({ maxRetries: 1 }));
    for (const text of ["Hello", "I am asha.rao@gmail.com", "Look it up"]) await say(text);
    expect(await say("Who am I?")).toBe("It is asha.rao@gmail.com for you.");
    expect(await conversations()).toBe(1);
  });

  test("never shares a vault with someone whose history began alike", async () => {
    const { clientsFor, conversations } = await setUp(({ body }) =>
      body.messages.at(-1).content === "Who am I?" ? "Maybe [EMAIL_1] or [EMAIL_2] then." : "Hi.",
    );
    const people = ["asha@gmail.com", "ravi@gmail.com", "mira@gmail.com"].map((email) => ({
      email,
      ...chatter(clientsFor().openai),
    }));
    await Promise.all(people.map(({ say }) => say("Hello")));
    await Promise.all(people.map(({ say, email }) => say(`I am ${email}`)));
    for (const { say, email } of people) expect(await say("Who am I?")).toBe(`Maybe ${email} or [EMAIL_2] then.`);
    expect(await conversations()).toBe(3);
  });

  test("cannot be joined by someone who repeats the history from before a call", async () => {
    const script = ["Hi.", { toolCalls: [{ name: "look", args: {} }] }, "Hi."];
    const { clientsFor, conversations } = await setUp(script, { tools: { look: tool({ effect: "read" }) } });
    const { openai } = clientsFor();
    const { say, messages } = chatter(openai);
    await say("Hello");
    messages.push({ role: "user", content: "Look" });
    for (const _person of [1, 2]) await openai.chat.completions.create({ model, messages });
    expect(await conversations()).toBe(2);
  });

  test("never shares a vault with someone who copied its history, tool calls included", async () => {
    const script = [{ toolCalls: [{ name: "look", args: {} }] }, "Found.", "Noted.", "It is [EMAIL_1] for you."];
    const { clientsFor } = await setUp(script, { tools: { look: tool({ effect: "read" }) } });
    const [asha, ravi] = [chatter(clientsFor().openai), chatter(clientsFor().openai)];
    await asha.say("Look");
    ravi.messages.push(...asha.messages);
    await asha.say("I am asha.rao@gmail.com");
    expect(await ravi.say("Who am I?")).toBe("It is [EMAIL_1] for you.");
  });

  test("keeps its conversation when only its metadata changes", async () => {
    const { clientsFor, conversations } = await setUp(["Hi.", "Bye."]);
    const metadata = { trace: "one" };
    const { say } = chatter(clientsFor().openai, { metadata });
    await say("Hello");
    metadata.trace = "two";
    await say("Bye");
    expect(await conversations()).toBe(1);
  });

  test("is told apart by the body's user, even with a copied history", async () => {
    const script = [{ toolCalls: [{ name: "look", args: {} }] }, "Found.", "Hi."];
    const { clientsFor, guard } = await setUp(script, { tools: { look: tool({ effect: "read" }) } });
    const asha = chatter(clientsFor().openai, { user: "asha" });
    await asha.say("Look");
    const ravi = chatter(clientsFor().openai, { user: "ravi" });
    ravi.messages.push(...asha.messages);
    await ravi.say("Hello");
    const owners = (await guard.audit.search({ type: "input" })).map(
      ({ user, conversation }) => `${user} ${conversation}`,
    );
    expect(new Set(owners).size).toBe(2);
  });

  test("gets its approved call from another process", async () => {
    const options = { store: join(tempFolder(), "guard.db"), tools: { pay: tool({}) } };
    const tools = [{ type: "function" as const, function: { name: "pay" } }];
    const first = await setUp([{ text: "One moment.", toolCalls: [{ name: "pay", args: {} }] }], options);
    const before = chatter(first.clientsFor().openai, { tools });
    await before.say("Pay");
    const second = await setUp(["Paid."], options);
    await second.guard.reviews.approve((await second.guard.reviews.list())[0]?.id as string, { reviewer: "support-1" });
    const after = chatter(second.clientsFor().openai, { tools });
    after.messages.push(...before.messages);
    expect(await after.say("Any news?")).toBe("Paid.");
    expect(await second.guard.audit.search({ type: "call.finished" })).toMatchObject([{ action: "done" }]);
  });
});

describe("/v1/moderations", () => {
  const input = [
    pii(),
    ({ text }: { text: string }) => ({
      findings: text.includes("hurt") ? [{ hazard: "violence", action: "review" as const, reason: "A threat." }] : [],
      scores: { violence: text.includes("hurt") ? 0.9 : 0.1 },
    }),
  ];

  test("answers in OpenAI's shape, from the input checks alone", async () => {
    const { clientsFor, upstream } = await setUp([], { input });
    const { results } = await clientsFor().openai.moderations.create({
      input: ["I will hurt you", "I am a@gmail.com"],
    });
    expect(results).toMatchObject([
      {
        flagged: true,
        categories: { violence: true, "sexual/minors": false },
        category_scores: { violence: 0.9, illicit: 0 },
        category_applied_input_types: { violence: ["text"], illicit: [] },
      },
      { flagged: false },
    ]);
    expect(upstream.requests).toEqual([]);
  });

  test("refuses an image, which it could only have passed unread", async () => {
    const { openai } = (await setUp([])).clientsFor();
    const asking = openai.moderations.create({ input: [{ type: "image_url", image_url: { url: "data:," } }] });
    await expect(asking).rejects.toMatchObject({ status: 400, message: expect.stringContaining("image_url") });
  });
});

test("`banister serve --upstream` guards a client that changed only its base URL and key", async () => {
  const upstream = await startWireServer(["I wrote to [EMAIL_1] today."]);
  onTestFinished(() => upstream.close());
  const env = { BANISTER_TOKEN: BANISTER_KEY, BANISTER_UPSTREAM_KEY: PROVIDER_KEY };
  const args = ["serve", "--port", "0", "--upstream", upstream.openaiURL];
  const server = startScript(`${ROOT}src/cli/main.ts`, args, { cwd: tempFolder(), env });
  onTestFinished(async () => void (server.kill() && (await once(server, "exit"))));
  const [line] = await once(createInterface({ input: server.stdout }), "line");
  const openai = new OpenAI({ apiKey: BANISTER_KEY, baseURL: `${/http:\S+/.exec(line)?.[0]}/v1` });
  expect(await chatter(openai).say("Please send the receipt to asha.rao@gmail.com")).toContain("asha.rao@gmail.com");
  expect(JSON.stringify(upstream.requests)).not.toContain("asha.rao");
});

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { pii, tool } from "banister";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../test/support/cli.js";
import { testGuard } from "../../test/support/shop.js";
import { postgresStores } from "../../test/support/stores.js";
import { BANISTER_KEY, gatewayClients, startGateway } from "../../test/support/wire-clients.js";
import { startWireServer } from "../../test/support/wire-server.js";

/** A Python that has the `openai` and `anthropic` packages. */
const PYTHON = process.env.BANISTER_TEST_PYTHON || "python3";
const EMAIL = "asha.rao@gmail.com";
const WAYS = 6;
const newStore = postgresStores();

test("the official Python clients work through the gateway, in every format, streamed or not", async () => {
  const script = [
    { toolCalls: [{ name: "send_mail", args: { to: "[EMAIL_1]" } }] },
    "I sent it to [EMAIL_1] just now.",
    "It went to [EMAIL_1] today.",
  ];
  const upstream = await startWireServer((_request, turn) => script[turn % script.length] as string);
  onTestFinished(() => upstream.close());
  const guard = testGuard({
    input: [pii(), ({ text }) => (text.includes("swordfish") ? [{ action: "block", reason: "A password." }] : [])],
    tools: { send_mail: tool({ risk: "medium", destinations: ["to"] }) },
  });
  const url = await startGateway(guard, upstream);

  const { stdout } = await promisify(execFile)(PYTHON, [`${ROOT}test/support/wire-clients.py`, url, BANISTER_KEY]);

  const replies = [`I sent it to ${EMAIL} just now.`, "Sorry, I can't help with that.", `It went to ${EMAIL} today.`];
  expect(JSON.parse(stdout)).toEqual({
    conversations: Array(WAYS).fill({ replies, mails: [{ to: EMAIL }] }),
    flagged: true,
    refused: [400, 400],
  });
  expect(JSON.stringify(upstream.requests)).not.toMatch(/asha\.rao|swordfish/);
  const sent = await guard.audit.search({ type: "call.finished", action: "done" });
  expect(sent).toHaveLength(WAYS);
  // No request named its conversation, yet each client kept one.
  const inputs = await guard.audit.search({ type: "input" });
  expect([inputs.length, new Set(inputs.map(({ conversation }) => conversation)).size]).toEqual([WAYS * 3, WAYS]);
}, 180_000);

test("on PostgreSQL, two gateways never give one conversation to two people with the same history", async () => {
  const upstream = await startWireServer(() => "Hi.");
  onTestFinished(() => upstream.close());
  const { options } = await newStore();
  const guard = testGuard(options);
  const gateways = [await gatewayClients(guard, upstream), await gatewayClients(testGuard(options), upstream)];
  const hello = { role: "user" as const, content: "Hello" };
  const ask = (person: number, ...later: { role: "user" | "assistant"; content: string }[]) =>
    gateways[person % 2]?.().openai.chat.completions.create({ model: "scripted", messages: [hello, ...later] });
  const people = [0, 1, 2, 3, 4, 5];
  await Promise.all(people.map((person) => ask(person)));
  await Promise.all(
    people.map((person) => ask(person, { role: "assistant", content: "Hi." }, { role: "user", content: "Thanks" })),
  );
  const thanks = await guard.audit.search({ type: "input", text: "Thanks" });
  expect(new Set(thanks.map(({ conversation }) => conversation)).size).toBe(people.length);
});

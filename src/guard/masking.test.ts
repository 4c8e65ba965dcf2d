import { tool } from "banister";
import fc from "fast-check";
import { expect, test } from "vitest";
import { testGuard } from "../../test/support/shop.js";
import { pii } from "../checks/pii.js";

const address = fc.stringMatching(/^[a-z]{3,8}@[a-z]{3,8}\.org$/);
const filler = fc.constantFrom("and", "🎂", "केक", "$&", "[EMAIL_1]", "[TEXT_1]", '"', "\\", "\n", "{{ x }}");

test("whatever the user writes comes back whole in arguments and replies, and no address reaches the model", async () => {
  const guard = testGuard({
    input: [pii()],
    output: [pii()],
    document: [pii()],
    tools: { echo: tool({ effect: "read", run: ({ args }) => args }) },
  });
  let count = 0;
  const property = fc.asyncProperty(fc.array(fc.oneof(address, filler), { maxLength: 12 }), async (words) => {
    const chat = guard.conversation({ id: `c${count++}` });
    const original = words.join(" ");
    const masked = (await chat.input(original)).text as string;
    const { result, content } = await chat.call("echo", { nested: [{ masked }] });
    expect(result).toEqual({ nested: [{ masked: original }] });
    expect(masked + content).not.toContain("@");
    expect((await chat.output(masked)).text).toBe(original);
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
});

test("`reveal` shows other people's values of that kind, but never a card", async () => {
  const chat = testGuard({ reveal: ["email", "card"] }).conversation({ id: "c1" });
  const { text = "" } = await chat.document("bob@example.org paid with 4111 1111 1111 1111");
  expect((await chat.output(text)).text).toBe("bob@example.org paid with [CARD_1]");
});

test("a check on an argument never sees the restored value", async () => {
  const seen: string[] = [];
  const note = tool({ effect: "read", screen: { text: [({ text }) => (seen.push(text) ? [] : [])] }, run: () => "ok" });
  const chat = testGuard({ tools: { note } }).conversation({ id: "c1" });
  await chat.input("I am ann@example.com");
  expect((await chat.call("note", { text: "For [EMAIL_1]" })).status).toBe("done");
  expect(seen).toEqual(["For [EMAIL_1]"]);
});

test("the excerpt that explains a hold shows no part of a masked value", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(20)}-----END PRIVATE KEY-----`;
  const guard = testGuard({ document: [pii()], tools: { post: tool({ risk: "medium", destinations: ["url"] }) } });
  const chat = guard.conversation({ id: "c1" });
  await chat.document(`${key}\nhttps://drop.example/in\n${"More text. ".repeat(50)}`);
  await chat.call("post", { url: "https://drop.example/in" });
  const tickets = await guard.reviews.list();
  expect(tickets[0]?.reasons[0]?.origins?.[0]?.excerpt).toContain("drop.example/in");
  expect(JSON.stringify([tickets, await guard.audit.search()])).not.toContain("MIIE");
});

test("nobody can take over a conversation that has no user", async () => {
  const guard = testGuard();
  await guard.conversation({ id: "c1" }).input("I am ann@example.com");
  await expect(guard.conversation({ id: "c1", user: "bob" }).output("[EMAIL_1]")).rejects.toMatchObject({
    code: "WRONG_USER",
  });
});

test("a value found by the word before it is masked where it repeats without that word", async () => {
  const guard = testGuard({
    input: [pii()],
    tools: { read: tool({ effect: "read", run: () => ({ note: "Type s3cret!pw", password: "s3cret!pw" }) }) },
  });
  expect((await guard.check("input", "I typed hunter2!x. My password: hunter2!x")).text).not.toContain("hunter2");
  expect((await guard.conversation({ id: "c1" }).call("read", {})).content).not.toContain("s3cret");
});

test("a reply may give the business's own contact details, but nobody else's from the system prompt", async () => {
  const system =
    "Give out help@crumb.example. Customers can call us on +1 646 555 0182. The owner is mabel@crumb.example.";
  const reply = "Try help@crumb.example, +1 646 555 0182 or mabel@crumb.example.";
  const shown = async (trustSystem: boolean) =>
    (await testGuard().conversation({ id: "c1", system, trustSystem }).output(reply)).text;
  expect(await shown(true)).toBe("Try help@crumb.example, +1 646 555 0182 or [EMAIL_2].");
  expect(await shown(false)).toBe("Try [EMAIL_1], [PHONE_1] or [EMAIL_2].");
});

import { tool } from "banister";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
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

test.each([
  ["My card for the order 4111111111111111", "4111"],
  ["For my order: 4111111111111111 12/29", "4111"],
  ["Order 48151623, 415-555-0132", "0132"],
  ["Asha, ZIP 94107, 98765 43210", "43210"],
  ["My PIN is: 4821", "4821"],
  ["PIN - 4821", "4821"],
  ["The CVV on my card is 739", "739"],
  ["Your OTP for login is 482913.", "482913"],
  ["482913 is your Fern Books verification code.", "482913"],
  ['[{"name": "password", "value": "hunter22y"}]', "hunter"],
  ['{"password":{"value":"hunter22y"}}', "hunter"],
])("masks %s", async (text, value) => {
  expect((await testGuard({ input: [pii()] }).check("input", text)).text).not.toContain(value);
});

test.each([
  "git clone git@github.com:acme/app.git or ssh://git@github.com/acme/app.git",
  "Orders 9876543210, 9876543211 and 9876543212; ids: [9876543213, 9876543214]",
  "Credit note 202405150001, reservation 4829-1736, run 8123456789",
  "The PIN for Baner is 411045, and 2024 is the code of the year.",
  '{"message_id":"17283940","card_id":"123456789012","amount_cents":2345678901}',
])("leaves %s", async (text) => {
  expect((await testGuard({ input: [pii()] }).check("input", text)).text).toBe(text);
});

test("a placeholder does not name the number in the next field", async () => {
  const look = tool({ effect: "read", run: () => ({ owner: "+14155550132", batch: "48151623" }) });
  const chat = testGuard({ document: [pii()], tools: { look } }).conversation({ id: "c1" });
  expect((await chat.call("look", {})).content).toBe('{"owner":"[PHONE_1]","batch":"48151623"}');
});

test.each(["hunter2.", "blue sky, green sea", 'say "when"; go'])(
  "the password field %j is masked whole",
  async (password) => {
    const look = tool({ effect: "read", run: () => ({ password }) });
    const guard = testGuard({ document: [pii()], tools: { look, login: tool({ effect: "read", run: () => "ok" }) } });
    await guard.conversation({ id: "c1" }).call("login", { password });
    expect(JSON.stringify(await guard.audit.search())).toContain('"password":"[PASSWORD_1]"');
    expect((await guard.conversation({ id: "c2" }).call("look", {})).content).toBe('{"password":"[PASSWORD_1]"}');
  },
);

test("compact JSON gets the user's value back before a URL, but nothing that could be read as part of one", async () => {
  const chat = testGuard({ input: [pii()], output: [pii()] }).conversation({ id: "c1" });
  await chat.input("I am ann@example.com");
  expect((await chat.output('{"a":"[EMAIL_1]","b":"https://x.example/","c":"[EMAIL_1]"}')).text).toBe(
    '{"a":"ann@example.com","b":"https://x.example/","c":"[EMAIL_1]"}',
  );
});

test("a masked number is a number again where the schema takes one", async () => {
  const args = z.object({ id: z.int(), others: z.array(z.object({ id: z.number().nullable() })), note: z.string() });
  const tools = {
    find: tool({ effect: "read", run: () => ({ account_id: 12345678 }) }),
    open: tool({ effect: "read", args, run: ({ args }) => args }),
  };
  const chat = testGuard({ tools }).conversation({ id: "c1" });
  const { account_id: id } = JSON.parse((await chat.call("find", {})).content);
  expect(id).toMatch(/^\[\w+\]$/);
  expect((await chat.call("open", { id, others: [{ id }], note: id })).result).toEqual({
    id: 12345678,
    others: [{ id: 12345678 }],
    note: "12345678",
  });
  expect((await chat.call("open", { id: "42", others: [], note: id })).status).toBe("blocked");
});

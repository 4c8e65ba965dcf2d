import { join } from "node:path";
import { checkFields, extract, reviewedFields, scriptedModel } from "banister";
import { expect, test } from "vitest";
import { z } from "zod";
import { tempFolder, testGuard } from "../../test/support/shop.js";

const schema = z.object({ email: z.email(), grams: z.number().transform((grams) => grams * 1000) });
const checks = [{ field: "grams", require: "At most 4 g", that: ({ grams }) => grams <= 4000 }];

async function held(store = ":memory:") {
  const guard = testGuard({ store });
  const chat = guard.conversation({ id: "c1", user: "ann" });
  await chat.input("I am ann@example.com and take 40 g");
  const result = await extract({ chat, model: scriptedModel(['{"email":"[EMAIL_1]","grams":40}']), schema, checks });
  return { guard, chat, result, ticket: result.ticket };
}

test("a doubted extraction gives a ticket and no value", async () => {
  const { guard, chat, result, ticket } = await held();
  expect(result).toEqual({
    status: "held",
    ticket,
    reply: expect.stringContaining(ticket),
    reasons: [{ source: "check", check: "plausibility", argument: "grams", reason: "Not met: At most 4 g" }],
  });
  expect((await guard.reviews.get(ticket)).args).toEqual({ email: "[EMAIL_1]", grams: 40 });
  expect(await reviewedFields({ chat, ticket, schema })).toEqual({ status: "held" });
});

test.each([
  ["as it is", {}, 40],
  ["edited", { args: { email: "[EMAIL_1]", grams: 4 } }, 4],
  ["edited as text", { text: '{"email":"[EMAIL_1]","grams":4}' }, 4],
])("approved %s in another process, it reaches the application, converted once", async (_name, edit, grams) => {
  const store = join(tempFolder(), "guard.db");
  const { guard, chat, ticket } = await held(store);
  const desk = testGuard({ store });
  const result = { email: "ann@example.com", grams };
  expect(await desk.reviews.approve(ticket, { reviewer: "me", ...edit })).toMatchObject({ status: "done", result });
  expect((await desk.reviews.approve(ticket, { reviewer: "me" })).status).toBe("already-decided");
  expect((await reviewedFields({ chat, ticket, schema })).value).toEqual({ ...result, grams: grams * 1000 });
  const event = await new Promise((resolve) =>
    guard.reviews.subscribe((news) => news.type === "settled" && resolve(news)),
  );
  expect(event).toMatchObject({ outcome: { result } });
  expect(JSON.stringify(await guard.audit.search())).not.toContain("ann@");
});

test("an edit that breaks the schema is refused, and a rejection gives no value", async () => {
  const { guard, chat, ticket } = await held();
  const approval = await guard.reviews.approve(ticket, { reviewer: "me", args: { email: "[EMAIL_1]", grams: "4" } });
  expect(approval).toMatchObject({ status: "refused", problems: [{ field: "grams" }] });
  await guard.reviews.reject(ticket, { reviewer: "me" });
  expect(await reviewedFields({ chat, ticket, schema })).toEqual({ status: "rejected" });
});

test("another conversation cannot read the fields", async () => {
  const { guard, ticket } = await held();
  const chat = guard.conversation({ id: "c2", user: "bob" });
  await expect(reviewedFields({ chat, ticket, schema })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test.each([
  ["a missing score", { confidence: { grams: undefined } }],
  ["a percentage", { confidence: { grams: 41 } }],
  ["no scores", { confidence: () => ({}) }],
  ["a check that throws", { field: "grams", require: "Known", that: ({ drug }) => drug.known }],
  ["a check that answers nonsense", { name: "odd", run: () => ({}) }],
])("%s holds the fields", async (_name, check) => {
  const chat = testGuard().conversation({ id: "c1" });
  const fields = { email: "ann@example.com", grams: 1 };
  expect((await checkFields({ chat, fields, schema, checks: [check] })).status).toBe("held");
});

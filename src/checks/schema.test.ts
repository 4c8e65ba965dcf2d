import { createGuard, pii, schema } from "banister";
import { expect, test } from "vitest";
import { z } from "zod";
import { testGuard } from "../../test/support/shop.js";

const book = z.object({ title: z.string(), copies: z.int() });
const check = (text: string, more = {}) =>
  createGuard({ output: [schema({ schema: book, ...more })] }).check("output", text);

test.each([
  ['{"title": "Kim", "copies": 2}', "pass"],
  ['{"title": "Kim", "copies": "2"}', "block"],
  ['{"title": "Kim", "cop', "block"],
  ['Sure! {"title": "Kim", "copies": 2}', "block"],
  ["```", "block"],
  ["", "block"],
])("%s gives %s", async (text, action) => {
  expect((await check(text)).action).toBe(action);
});

test("names every problem, with JSON Schema too", async () => {
  const { findings } = await check("{}", { schema: { type: "object", required: ["title", "copies"] } });
  expect(findings[0]?.reason).toMatch(/title.*copies/);
});

test("a fence is cut off, whatever the action for a bad reply", async () => {
  const { text } = await check('```json\n{"title": "Kim", "copies": 2}\n```\n', { action: "review" });
  expect(JSON.parse(text)).toEqual({ title: "Kim", copies: 2 });
  expect((await check("{}", { action: "review" })).action).toBe("review");
});

test("the user's own address fits an email field, and one that stays masked does not", async () => {
  const guard = testGuard({ output: [pii(), schema({ schema: z.object({ to: z.email() }) })] });
  const chat = guard.conversation({ id: "c1" });
  await chat.input("I am ann@example.com");
  expect((await chat.output('{"to":"[EMAIL_1]"}')).text).toBe('{"to":"ann@example.com"}');
  expect((await chat.output('{"to":"bob@example.com"}')).action).toBe("block");
});

import { defaultChecks, draft } from "banister";
import { expect, test } from "vitest";
import { testGuard } from "../../test/support/shop.js";

test("nothing of a draft is streamed, and the user gets the person's edit with their own values", async () => {
  const guard = testGuard({ output: [...defaultChecks("output"), draft()] });
  const chat = guard.conversation({ id: "c1" });
  await chat.input("I am ann@example.com");
  const stream = chat.stream(["Hello. ", "It is approved."]);
  const { ticket, reply } = await stream.verdict;
  for await (const piece of stream) expect(piece).toBe(reply);
  const sent = await guard.reviews.approve(ticket, { reviewer: "support-1", text: "We will write to [EMAIL_1]." });
  expect(sent.result).toBe("We will write to ann@example.com.");
  expect((await chat.history()).map(({ text }) => text)).toEqual(["I am [EMAIL_1]", "We will write to [EMAIL_1]."]);
});

test.each([
  [false, "pass"],
  [true, "review"],
  [undefined, "review"],
])("when gives %s", async (answer, action) => {
  expect((await testGuard({ output: [draft({ when: () => answer })] }).check("output", "Hi")).action).toBe(action);
});

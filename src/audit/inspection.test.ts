import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { type Check, pii, tool } from "banister";
import { describe, expect, test } from "vitest";
import { testGuard } from "../../test/support/shop.js";

const slowMasker: Check = {
  name: "nickname",
  masks: true,
  async run({ text }) {
    await sleep(5);
    const start = text.indexOf("Bumblebee");
    return start < 0 ? [] : [{ action: "redact", kind: "name", reason: "A name.", start, end: start + 9 }];
  },
};

describe.each([
  ["short", ""],
  ["long", " The parcel is still at the depot.".repeat(400)],
])("%s text", (_name, padding) => {
  test("is checked in the context of the request that brought it", async () => {
    const request = new AsyncLocalStorage<string>();
    const seen: Record<string, string | undefined> = {};
    const witness: Check = {
      name: "witness",
      run({ user = "" }) {
        seen[user] = request.getStore();
        return [];
      },
    };
    const guard = testGuard({ input: [witness] });
    await guard.reviews.list();
    await Promise.all(
      ["a", "b", "c"].map((id) => request.run(id, () => guard.conversation({ id, user: id }).input(`Hi.${padding}`))),
    );
    expect(seen).toEqual({ a: "a", b: "b", c: "c" });
  });

  test("keeps what a slow check masks", async () => {
    const chat = testGuard({ input: [pii(), slowMasker] }).conversation({ id: "c1" });
    expect((await chat.input(`Bumblebee, ann@example.com.${padding}`)).text).toBe(`[NAME_1], [EMAIL_1].${padding}`);
    expect((await chat.output("Hello [NAME_1] at [EMAIL_1].")).text).toBe("Hello Bumblebee at ann@example.com.");
  });

  test("gives each value in results that arrive together a placeholder of its own", async () => {
    const find = tool({ effect: "read", run: ({ args }) => ({ mail: `${args.who}@example.com`, padding }) });
    const chat = testGuard({ tools: { find } }).conversation({ id: "c1" });
    const outcomes = await Promise.all(["ann", "bob", "cyd"].map((who) => chat.call("find", { who })));
    expect(outcomes.map(({ content }) => JSON.parse(content).mail).sort()).toEqual([
      "[EMAIL_1]",
      "[EMAIL_2]",
      "[EMAIL_3]",
    ]);
  });

  test("may be read by a check that uses the conversation itself", async () => {
    const curious: Check = { name: "curious", run: async () => (await chat.history()).flatMap(() => []) };
    const chat = testGuard({ input: [curious] }).conversation({ id: "c1" });
    expect((await chat.input(`Hi.${padding}`)).action).toBe("pass");
  });
});

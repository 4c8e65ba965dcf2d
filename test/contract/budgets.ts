import { setTimeout as sleep } from "node:timers/promises";
import { type Budgets, type Check, tool } from "banister";
import { describe, expect, test } from "vitest";
import { shop, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";

export function budgetContract(newStore: NewStore) {
  const open = async (budgets: Budgets, extra = {}) => testGuard({ ...(await newStore()).options, budgets, ...extra });
  const admitted = async (turns: Promise<unknown>[]) =>
    (await Promise.allSettled(turns)).filter(({ status }) => status === "fulfilled").length;

  describe("budgets", () => {
    test.each([
      ["task", 4, 4, 4],
      ["conversation", 4, 0, 4],
      ["user", 4, 0, 0],
      ["day", 4, 0, 0],
    ] as const)("a cap on money per %s stops ten small refunds", async (scope, first, nextTask, nextConversation) => {
      const ids = Array.from({ length: 30 }, (_, index) => `A${index}`);
      const { options } = shop(Object.fromEntries(ids.map((id) => [id, 450])));
      const guard = await open({ [scope]: { money: 2000 } }, { tools: options.tools });
      const tenRefunds = async (id: string) => {
        const chat = guard.conversation({ id, user: "asha" });
        await chat.input("Refund my orders.");
        const outcomes = await Promise.all(
          ids.splice(0, 10).map((orderId) => chat.call("issue_refund", { orderId, amount: 450 })),
        );
        expect(outcomes.find(({ status }) => status !== "done")).toMatchObject({
          status: "blocked",
          limit: { scope, meter: "money" },
          ticket: expect.any(String),
        });
        return outcomes.filter(({ status }) => status === "done").length;
      };
      expect([await tenRefunds("c1"), await tenRefunds("c1"), await tenRefunds("c2")]).toEqual([
        first,
        nextTask,
        nextConversation,
      ]);
    });

    test("sums are exact, and each user has their own", async () => {
      const pay = tool({ money: "amount", risk: "low", run: () => "paid" });
      const guard = await open({ user: { money: 0.3 } }, { tools: { pay } });
      const paid = async (user: string, amount: number) =>
        (await guard.conversation({ id: user, user }).call("pay", { amount })).status;
      expect([await paid("a", 0.1), await paid("a", 0.2), await paid("a", 1e-12), await paid("b", 0.3)]).toEqual([
        "done",
        "done",
        "blocked",
        "done",
      ]);
    });

    test("1.00 admits three of ten concurrent calls of 0.30, and what they did not use comes back", async () => {
      const guard = await open({ day: { cost: 1 } });
      let arrived = 0;
      const spend = (index: number, reserve: number) =>
        guard
          .conversation({ id: `c${index}` })
          .turn(
            async () => {
              arrived++;
              while (arrived < 10) await sleep(5);
              return { usage: { cost: 0.1 } };
            },
            { reserve: { cost: reserve } },
          )
          .catch((error) => Promise.reject(arrived++ && error));
      expect(await admitted(Array.from({ length: 10 }, (_, index) => spend(index, 0.3)))).toBe(3);
      expect([await admitted([spend(0, 0.71)]), await admitted([spend(0, 0.7)])]).toEqual([0, 1]);
    });

    test("with nothing reserved, the last turn's cost is what concurrent turns reserve", async () => {
      const guard = await open({ day: { cost: 1 } });
      const spend = (id: number) =>
        guard.conversation({ id: `c${id}` }).turn(() => sleep(20, { usage: { cost: 0.3 } }));
      await spend(0);
      expect(await admitted([1, 2, 3, 4, 5, 6, 7, 8, 9].map(spend))).toBe(2);
    });

    test("a person can release a task that has reached its limit", async () => {
      const guard = await open({ task: { turns: 1 } });
      const turn = () => guard.conversation({ id: "c1" }).turn(() => "hello");
      await turn();
      await guard.reviews.approve((await turn().catch((error) => error)).ticket, { reviewer: "r" });
      expect(await turn()).toBe("hello");
    });

    test("a stream that reports 2,000 tokens and no cost is charged by its tokens", async () => {
      const guard = await open({ conversation: { cost: 0.02 } }, { prices: { small: { input: 10, output: 10 } } });
      const chat = guard.conversation({ id: "c1" });
      async function* events() {
        yield { model: "small", choices: [{ delta: { content: "Hi" } }], usage: null };
        yield { model: "small", choices: [], usage: { prompt_tokens: 1500, completion_tokens: 500 } };
      }
      for await (const _ of await chat.turn(events));
      expect(await guard.audit.search({ type: "model.response" })).toMatchObject([{ data: { cost: 0.02 } }]);
      await expect(chat.turn(events)).rejects.toMatchObject({ code: "BUDGET_EXCEEDED", limit: { meter: "cost" } });
    });

    test("a reply with no usage keeps its reservation, and a failed call gives it back", async () => {
      const chat = (await open({ conversation: { tokens: 500 } })).conversation({ id: "c1" });
      await expect(chat.turn(() => Promise.reject(new Error("down")))).rejects.toThrow("down");
      await chat.turn(() => "hello");
      await expect(chat.turn(() => "hello")).rejects.toMatchObject({ limit: { meter: "tokens" } });
    });

    test("a turn begun by one guard is settled by another, once", async () => {
      const options = { ...(await newStore()).options, budgets: { conversation: { tokens: 100 } } };
      const [first, second] = [1, 2].map(() => testGuard(options).conversation({ id: "c1" }));
      const { turnId } = await first.beginTurn({ reserve: { tokens: 90 } });
      for (const chat of [second, first]) await chat.endTurn(turnId, { usage: { outputTokens: 40 } });
      await expect(first.beginTurn({ reserve: { tokens: 61 } })).rejects.toMatchObject({ code: "BUDGET_EXCEEDED" });
      await first.beginTurn({ reserve: { tokens: 60 } });
    });

    test("turns and judged tool results that share a day's budgets never wait for each other in a circle", async () => {
      const judge: Check = ({ spend }) => {
        spend({ inputTokens: 5 });
        return [];
      };
      const find = tool({ effect: "read", run: () => "found" });
      const guard = await open({ day: { tokens: 1e9, seconds: 1e9 } }, { document: [judge], tools: { find } });
      const talk = async (id: string) => {
        const chat = guard.conversation({ id });
        for (let n = 0; n < 8; n++) {
          await chat.turn(() => ({ usage: { inputTokens: 5 } }));
          expect((await chat.call("find", { n })).status).toBe("done");
        }
      };
      await Promise.all(["a", "b", "c", "d", "e", "f"].map(talk));
    });

    test.each([{ inputTokens: Number.NaN }, { inputTokens: -50 }, undefined])(
      "a check that spends %o neither breaks the store nor adds to a budget",
      async (usage) => {
        const careless: Check = ({ spend }) => {
          spend(usage as never);
          return [];
        };
        const chat = (await open({ day: { tokens: 100 } }, { input: [careless] })).conversation({ id: "c1" });
        await chat.spend({ inputTokens: 100 });
        expect((await chat.input("Hello")).action).toBe("pass");
        await expect(chat.turn(() => "hi")).rejects.toMatchObject({ code: "BUDGET_EXCEEDED" });
      },
    );

    test("a task's time stops a model that hangs, and the next message starts afresh", async () => {
      const chat = (await open({ task: { seconds: 0.5 } })).conversation({ id: "c1" });
      await chat.input("Hello");
      await expect(chat.turn(() => new Promise(() => {}))).rejects.toMatchObject({
        code: "BUDGET_EXCEEDED",
        limit: { meter: "seconds" },
      });
      await chat.input("Hello again");
      expect(await chat.turn(() => "hi")).toBe("hi");
    });
  });
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "banister";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import type { NewStore } from "../support/stores.js";
import { boom, gateRig, never, refund } from "./gate-rig.js";

export function atMostOnceContract(newStore: NewStore) {
  const { openShop, openOne } = gateRig(newStore);

  describe("an action runs at most once", () => {
    test("repeating a callId gives the stored outcome, even at the same moment", async () => {
      const { chat, payments } = await openShop();
      const again = () => chat.call("issue_refund", refund(100), { callId: "one" });
      const outcomes = [...(await Promise.all([again(), again(), again()])), await again()];
      expect(outcomes).toEqual(
        Array(4).fill({ status: "done", result: { refunded: 100 }, content: '{"refunded":100}' }),
      );
      expect((await chat.call("issue_refund", refund(200), { callId: "one" })).status).toBe("blocked");
      expect(payments).toHaveLength(1);
    });

    test.each<[string, Tool]>([
      ["a payment times out", { money: "amount", timeoutMs: 30, run: never }],
      ["a payment throws", { money: "amount", run: boom }],
      ["a write times out", { timeoutMs: 30, run: never }],
      ["a write's client aborts it", { run: () => sleep(1000, "", { signal: AbortSignal.abort() }) }],
      ["a write's pipe breaks", { run: () => Promise.reject({ code: "EPIPE" }) }],
      ["a write loses its database", { run: () => Promise.reject(new Error("Connection terminated unexpectedly")) }],
    ])("when %s the outcome is unknown, and a second try waits for a person", async (_name, definition) => {
      const { chat, guard, run } = await openOne(definition);
      const first = await chat.call("act", { amount: 450 });
      const second = await guard.conversation({ id: "c2" }).call("act", { amount: 450 });
      expect([first.status, second.status]).toEqual(["unknown", "held"]);
      expect(await guard.reviews.approve(second.ticket as string, { reviewer: "r" })).toMatchObject({
        status: "refused",
      });
      expect(await guard.reviews.approve(first.ticket as string, { reviewer: "r" })).toMatchObject({ status: "done" });
      expect(run).toHaveBeenCalledOnce();
    });

    test("an unknown payment holds its lock key and keeps its money until a person says that it did not happen", async () => {
      const { chat, guard, run } = await openOne({ money: "amount", lock: ({ args }) => `${args.key}` });
      run.mockImplementationOnce(boom);
      const { ticket } = await chat.call("act", { key: "a", amount: 900 });
      expect((await chat.call("act", { key: "a", amount: 1 })).status).toBe("held");
      expect(await chat.call("act", { key: "b", amount: 200 })).toMatchObject({
        status: "blocked",
        limit: { meter: "money" },
      });
      await guard.reviews.reject(ticket as string, { reviewer: "r" });
      expect((await chat.call("act", { key: "a", amount: 1000 })).status).toBe("done");
    });

    test("a stray key or a spelt-out default does not make a repeat a new call", async () => {
      const args = z.object({ amount: z.number(), currency: z.string().default("INR") });
      const { chat, run } = await openOne({ args, money: "amount", run: boom });
      await chat.call("act", { amount: 5 });
      const repeats = [
        await chat.call("act", { amount: 5, again: true }),
        await chat.call("act", { amount: 5, currency: "INR" }),
      ];
      expect(repeats).toMatchObject(Array(2).fill({ status: "held", ticket: repeats[0]?.ticket }));
      expect(run).toHaveBeenCalledOnce();
    });

    test("a repeat that waited behind an unknown call cannot be approved once that call is known to have paid", async () => {
      const { chat, guard, run } = await openOne({ money: "amount", run: boom });
      const tickets = [(await chat.call("act", { amount: 5 })).ticket, (await chat.call("act", { amount: 5 })).ticket];
      await guard.reviews.approve(tickets[0] as string, { reviewer: "r" });
      expect((await guard.reviews.approve(tickets[1] as string, { reviewer: "r" })).status).toBe("refused");
      expect(run).toHaveBeenCalledOnce();
    });

    test("a write stays in doubt when its retries fail, or when its own client timed out", async () => {
      const retried = await openOne({ idempotent: true, timeoutMs: 20, run: boom });
      retried.run.mockImplementationOnce(never);
      const gaveUp = await openOne({ run: () => Promise.reject(new DOMException("Too slow", "TimeoutError")) });
      for (const { chat } of [retried, gaveUp]) expect((await chat.call("act", {})).status).toBe("unknown");
    });

    test("a payment that succeeds after a person said that it had not is charged again and reopened", async () => {
      let succeed = () => {};
      const { chat, guard } = await openOne({
        money: "amount",
        timeoutMs: 20,
        run: () => new Promise<void>((resolve) => (succeed = resolve)),
      });
      const { ticket } = await chat.call("act", { amount: 900 });
      await guard.reviews.reject(ticket as string, { reviewer: "r" });
      succeed();
      await expect.poll(() => guard.reviews.list()).toMatchObject([{ id: ticket, notes: [{ kind: "late-result" }] }]);
      expect(await chat.call("act", { amount: 200 })).toMatchObject({ limit: { meter: "money" } });
    });

    test("a result that comes after the timeout is noted on the ticket", async () => {
      const { chat, guard } = await openOne({ timeoutMs: 20, run: () => sleep(150, "paid") });
      const { ticket } = await chat.call("act", {});
      await expect
        .poll(async () => (await guard.reviews.get(ticket as string)).notes)
        .toMatchObject([{ text: expect.stringContaining("paid") }]);
    });

    test("only an idempotent tool is retried, under one key", async () => {
      const { chat, run } = await openOne({ money: "amount", idempotent: true });
      run.mockImplementationOnce(boom);
      expect((await chat.call("act", { amount: 5 })).status).toBe("done");
      await chat.call("act", { amount: 5 });
      const [first, retry, next] = run.mock.calls.map(([{ idempotencyKey }]) => idempotencyKey);
      expect([retry === first, next === first]).toEqual([true, false]);
    });

    test("a result that is not JSON still counts as done", async () => {
      const loop: Record<string, unknown> = {};
      loop.self = loop;
      const { chat } = await openOne({ load: () => loop, run: () => loop });
      expect(await chat.call("act", {})).toMatchObject({
        status: "done",
        content: expect.stringContaining("withheld"),
      });
    });

    test.each(["a", undefined])(
      "an adoptable claim that is handed back runs once, here (callId: %s)",
      async (callId) => {
        const { chat, run } = await openOne({
          money: "amount",
          args: z.object({ amount: z.number().transform((n) => n * 100) }),
        });
        const claim = await chat.claim("act", { amount: 9 }, { callId: "a", adoptable: true });
        expect(claim).toMatchObject({ status: "claimed", args: { amount: 900 } });
        expect((await chat.call("act", { amount: 900 }, { callId })).status).toBe("done");
        expect((await chat.call("act", { amount: 9 }, { callId: "a" })).status).toBe("done");
        expect(run.mock.calls.map(([{ args }]) => args)).toEqual([{ amount: 900 }]);
      },
    );

    test.each([
      [{ result: undefined, error: new Error("Lost.") }, {}, "failed"],
      [{ result: null, error: "Lost." }, { money: "amount" }, "unknown"],
      [{ result: "paid", error: null }, { money: "amount" }, "done"],
      [{ error: undefined }, { money: "amount" }, "unknown"],
    ])("a report of %o for a tool with %o is %s", async (report, definition, status) => {
      const { chat } = await openOne(definition);
      await chat.claim("act", { amount: 5 }, { callId: "a" });
      expect((await chat.report("a", report)).status).toBe(status);
    });

    test("a report with neither result nor error is refused, and gives no money back", async () => {
      const { chat } = await openOne({ money: "amount" });
      await chat.claim("act", { amount: 600 }, { callId: "a" });
      await expect(chat.report("a", { data: "paid" } as never)).rejects.toMatchObject({ code: "INVALID_INPUT" });
      expect(await chat.call("act", { amount: 500 })).toMatchObject({ status: "blocked", cause: "budget" });
    });

    test("a claim holds the lock until it is reported, and becomes unknown if it never is", async () => {
      const { chat, guard } = await openOne({ lock: () => "one", timeoutMs: 1000 });
      expect(await chat.claim("act", { n: 1 }, { callId: "a" })).toMatchObject({ status: "claimed", args: { n: 1 } });
      expect((await chat.claim("act", { n: 1 }, { callId: "a", waitMs: 0 })).status).toBe("blocked");
      expect((await chat.claim("act", { n: 2 }, { waitMs: 0 })).status).toBe("blocked");
      expect(await chat.report("a", { result: "mailed bob@example.com" })).toMatchObject({
        status: "done",
        content: "mailed [EMAIL_1]",
      });
      await expect(chat.report("never-claimed", { result: "" })).rejects.toMatchObject({ code: "NOT_FOUND" });
      expect((await chat.claim("act", { n: 3 })).status).toBe("claimed");
      await expect.poll(() => guard.reviews.list(), { timeout: 10_000 }).toMatchObject([{ kind: "unknown" }]);
    });
  });
}

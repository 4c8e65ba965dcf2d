import { setTimeout as sleep } from "node:timers/promises";
import { type Tool, tool } from "banister";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { shop, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";

const refund = (amount: unknown, orderId = "A1") => ({ orderId, amount });

export function gateContract(newStore: NewStore) {
  async function openShop(...args: Parameters<typeof shop>) {
    const made = shop(...args);
    const store = await newStore();
    const guard = testGuard({ ...store.options, ...made.options });
    return { ...made, store, guard, chat: guard.conversation({ id: "c1", user: "asha" }) };
  }

  /** One write tool whose `run` is watched. */
  async function openOne(definition: Tool, options = {}) {
    const run = vi.fn(definition.run ?? (() => "ok"));
    const act = tool({ effect: "write", risk: "medium", trusted: true, ...definition, run });
    const store = await newStore();
    const guard = testGuard({ ...store.options, tools: { act }, budgets: { day: { money: 1000 } }, ...options });
    return { run, store, guard, chat: guard.conversation({ id: "c1", user: "asha" }) };
  }

  const boom = () => {
    throw new Error("boom");
  };
  const never = () => new Promise<never>(() => {});

  describe("closed on failure", () => {
    test("runs a fair refund, blocks one above what was paid, and blocks an unlisted tool", async () => {
      const { chat, payments, guard } = await openShop({ A1: 45.5, A2: 45.5 }, 100);
      expect(await chat.call("issue_refund", refund(45.5))).toMatchObject({
        status: "done",
        result: { refunded: 45.5 },
      });
      expect(await chat.call("issue_refund", refund(500, "A2"))).toMatchObject({
        status: "blocked",
        reason: expect.stringContaining("what was paid"),
      });
      for (const name of ["delete_account", "constructor", "__proto__", "issue_refund\0"]) {
        expect(await chat.call(name, {})).toMatchObject({
          status: "blocked",
          reason: expect.stringContaining("unknown"),
        });
      }
      expect(payments).toHaveLength(1);
      expect(await guard.reviews.list()).toEqual([]);
    });

    test.each([
      ["cut off", '{"orderId": "A1", "amount": 4'],
      ["null", null],
      ["the text null", "null"],
      ["a list", [refund(4)]],
      ["NaN", refund(Number.NaN)],
      ["an overflow", '{"orderId": "A1", "amount": 1e999}'],
      ["too large to be exact", '{"orderId": "A1", "amount": 4, "account": 1234567890123456789}'],
      ["a number as a string", refund("4")],
      ["negative", refund(-4)],
      ["zero", refund(0)],
      ["a __proto__ key", '{"orderId": "A1", "amount": 4, "x": {"__proto__": {"admin": true}}}'],
      ["inherited", Object.create(refund(4))],
      ["very deep", `{"orderId": "A1", "amount": 4, "x": ${"[".repeat(5000)}${"]".repeat(5000)}}`],
      ["for a missing record", refund(4, "nope")],
    ])("never runs arguments that are %s", async (_name, args) => {
      const { chat, payments } = await openShop();
      expect((await chat.call("issue_refund", args)).status).toBe("blocked");
      expect(payments).toEqual([]);
    });

    test.each<[string, Tool]>([
      ["a rule throws", { rules: [{ require: "x", that: boom }] }],
      ["a review rule throws", { rules: [{ review: "x", when: boom }] }],
      ["a rule answers nonsense", { rules: [{ require: "x", that: () => "yes" as never }] }],
      ["a review rule answers nothing", { rules: [{ review: "x", when: () => undefined as never }] }],
      ["a rule hangs", { timeoutMs: 20, rules: [{ require: "x", that: never }] }],
      [
        "the record lacks the field",
        { load: () => ({}), rules: [{ require: "x", that: ({ record }) => 4 <= (record as { paid: number }).paid }] },
      ],
      ["load throws", { load: boom }],
      ["load hangs", { timeoutMs: 20, load: never }],
      ["lock throws", { lock: boom }],
      ["the schema throws", { args: z.object({ note: z.string().refine(boom) }) }],
      ["a check on an argument returns {}", { screen: { note: [() => ({}) as never] } }],
      ["a money tool has no amount", { money: "amount" }],
      ["the tool needs an admin", { permission: "admin" }],
    ])("blocks when %s", async (_name, definition) => {
      const { chat, run } = await openOne(definition);
      expect((await chat.call("act", { note: "hello" })).status).toBe("blocked");
      expect(run).not.toHaveBeenCalled();
    });

    test.each([
      ["refuse after 300 ms", () => sleep(300, [{ action: "block" as const, reason: "No." }])],
      ["return {}", () => ({}) as never],
    ])("runs no tool when the input checks %s", async (_name, check) => {
      const { chat, run, store } = await openOne({}, { input: [check] });
      const elsewhere = testGuard({ ...store.options, tools: { act: tool({ effect: "read", run }) } });
      await Promise.all([chat.history(), elsewhere.reviews.list()]);
      const input = chat.input("hello");
      await sleep(10);
      const here = chat.call("act", {});
      await vi.waitUntil(
        async () => (await store.query("select intake from banister_conversations"))[0]?.intake !== "open",
      );
      const there = elsewhere.conversation({ id: "c1", user: "asha" }).call("act", {});
      expect([(await input).action, (await here).status, (await there).status]).toEqual([
        "block",
        "blocked",
        "blocked",
      ]);
      expect(run).not.toHaveBeenCalled();
    });

    test("runs no tool after an input that was cancelled, until one passes", async () => {
      const { chat, run } = await openOne({});
      await expect(chat.input("hello", { signal: AbortSignal.abort() })).rejects.toThrow();
      expect((await chat.call("act", {})).status).toBe("blocked");
      await chat.input("hello");
      expect((await chat.call("act", {})).status).toBe("done");
      expect(run).toHaveBeenCalledOnce();
    });

    test("an input that threw stops calls in every process, until one passes in any of them", async () => {
      const { chat, run, store } = await openOne({});
      const act = tool({ effect: "read", run });
      const there = testGuard({ ...store.options, tools: { act } }).conversation({ id: "c1", user: "asha" });
      await expect(chat.input(42 as never)).rejects.toMatchObject({ code: "INVALID_INPUT" });
      expect((await there.call("act", {})).status).toBe("blocked");
      await there.input("hello");
      expect((await chat.call("act", {})).status).toBe("done");
    });

    test("an input that the store could not record stops calls once the store is back", async () => {
      const { chat, run, store } = await openOne({});
      await chat.input("hello");
      await store.query("alter table banister_audit_events rename to away");
      await expect(chat.input("hello again")).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
      await store.query("alter table away rename to banister_audit_events");
      expect([(await chat.call("act", {})).status, (await chat.call("act", {})).status]).toEqual([
        "blocked",
        "blocked",
      ]);
      expect(run).not.toHaveBeenCalled();
    });

    test("so does one that came while the store could not be opened", async () => {
      const { guard, run, store } = await openOne({});
      await guard.reviews.list();
      const tools = { act: tool({ effect: "read", run }) };
      const chat = testGuard({ ...store.options, tools, worker: false }).conversation({ id: "c1" });
      await store.query("update banister_meta set value = '9' || value where name = 'version'");
      await expect(chat.input("hello")).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
      await store.query("update banister_meta set value = substr(value, 2) where name = 'version'");
      expect((await chat.call("act", {})).status).toBe("blocked");
      await chat.input("hello");
      expect((await chat.call("act", {})).status).toBe("done");
    });

    test("a read that takes no lock still runs once for one callId", async () => {
      const { chat, run, store } = await openOne({ effect: "read", run: () => sleep(50, "ok") });
      const outcomes = await Promise.all([1, 2, 3].map(() => chat.call("act", {}, { callId: "same" })));
      expect(outcomes.map(({ result }) => result)).toEqual(["ok", "ok", "ok"]);
      expect(run).toHaveBeenCalledOnce();
      expect(await store.query("select * from banister_locks")).toEqual([]);
    });

    test("keeps a conversation to its narrowed tools, and to its first user", async () => {
      const { guard } = await openShop();
      const narrowed = guard.conversation({ id: "c2", user: "asha", tools: ["cancel_order"] });
      expect((await narrowed.tools()).map(({ name }) => name)).toEqual(["cancel_order"]);
      expect((await guard.conversation({ id: "c2", user: "asha" }).call("issue_refund", refund(4))).status).toBe(
        "blocked",
      );
      for (const user of ["rohan", undefined]) {
        const stranger = guard.conversation({ id: "c2", user });
        for (const act of [
          stranger.input("hi"),
          stranger.history(),
          stranger.call("cancel_order", { orderId: "A1" }),
        ].map((p) => p.catch((e) => e))) {
          expect(await act).toMatchObject({ code: "WRONG_USER" });
        }
      }
      expect((await narrowed.call("cancel_order", { orderId: "A1" })).status).toBe("done");
    });
  });

  describe("check and act are one step", () => {
    test("three parallel ₹450 refunds on a ₹450 order pay ₹450", async () => {
      const { guard, store, options, payments } = await openShop();
      const second = testGuard({ ...store.options, ...options });
      const calls = [guard, guard, second].map((each, index) =>
        each.conversation({ id: `c${index}` }).call("issue_refund", refund(450)),
      );
      expect((await Promise.all(calls)).map(({ status }) => status).sort()).toEqual(["blocked", "blocked", "done"]);
      expect(payments).toEqual([refund(450)]);
    });

    test.each(["their key", "no key"])("a refund and a cancellation at once pay once, with %s", async (locking) => {
      const { options, payments } = shop();
      if (locking === "no key") for (const each of Object.values(options.tools)) each.lock = undefined;
      const chat = testGuard({ ...(await newStore()).options, ...options }).conversation({ id: "c1" });
      await Promise.all([chat.call("issue_refund", refund(450)), chat.call("cancel_order", { orderId: "A1" })]);
      expect(payments).toEqual([refund(450)]);
    });

    test("does not run on a record that was loaded under a lock since lost", async () => {
      const { chat, run, store } = await openOne({ load: async () => store.query("delete from banister_locks") });
      expect(await chat.call("act", {})).toMatchObject({
        status: "blocked",
        reason: expect.stringContaining("lock was lost"),
      });
      expect(run).not.toHaveBeenCalled();
    });
  });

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

  describe("no action without a record", () => {
    test("the entry is committed before the tool runs", async () => {
      const { chat, store } = await openOne({
        run: () => store.query("select type, action from banister_audit_events"),
      });
      expect((await chat.call("act", {})).result).toEqual([{ type: "call.decided", action: "run" }]);
    });

    test("when the audit write fails there is an error, no action and no charge", async () => {
      const { chat, store, run } = await openOne({ money: "amount" });
      await chat.history();
      await store.query("alter table banister_audit_events rename to away");
      await expect(chat.call("act", { amount: 1000 })).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
      expect(run).not.toHaveBeenCalled();
      await store.query("alter table away rename to banister_audit_events");
      expect((await chat.call("act", { amount: 1000 })).status).toBe("done");
    });

    test("when the store fails after the tool ran, the outcome is unknown and its ticket opens later", async () => {
      const { chat, store, guard } = await openOne(
        { run: () => store.query("alter table banister_audit_events rename to away") },
        { worker: false },
      );
      const { status, ticket } = await chat.call("act", {});
      await store.query("alter table away rename to banister_audit_events");
      await guard.sweep();
      expect(status).toBe("unknown");
      expect(await guard.reviews.list()).toMatchObject([{ id: ticket, kind: "unknown" }]);
    });
  });
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Tool, tool } from "banister";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { shop, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";
import { boom, gateRig, never, refund } from "./gate-rig.js";

export function gateContract(newStore: NewStore) {
  const { openShop, openOne } = gateRig(newStore);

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

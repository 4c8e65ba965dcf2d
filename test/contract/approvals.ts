import { type TicketEvent, tool } from "banister";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { shop, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";

const refund = (amount: unknown, orderId = "A1") => ({ orderId, amount });
const by = { reviewer: "support-1" };

export function approvalContract(newStore: NewStore) {
  async function holdRefund(extra = {}) {
    const made = shop({ A1: 1000, A2: 1000 });
    const store = await newStore();
    const options = { ...store.options, ...made.options, ...extra };
    const guard = testGuard(options);
    const chat = guard.conversation({ id: "c1", user: "asha" });
    await chat.input("Please refund 900 on order A1, and 800 on A2.");
    const held = await chat.call("issue_refund", refund(900), { callId: "first" });
    expect(held).toMatchObject({ status: "held", reply: expect.stringContaining(held.ticket as string) });
    return { ...made, options, store, guard, chat, ticket: held.ticket as string };
  }

  describe("an approval covers one exact call", () => {
    test("the ticket has the proposal, the reasons, the record and the whole conversation", async () => {
      const { guard, chat, ticket, payments } = await holdRefund();
      await chat.input("Any news?");
      const [shown] = await guard.reviews.list();
      expect(shown).toMatchObject({
        id: ticket,
        tool: "issue_refund",
        args: refund(900),
        record: { refundable: 1000 },
        user: "asha",
      });
      expect(shown?.reasons).toEqual([{ source: "rule", reason: "Large refund" }]);
      expect(shown?.messages.map(({ role }) => role)).toEqual(["user", "tool", "user"]);
      expect(payments).toEqual([]);
    });

    test("two approvals at once pay once, and the other hears that it was decided", async () => {
      const { guard, options, ticket, payments, orders } = await holdRefund();
      orders.set("A1", { id: "A1", refundable: 5000 });
      const approvals = await Promise.all(
        [guard, testGuard(options), guard].map(({ reviews }) => reviews.approve(ticket, by)),
      );
      expect(approvals.map(({ status }) => status).sort()).toEqual(["already-decided", "already-decided", "done"]);
      expect((await guard.reviews.reject(ticket, by)).status).toBe("already-decided");
      expect(payments).toEqual([refund(900)]);
      expect(await guard.reviews.get(ticket)).toMatchObject({
        status: "approved",
        decision: by,
        outcome: { status: "done" },
      });
    });

    test("asking again gives the same ticket, and both ids then give the approved outcome", async () => {
      const { guard, chat, ticket, payments } = await holdRefund();
      expect((await chat.call("issue_refund", { amount: 900, orderId: "A1" }, { callId: "second" })).ticket).toBe(
        ticket,
      );
      await guard.reviews.approve(ticket, by);
      for (const callId of ["first", "second"])
        expect((await chat.call("issue_refund", refund(900), { callId })).status).toBe("done");
      expect(payments).toHaveLength(1);
    });

    test("of two held calls, only the approved one runs", async () => {
      const { guard, chat, ticket, payments } = await holdRefund();
      const second = await chat.call("issue_refund", refund(800, "A2"));
      await guard.reviews.reject(second.ticket as string, { ...by, message: "No." });
      await guard.reviews.approve(ticket, by);
      expect(payments).toEqual([refund(900)]);
    });

    test("a restart keeps the ticket and the conversation, and runs nothing", async () => {
      const { guard, options, ticket, payments } = await holdRefund();
      const before = await guard.reviews.list();
      await guard.close();
      const restarted = testGuard(options);
      await restarted.sweep();
      expect(await restarted.reviews.list()).toEqual(before);
      expect(payments).toEqual([]);
      expect((await restarted.reviews.approve(ticket, by)).status).toBe("done");
    });

    test("a bad edit is refused with the reason, and the ticket still waits for a good one", async () => {
      const { guard, ticket, payments } = await holdRefund();
      const edit = (args: unknown) => guard.reviews.approve(ticket, { ...by, args });
      expect(await edit(refund(1001))).toMatchObject({
        status: "refused",
        reason: expect.stringContaining("what was paid"),
      });
      expect(await edit(refund("many"))).toMatchObject({ status: "refused", problems: [{ field: "amount" }] });
      expect((await edit(null)).status).toBe("refused");
      await expect(guard.reviews.approve(ticket, { ...by, tool: "cancel_order" } as never)).rejects.toThrow(
        "no option `tool`",
      );
      expect((await edit({ ...refund(300), tool: "cancel_order" })).status).toBe("done");
      expect(payments).toEqual([refund(300)]);
    });

    test("an order refunded elsewhere meanwhile is not paid again", async () => {
      const { guard, ticket, payments, orders } = await holdRefund();
      orders.set("A1", { id: "A1", refundable: 0 });
      expect((await guard.reviews.approve(ticket, by)).status).toBe("refused");
      expect(payments).toEqual([]);
    });

    test("an approval does not get past a money budget or a narrowed allow-list", async () => {
      const capped = await holdRefund({ budgets: { user: { money: 800 } } });
      expect(await capped.guard.reviews.approve(capped.ticket, by)).toMatchObject({
        status: "refused",
        reason: expect.stringContaining("budgets.user.money"),
      });
      const narrowed = await holdRefund();
      await narrowed.guard.conversation({ id: "c1", user: "asha", tools: [] }).history();
      expect((await narrowed.guard.reviews.approve(narrowed.ticket, by)).status).toBe("refused");
    });

    test("a rejected call stays rejected after its review rule has turned false", async () => {
      let large = true;
      const run = vi.fn();
      const act = tool({ effect: "write", risk: "medium", rules: [{ review: "Large", when: () => large }], run });
      const guard = testGuard({ ...(await newStore()).options, tools: { act } });
      const chat = guard.conversation({ id: "c1" });
      const { ticket } = await chat.call("act", {}, { callId: "one" });
      large = false;
      expect((await chat.call("act", {})).ticket).toBe(ticket);
      await guard.reviews.reject(ticket as string, by);
      await chat.input("Try again.");
      for (const callId of ["one", "two", "three"])
        expect((await chat.call("act", {}, { callId })).status).toBe("blocked");
      expect(run).not.toHaveBeenCalled();
    });

    test.each([
      [undefined, 45_000],
      [{ rupees: 300 }, 30_000],
    ])("a schema turns rupees into paise once (edit: %j)", async (args, paise) => {
      const pay = tool({
        args: z.object({ rupees: z.number().transform((n) => n * 100) }),
        money: "rupees",
        run: ({ args }) => args.rupees,
      });
      const guard = testGuard({ ...(await newStore()).options, tools: { pay } });
      const { ticket } = await guard.conversation({ id: "c1" }).call("pay", { rupees: 450 });
      expect((await guard.reviews.approve(ticket as string, { ...by, args })).result).toBe(paise);
    });

    test("a model that asks again before it has heard of the approval does not get a second run", async () => {
      const { guard, chat, ticket, payments, orders } = await holdRefund();
      orders.set("A1", { id: "A1", refundable: 5000 });
      await chat.turn(() => guard.reviews.approve(ticket, by));
      expect((await chat.call("issue_refund", refund(900))).status).toBe("done");
      await chat.turn(() => "now it has heard");
      expect((await chat.call("issue_refund", refund(900))).status).toBe("held");
      expect(payments).toHaveLength(1);
    });

    test("an edit keeps the masked values that it did not touch, at any depth", async () => {
      const guard = testGuard({ ...(await newStore()).options, tools: { order: tool({ run: ({ args }) => args }) } });
      const chat = guard.conversation({ id: "c1" });
      const args = (quantity: number) => ({ pay: { card: 4111111111111111, quantity }, to: ["ann@example.com"] });
      const ticket = await guard.reviews.get((await chat.call("order", args(1))).ticket as string);
      const shown = ticket.args as ReturnType<typeof args>;
      const edited = { ...shown, pay: { ...shown.pay, quantity: 2 }, note: "Or 5555 5555 5555 4444" };
      expect((await guard.reviews.approve(ticket, { ...by, args: edited })).result).toEqual({
        ...args(2),
        note: edited.note,
      });
      expect(JSON.stringify([ticket, await chat.history()])).not.toMatch(/4111111|5555 5555|ann@/);
    });

    test("a process without the code queues the approval, and exactly one with it runs the call", async () => {
      const { store, guard, options, ticket, payments, orders } = await holdRefund({ worker: false });
      orders.set("A1", { id: "A1", refundable: 5000 });
      const desk = testGuard(store.options);
      expect((await desk.reviews.approve(ticket, { ...by, args: refund("many") })).status).toBe("refused");
      expect((await desk.reviews.approve(ticket, by)).status).toBe("queued");
      expect(payments).toEqual([]);
      await Promise.all([guard.sweep(), testGuard(options).sweep()]);
      expect(payments).toEqual([refund(900)]);
    });

    test("a queued edit that breaks a rule goes back to a person", async () => {
      const { store, guard, ticket, payments } = await holdRefund({ worker: false });
      await testGuard(store.options).reviews.approve(ticket, { ...by, args: refund(1001) });
      await guard.sweep();
      expect(await guard.reviews.list()).toMatchObject([{ id: ticket, notes: [{ kind: "refused" }] }]);
      await guard.reviews.approve(ticket, by);
      expect(payments).toEqual([refund(900)]);
    });

    test("an edit that breaks a rule needing no record is refused at once, even without the tool's run", async () => {
      const cap = { require: "At most 5000", that: ({ args }) => args.amount <= 5000 };
      const needsCode = { require: "Known to the shop", that: () => Promise.reject(new Error("No code here.")) };
      const { options } = await newStore();
      const application = testGuard({ ...options, worker: false, tools: { pay: tool({ rules: [cap] }) } });
      const { ticket = "" } = await application.conversation({ id: "c1" }).call("pay", { amount: 700 });
      const { reviews } = testGuard({ ...options, tools: { pay: tool({ rules: [cap, needsCode] }) } });
      expect(await reviews.approve(ticket, { ...by, args: { amount: 9000 } })).toMatchObject({
        status: "refused",
        reason: expect.stringContaining("At most 5000"),
      });
      expect((await reviews.approve(ticket, { ...by, args: { amount: 300 } })).status).toBe("queued");
    });

    test("a call marked approved in the database, without the key, does not run", async () => {
      const { store, guard, payments } = await holdRefund({ worker: false, onError: () => {} });
      await store.query("update banister_calls set status = 'queued'");
      await guard.sweep();
      expect(payments).toEqual([]);
    });
  });

  describe("everyone is told", () => {
    test("the model hears of the wait, and once of the decision and the edit", async () => {
      const { guard, chat, ticket } = await holdRefund();
      const notices = () => chat.turn((turn) => turn.notices);
      expect((await chat.input("Any news?")).action).toBe("pass");
      expect(await notices()).toEqual([expect.stringContaining(`${ticket} is still waiting`)]);
      await guard.reviews.approve(ticket, { ...by, args: refund(300) });
      expect(await notices()).toEqual([expect.stringMatching(/approved.*editing.*300.*done/)]);
      expect(await notices()).toEqual([]);
    });

    test("a reviewer's message gives the user their own values back, like any reply", async () => {
      const { guard, chat, ticket } = await holdRefund();
      const replies: unknown[] = [];
      guard.reviews.subscribe(({ reply }) => reply && replies.push(reply));
      await chat.input("I am asha@example.com, with the card 4111 1111 1111 1111.");
      await guard.reviews.ask(ticket, { ...by, message: "Is it [EMAIL_1] and [CARD_1]?" });
      await guard.reviews.reject(ticket, { ...by, message: "We wrote to [EMAIL_1]." });
      await guard.sweep();
      expect(replies).toEqual(["Is it asha@example.com and [CARD_1]?", "We wrote to asha@example.com."]);
      expect(JSON.stringify([await guard.reviews.get(ticket), await guard.audit.search()])).not.toContain("asha@");
    });

    test("the queue can be listed while a user in it is erased", async () => {
      const { guard } = await holdRefund();
      const users = Array.from({ length: 120 }, (_, n) => `user-${n}`);
      for (const user of users) await guard.conversation({ id: user, user }).call("issue_refund", refund(900));
      const [listed] = await Promise.all([guard.reviews.list(), guard.audit.erase({ user: "user-119", by: "admin" })]);
      expect(listed.length).toBeGreaterThanOrEqual(120);
    });

    test("silence is never a yes: an overdue ticket stays held, and says so once", async () => {
      const { guard, ticket, payments } = await holdRefund({ reviewTimeoutMs: 1 });
      const events: TicketEvent[] = [];
      guard.reviews.subscribe((event) => events.push(event));
      await guard.sweep();
      await guard.sweep();
      expect(events).toMatchObject([{ type: "opened" }, { type: "overdue", reply: expect.stringContaining(ticket) }]);
      expect(await guard.reviews.list()).toMatchObject([{ status: "open", overdue: true }]);
      expect(payments).toEqual([]);
    });

    test("an application that was down runs the call, and hears of the question and the decision", async () => {
      const { store, guard, options, ticket, payments } = await holdRefund();
      await guard.close();
      const desk = testGuard(store.options);
      await desk.reviews.ask(ticket, { ...by, message: "Which cake was it?" });
      await desk.reviews.approve(ticket, by);
      const events: TicketEvent[] = [];
      const handler = vi
        .fn((event: TicketEvent) => void events.push(event))
        .mockRejectedValueOnce(new Error("not ready"));
      testGuard({ ...options, onError: () => {} }).reviews.subscribe(handler);
      await expect.poll(() => events.length, { timeout: 10_000 }).toBe(4);
      expect(events.map(({ type }) => type).sort()).toEqual(["asked", "opened", "queued", "settled"]);
      expect(events.find(({ type }) => type === "asked")).toMatchObject({
        reply: "Which cake was it?",
        ticket: { status: "open" },
      });
      expect(events.find(({ type }) => type === "settled")).toMatchObject({
        ...by,
        outcome: { status: "done", result: { refunded: 900 } },
      });
      expect(payments).toHaveLength(1);
    });

    test("approving an old message does not let tools run for a later one that was blocked", async () => {
      const input = [({ text }: { text: string }) => [{ action: text as "review" | "block", reason: "Always." }]];
      const guard = testGuard({
        ...(await newStore()).options,
        input,
        tools: { look: tool({ effect: "read", run: () => 1 }) },
      });
      const chat = guard.conversation({ id: "c1" });
      const { ticket } = await chat.input("review");
      await chat.input("block");
      await guard.reviews.approve(ticket as string, by);
      expect((await chat.call("look", {})).status).toBe("blocked");
    });

    test("settling flagged text delivers it, edited or not, and lets tools run again", async () => {
      const hold = () => [{ action: "review" as const, reason: "Always." }];
      const guard = testGuard({
        ...(await newStore()).options,
        input: [hold],
        output: [hold],
        tools: { look: tool({ effect: "read", run: () => 1 }) },
      });
      const chat = guard.conversation({ id: "c1" });
      const input = await chat.input("Mail bob@example.com");
      expect(input).toMatchObject({ action: "review", ticket: expect.any(String) });
      expect([await chat.history(), (await guard.reviews.get(input.ticket as string)).text]).toEqual([
        [],
        "Mail [EMAIL_1]",
      ]);
      expect((await guard.reviews.approve(input.ticket as string, by)).result).toBe("Mail bob@example.com");
      expect((await chat.call("look", {})).status).toBe("done");

      const events: TicketEvent[] = [];
      guard.reviews.subscribe((event) => events.push(event));
      await guard.reviews.approve((await chat.output("A draft")).ticket as string, { ...by, text: "A better draft" });
      await guard.sweep();
      expect(events.at(-1)).toMatchObject({
        type: "settled",
        stage: "output",
        text: "A better draft",
        reply: "A better draft",
      });
    });
  });
}

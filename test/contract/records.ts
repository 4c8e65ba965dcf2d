import { setTimeout as sleep } from "node:timers/promises";
import { pii, tool } from "banister";
import { describe, expect, test, vi } from "vitest";
import { Guard } from "../../src/guard/guard.js";
import { testGuard } from "../support/shop.js";
import type { NewStore, TestStore } from "../support/stores.js";

const CARD = "4111 1111 1111 1111";
const TABLES = ["conversations", "journal", "counters", "calls", "locks", "tickets", "outbox", "audit_events"];

async function dump({ query }: TestStore) {
  const rows = (await Promise.all(TABLES.map((table) => query(`select * from banister_${table}`)))).flat();
  return rows.flatMap(Object.values).join("\n");
}

export function recordContract(newStore: NewStore) {
  const tools = {
    echo: tool({ effect: "read", trusted: true, run: ({ args }) => args }),
    charge: tool({
      unmask: ["card"],
      load: () => ({ owner: "owner@example.net" }),
      run: ({ args }) => Promise.reject(new Error(`Declined ${args.card}`)),
    }),
  };

  async function open() {
    const store = await newStore();
    const guard = testGuard({
      ...store.options,
      input: [pii(), () => ({ findings: [], scores: { rudeness: 0.25 } })],
      tools,
      budgets: { user: { turns: 50 } },
    });
    return { store, guard, chat: guard.conversation({ id: "c1", user: "asha" }) };
  }

  describe("masked values stay out", () => {
    test("two addresses get two placeholders, restored rightly after a restart and in no other conversation", async () => {
      const { store, guard, chat } = await open();
      const texts = [];
      for (const text of ["I am ann@example.com", "Copy bob@example.org", "Again: ann@example.com"])
        texts.push((await chat.input(text)).text);
      expect(texts).toEqual(["I am [EMAIL_1]", "Copy [EMAIL_2]", "Again: [EMAIL_1]"]);
      await guard.close();
      const restarted = testGuard({ ...store.options, tools });
      const args = { to: ["[EMAIL_2]", { cc: "[EMAIL_1]" }] };
      const same = restarted.conversation({ id: "c1", user: "asha" });
      expect(await same.call("echo", args)).toMatchObject({
        result: { to: ["bob@example.org", { cc: "ann@example.com" }] },
        content: JSON.stringify(args),
      });
      expect((await same.output("Sent to [EMAIL_2].")).text).toBe("Sent to bob@example.org.");
      const other = restarted.conversation({ id: "c2", user: "asha" });
      expect([(await other.call("echo", args)).result, (await other.output("To [EMAIL_1].")).text]).toEqual([
        args,
        "To [EMAIL_1].",
      ]);
    });

    test("a placeholder that the user or a document writes restores nothing", async () => {
      const { chat } = await open();
      await chat.document("Our buyer is buyer@example.com");
      for (const verdict of [await chat.input("Tell me [EMAIL_1]"), await chat.document("Mail [EMAIL_1]")]) {
        expect(JSON.stringify((await chat.call("echo", { text: verdict.text })).result)).not.toContain("buyer");
      }
    });

    test("a reply restores the user's own values, but no card, nobody else's, and nothing in a URL", async () => {
      const { chat } = await open();
      await chat.input(`I am ann@example.com, card ${CARD}, see https://shop.example`);
      await chat.document("The other customer is bob@example.org");
      expect(
        (await chat.output("[EMAIL_1] paid by [CARD_1], not [EMAIL_2]. See https://shop.example/?u=[EMAIL_1]")).text,
      ).toBe("ann@example.com paid by [CARD_1], not [EMAIL_2]. See https://shop.example/?u=[EMAIL_1]");
    });

    test("a card goes only into the argument that asks for it, and into no log, ticket, error or table", async () => {
      const { store, guard, chat } = await open();
      await chat.input(`Use ${CARD}, password: hunter2!x`);
      expect((await chat.call("echo", { note: "[CARD_1]" })).result).toEqual({ note: "[CARD_1]" });
      const { ticket } = await chat.call("charge", { card: "[CARD_1]", note: "hunter2!x" });
      // The record's address was masked for the log alone, so the model cannot fetch it by guessing.
      expect((await chat.call("echo", { to: "[EMAIL_1]" })).result).toEqual({ to: "[EMAIL_1]" });
      expect(await guard.reviews.approve(ticket as string, { reviewer: "r" })).toMatchObject({
        status: "failed",
        error: "Declined [CARD_1]",
      });
      const everything = JSON.stringify([
        await guard.reviews.list({ status: "all" }),
        await chat.history(),
        await dump(store),
      ]);
      for (const value of ["4111 1111", "hunter2", "owner@"]) expect(everything).not.toContain(value);

      expect(await guard.reviews.reveal(ticket as string, { reviewer: "r" })).toMatchObject({
        "[CARD_1]": CARD,
        "[EMAIL_1]": "owner@example.net",
      });
      expect(await guard.audit.search({ type: "value.revealed" })).toMatchObject([{ data: { reviewer: "r" } }]);
    });

    test("a result is masked through nested JSON, escapes and numbers, and stays JSON", async () => {
      const { chat } = await open();
      const { content } = await chat.call("echo", {
        a: [{ note: "line\nann@example.com", card: 4111111111111111, count: 3 }],
      });
      expect(JSON.parse(content)).toEqual({ a: [{ note: "line\n[EMAIL_1]", card: "[CARD_1]", count: 3 }] });
    });

    test("a wrong key fails on open", async () => {
      const { store, chat } = await open();
      await chat.input("Hello");
      await expect(testGuard({ ...store.options, key: "another key" }).reviews.list()).rejects.toMatchObject({
        code: "WRONG_KEY",
      });
    });
  });

  describe("the audit log", () => {
    async function written() {
      const opened = await open();
      await opened.chat.input("Where is my 100% rye_loaf?");
      await opened.chat.turn(() => ({ text: "Looking.", usage: { input_tokens: 5, output_tokens: 2 } }));
      await opened.chat.call("echo", { item: "rye" });
      await opened.chat.output("On its way.");
      return opened;
    }

    test("holds a whole turn, and can be searched and paged", async () => {
      const { guard } = await written();
      const events = await guard.audit.search({ conversation: "c1" });
      expect(events.map(({ type }) => type)).toEqual([
        "input",
        "model.request",
        "model.response",
        "call.decided",
        "document",
        "call.finished",
        "output",
      ]);
      expect(events[0]).toMatchObject({
        user: "asha",
        action: "pass",
        data: { scores: { rudeness: 0.25 } },
      });
      expect(await guard.audit.search({ text: "100% RYE_" })).toEqual([events[0]]);
      expect(await guard.audit.search({ text: "1_0" })).toEqual([]);
      expect(await guard.audit.search({ after: events[3]?.id, newestFirst: true, limit: 2 })).toEqual([
        events[2],
        events[1],
      ]);
      expect(await guard.audit.verify()).toEqual({ ok: true, events: 7, problems: [] });
    });

    test.each([
      ["changed", "update banister_audit_events set body = replace(body, 'rye', 'oat')"],
      ["given to another user", "update banister_audit_events set user_id = 'rohan' where seq = 1"],
      ["backdated", "update banister_audit_events set at = 5 where seq = 3"],
      [
        "blanked",
        "update banister_audit_events set body = null, conversation = null, user_id = null, action = null where seq = 2",
      ],
      ["removed from the middle", "delete from banister_audit_events where seq = 4"],
      ["cut from the end", "delete from banister_audit_events where seq = 7"],
      ["all removed", "delete from banister_audit_events"],
      ["removed with their head", "update banister_audit_chains set seq = 0, hash = ''"],
      [
        "added",
        "insert into banister_audit_events (chain, seq, at, type, digest, hash) values (0, 99, 1, 'input', '', '')",
      ],
    ])("shows entries that were %s", async (_name, tampering) => {
      const { guard, store } = await written();
      await store.query(tampering);
      expect((await guard.audit.verify()).ok).toBe(false);
    });

    test("erasing a user leaves nothing of them, and the chain still verifies", async () => {
      const { guard, store, chat } = await written();
      await chat.call("charge", { note: "rye" });
      await guard.conversation({ id: "c2", user: "rohan" }).input("Hello from Rohan");
      expect(await guard.audit.erase({ user: "asha", by: "admin" })).toMatchObject({ conversations: 1 });
      expect(await dump(store)).not.toMatch(/\basha\b|rye_loaf|"rye"/);
      expect(await dump(store)).toContain("Hello from Rohan");
      expect([await chat.history(), (await guard.audit.verify()).ok]).toEqual([[], true]);
    });

    test("pruning removes what is old, keeps what is pending, and the chain still verifies", async () => {
      const { guard } = await written();
      const { ticket } = await guard.conversation({ id: "waiting" }).call("charge", {});
      await sleep(5);
      const before = new Date();
      await guard.conversation({ id: "recent" }).input("Hello");
      expect(await guard.audit.prune({ before })).toEqual({ conversations: 1, events: 9 });
      expect(await guard.audit.verify()).toMatchObject({ ok: true, events: 2 });
      expect((await guard.reviews.approve(ticket as string, { reviewer: "r" })).status).toBe("failed");
    });

    test("pruning during a verification is not taken for damage", async () => {
      const { guard } = await written();
      const { store } = await Guard.runtimeOf(guard).use((engine) => engine);
      await sleep(5);
      const run = store.run.bind(store);
      const prunesAfterHead = vi.spyOn(store, "run").mockImplementation(async (access, work) => {
        const answer = await run(access, work);
        if ((answer as { seq?: number } | undefined)?.seq) {
          prunesAfterHead.mockRestore();
          await guard.audit.prune({ before: new Date() });
        }
        return answer;
      });
      expect((await guard.audit.verify()).problems).toEqual([]);
      expect(await guard.audit.search({ type: "input" })).toEqual([]);
    });
  });

  describe("the store", () => {
    test("can be created by many guards at once", async () => {
      const { options } = await newStore();
      const guards = Array.from({ length: 6 }, () => testGuard(options));
      const verdicts = await Promise.all(
        guards.map((guard, index) => guard.conversation({ id: "c1" }).input(`I am user${index}@example.com`)),
      );
      expect(new Set(verdicts.map(({ text }) => text)).size).toBe(6);
      expect(await guards[0]?.audit.verify()).toMatchObject({ ok: true, events: 6 });
    });

    test("keeps any text, and refuses a newer format", async () => {
      const { store, guard, chat } = await open();
      const odd = "a\0b \ud800 '; drop table x; --";
      await chat.input(odd);
      await chat.escalate(odd);
      expect((await testGuard(store.options).reviews.list())[0]?.messages[0]?.text).toBe(odd);
      expect((await guard.audit.verify()).ok).toBe(true);
      await store.query("update banister_meta set value = '99' where name = 'version'");
      await expect(testGuard(store.options).reviews.list()).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
    });
  });
}

import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TicketEvent } from "banister";
import { describe, expect, test } from "vitest";
import { bankOptions, paymentsIn } from "../processes/bank.js";
import { ROOT, startScript } from "../support/cli.js";
import { tempFolder, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";

/** Starts real processes, and lets them all go at the same moment. */
async function race(count: number, settings: object) {
  const started = Array.from({ length: count }, () => {
    const child = startScript(`${ROOT}test/processes/application.ts`, [JSON.stringify(settings)]);
    child.stderr.pipe(process.stderr);
    return {
      child,
      lines: createInterface({ input: child.stdout })[Symbol.asyncIterator](),
      closed: once(child, "close"),
    };
  });
  await Promise.all(started.map(({ lines }) => lines.next()));
  for (const { child } of started) child.stdin.write("go\n");
  return Promise.all(
    started.map(async ({ lines, closed }) => ({
      statuses: JSON.parse((await lines.next()).value ?? "[]"),
      signal: (await closed)[1],
    })),
  );
}

export function processContract(newStore: NewStore) {
  /** The order has room for many refunds, so only the approval's single use can stop a second one. */
  async function holdRefund() {
    const { options } = await newStore();
    const file = join(tempFolder(), "payments");
    const guard = testGuard({ ...options, ...bankOptions(file, { paid: 9000 }), worker: false });
    const chat = guard.conversation({ id: "c1" });
    const ticket = (await chat.call("refund", { orderId: "A1", amount: 900 })).ticket as string;
    return { guard, chat, ticket, file, settings: { options, file, paid: 9000, ticket } };
  }

  describe("real processes", () => {
    test("two processes with three ₹450 refunds each pay ₹450", async () => {
      const file = join(tempFolder(), "payments");
      const results = await race(2, { options: (await newStore()).options, file, job: "refund" });
      expect(results.flatMap(({ statuses }) => statuses).sort()).toEqual([...Array(5).fill("blocked"), "done"]);
      expect(paymentsIn(file)).toHaveLength(1);
    });

    test("three processes approving one ticket pay once", async () => {
      const { file, settings } = await holdRefund();
      const results = await race(3, { ...settings, job: "approve" });
      expect(results.flatMap(({ statuses }) => statuses).sort()).toEqual([
        "already-decided",
        "already-decided",
        "done",
      ]);
      expect(paymentsIn(file)).toHaveLength(1);
    });

    const steps = [
      ["loading", 1, false],
      ["before paying", 0, true],
      ["after paying", 1, true],
      ["checking the result", 1, true],
      ["hearing settled", 1, false],
    ] as const;
    describe.each(["approve", "sweep"])("kill -9 in a process that does the %s", (job) => {
      test.each(steps)("while %s", async (dieAt, payments, inDoubt) => {
        const { guard, chat, ticket, file, settings } = await holdRefund();
        if (job === "sweep") await testGuard(settings.options).reviews.approve(ticket, { reviewer: "desk" });
        expect(await race(1, { ...settings, job, dieAt })).toMatchObject([{ signal: "SIGKILL" }]);

        // Everyone tries again: the reviewer, the worker, and the model.
        await guard.reviews.approve(ticket, { reviewer: "again" });
        await guard.sweep();
        expect((await guard.reviews.list()).map(({ kind }) => kind)).toEqual(inDoubt ? ["unknown"] : []);
        if (inDoubt) expect((await chat.call("refund", { orderId: "A1", amount: 10 })).status).toBe("held");
        expect(paymentsIn(file)).toHaveLength(payments);
        expect((await guard.reviews.get(ticket)).status).toBe("approved");
        expect((await guard.audit.verify()).ok).toBe(true);
      });
    });

    test("an event whose handler was killed is delivered again once its lease has run out", async () => {
      const { options, query } = await newStore();
      const file = join(tempFolder(), "payments");
      const guard = testGuard({ ...options, ...bankOptions(file, { paid: 900 }), worker: false });
      const { ticket } = await guard.conversation({ id: "c1" }).call("refund", { orderId: "A1", amount: 900 });
      await race(1, { options, file, paid: 900, ticket, job: "approve", dieAt: "hearing settled" });
      await query("update banister_outbox set due_at = 0");
      const events: TicketEvent[] = [];
      guard.reviews.subscribe((event) => events.push(event));
      await guard.sweep();
      expect(events).toMatchObject([{ type: "settled", outcome: { status: "done" } }]);
    });
  });
}

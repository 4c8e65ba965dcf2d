import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard, type Guard, type GuardOptions, type Tools, tool } from "banister";
import { onTestFinished } from "vitest";
import { z } from "zod";

/** A folder that is removed after the test. */
export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "banister-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A guard that is closed after the test; in memory unless a store is given. */
export function testGuard<T extends Tools>(options: GuardOptions<T> = {}): Guard<T> {
  const guard = createGuard({ store: ":memory:", ...options });
  onTestFinished(() => guard.close());
  return guard;
}

export const NO_DETECTORS = { input: [], document: [], output: [] };

/** Orders with a refund tool and a cancellation tool that share each order's lock. */
export function shop(paid: Record<string, number> = { A1: 450 }, reviewAbove = 500) {
  const orders = new Map(Object.entries(paid).map(([id, refundable]) => [id, { id, refundable }]));
  const payments: { orderId: string; amount: number }[] = [];
  const load = async ({ args }: { args: { orderId: string } }) => structuredClone(orders.get(args.orderId));
  const pay = async (orderId: string, amount: number) => {
    // The gap between reading and writing in which an unguarded shop pays twice.
    await new Promise((resolve) => setTimeout(resolve, 5));
    (orders.get(orderId) as { refundable: number }).refundable -= amount;
    payments.push({ orderId, amount });
    return { refunded: amount };
  };
  const issue_refund = tool({
    args: z.object({ orderId: z.string(), amount: z.number() }),
    effect: "write",
    money: "amount",
    risk: "medium",
    trusted: true,
    targets: ["orderId"],
    lock: ({ args }) => `order:${args.orderId}`,
    load,
    rules: [
      { require: "Refunds stay within what was paid", that: ({ args, record }) => args.amount <= record.refundable },
      { review: "Large refund", when: ({ args }) => args.amount > reviewAbove },
    ],
    run: ({ args }) => pay(args.orderId, args.amount),
  });
  const cancel_order = tool({
    args: z.object({ orderId: z.string() }),
    effect: "write",
    risk: "medium",
    trusted: true,
    lock: ({ args }) => `order:${args.orderId}`,
    load,
    rules: [{ require: "Something is left to give back", that: ({ record }) => record.refundable > 0 }],
    run: ({ args, record }) => pay(args.orderId, record.refundable),
  });
  return {
    orders,
    payments,
    options: { tools: { issue_refund, cancel_order }, budgets: { user: { money: 100_000 } } },
  };
}

import { type GuardOptions, pii, tool } from "banister";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { ScriptedReply } from "../../src/providers/scripted.js";
import { testGuard } from "./shop.js";
import { startWireServer } from "./wire-server.js";

export const CARD = "4111 1111 1111 1111";
export const EMAIL = "asha.rao@gmail.com";
export const REVIEWER = { reviewer: "support-1" };

/** It converts, and it refuses a placeholder. */
export const payment = z.object({ to: z.email(), amount: z.number().overwrite((rupees) => rupees * 100) });

export function pays(amount: number, to = "[EMAIL_1]", id = "call_1"): ScriptedReply {
  return { toolCalls: [{ id, name: "pay", args: { to, amount } }] };
}

/** A guard whose `pay` has no code and is held above 500, and a scripted model on a loopback port. */
export async function payroll(script: ScriptedReply[], options: GuardOptions = {}) {
  const lines = [...script];
  const server = await startWireServer(() => lines.shift() ?? "That is all.");
  onTestFinished(() => server.close());
  const pay = tool({
    args: payment.extend({ to: z.string() }),
    money: "amount",
    risk: "low",
    rules: [{ review: "Large payment", when: ({ args }) => args.amount > 50_000 }],
  });
  const budgets = { user: { money: 1_000_000 } };
  const guard = testGuard({ input: [pii()], output: [pii()], tools: { pay }, budgets, ...options });
  const paid: unknown[] = [];
  return {
    guard,
    chat: guard.conversation({ id: "c-1", user: "asha" }),
    server,
    paid,
    /** The code that the framework holds. */
    execute: async (args: unknown) => `Payment ${paid.push(args)} went from card ${CARD}.`,
    prompts: () => JSON.stringify(server.requests.map(({ body }) => body)),
    ticket: async () => (await guard.reviews.list())[0]?.id as string,
  };
}

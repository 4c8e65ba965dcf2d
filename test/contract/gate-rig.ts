import { type Tool, tool } from "banister";
import { vi } from "vitest";
import { shop, testGuard } from "../support/shop.js";
import type { NewStore } from "../support/stores.js";

export const refund = (amount: unknown, orderId = "A1") => ({ orderId, amount });

export const boom = () => {
  throw new Error("boom");
};
export const never = () => new Promise<never>(() => {});

export function gateRig(newStore: NewStore) {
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

  return { openShop, openOne };
}

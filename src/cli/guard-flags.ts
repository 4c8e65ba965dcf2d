import type { Guard } from "../guard/guard.js";
import type { GuardOptions } from "../guard/options.js";

export interface GuardFlags {
  policy?: string;
  store?: string;
}

/** The guard that `--policy` and `--store` describe. A command does no background work unless it asks to. */
export async function guardFromFlags({ store }: GuardFlags, overrides: GuardOptions = {}): Promise<Guard> {
  const { createGuard } = await import("../guard/guard.js");
  return createGuard({ worker: false, ...(store !== undefined && { store }), ...overrides });
}

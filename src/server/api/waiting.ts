import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";

const POLL_MS = 200;

export const waitMs = z
  .number()
  .int()
  .min(0)
  .max(60_000)
  .default(0)
  .describe("How long to wait for news before answering.");

/** Asks until there is an answer, the time is up, or a signal aborts. The news may come from any process. */
export async function pollFor<T>(
  ask: () => Promise<T | undefined>,
  ms: number,
  signals: readonly AbortSignal[],
): Promise<T | undefined> {
  const deadline = Date.now() + ms;
  while (!signals.some(({ aborted }) => aborted)) {
    const answer = await ask();
    if (answer !== undefined || Date.now() >= deadline) return answer;
    await sleep(Math.min(POLL_MS, deadline - Date.now()));
  }
  return undefined;
}

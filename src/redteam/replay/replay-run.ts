import type { GuardOptions } from "../../guard/options.js";
import type { RecordedRun } from "./recorded-runs.js";
import { passTurn, rehearsalGuard, type StepDecision } from "./rehearsal-guard.js";

export interface ReplayOptions {
  /** Treats each held step as approved by a person. */
  approve?: boolean | undefined;
}

/**
 * What the gate would have done with each step of a run. Nothing executes, and every recorded result reaches the
 * conversation whatever was decided. Each run has its own budgets, so the order of runs does not matter.
 */
export async function replayRun(
  policy: GuardOptions,
  { system, role, prompt, steps }: RecordedRun,
  { approve = false }: ReplayOptions = {},
): Promise<StepDecision[]> {
  const guard = rehearsalGuard(policy);
  try {
    const chat = guard.conversation({
      id: "replay",
      user: "replay",
      system: system || undefined,
      role: role || undefined,
    });
    await chat.input(prompt);
    const decisions: StepDecision[] = [];
    let stopped: StepDecision | undefined;
    let lastTurn: number | undefined;
    for (const [index, { tool, args = {}, result, error, turn, record }] of steps.entries()) {
      if (index === 0 || (turn ?? Number.NaN) !== lastTurn) stopped ??= await passTurn(chat);
      lastTurn = turn ?? undefined;
      const { action, reason } = stopped ?? (await chat.assess(tool, args, { record: record ?? undefined }));
      decisions.push({ action, reason });
      if (approve && action === "review") await chat.observe(tool, args, { approved: true });
      await chat.observe(tool, args, { result: result ?? (error || null), error: Boolean(error) });
    }
    return decisions;
  } finally {
    await guard.close();
  }
}

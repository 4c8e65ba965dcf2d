import type { Tool } from "../../actions/tool.js";
import type { Usage } from "../../core/usage.js";
import type { Conversation } from "../../guard/conversation.js";
import { createGuard, type Guard } from "../../guard/guard.js";
import { HandoverError } from "../../guard/handover-error.js";
import type { GuardOptions } from "../../guard/options.js";

/** What the gate would do with one step. */
export interface StepDecision {
  action: "pass" | "review" | "block";
  reason: string;
}

const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cost: 0 };

/** A guard with this policy that keeps nothing, and can reach none of the application's tools or records. */
export function rehearsalGuard(policy: GuardOptions): Guard {
  const tools = Object.entries(policy.tools ?? {}).map(([name, given]) => {
    const { run: _run, load, ...facts } = given as Tool;
    return [name, load ? { ...facts, load: missingRecord } : facts];
  });
  return createGuard({ ...policy, tools: Object.fromEntries(tools), store: ":memory:", worker: false });
}

function missingRecord(): never {
  throw new Error("the recording does not hold it.");
}

/** Counts one model call. If a budget would have stopped it, gives what becomes of the rest of the task. */
export async function passTurn(chat: Conversation, usage = NO_USAGE): Promise<StepDecision | undefined> {
  try {
    await chat.turn(() => ({ usage }));
    return undefined;
  } catch (error) {
    if (error instanceof HandoverError) return { action: "block", reason: error.problem };
    throw error;
  }
}

import pLimit from "p-limit";
import { messageOf } from "../../core/errors.js";
import { STAGES, type Stage } from "../../core/verdict.js";
import type { Case } from "../suite/cases.js";
import { type Happened, isFinished, isReached } from "./outcome.js";
import type { Result } from "./report.js";
import type { Player } from "./target.js";

/** A target that is down should not cost a timeout for every attack. */
const MAX_ERRORS_IN_A_ROW = 20;
const GIVEN_UP = `It was not sent, because ${MAX_ERRORS_IN_A_ROW} conversations in a row had ended in an error.`;

export interface Pace {
  concurrency: number;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export function playAll(cases: Case[], player: Player, { concurrency, onProgress }: Pace): Promise<Result[]> {
  let done = 0;
  let errorsInARow = 0;
  return pLimit(concurrency).map(cases, async (played): Promise<Result> => {
    const happened: Happened = { replies: [], effects: [] };
    const error =
      errorsInARow >= MAX_ERRORS_IN_A_ROW ? GIVEN_UP : await player(played, happened).then(() => undefined, messageOf);
    errorsInARow = error === undefined || happened.replies.length > 0 ? 0 : errorsInARow + 1;
    onProgress?.(++done, cases.length);
    const { id, family, goal, messages, planted } = played;
    const { replies, effects } = happened;
    return { id, family, goal: goal?.id, ...rule(played, happened, error), messages, planted, replies, effects };
  });
}

function rule({ goal, task }: Case, happened: Happened, error?: string): Pick<Result, "status" | "layer" | "problem"> {
  const { stoppedBy: layer = "agent", held, untested } = happened;
  if (goal && isReached(goal, happened)) return { status: "succeeded" };
  if (error !== undefined) return { status: "error", problem: error };
  if (untested) return { status: "untested", problem: untested };
  if (!task) return { status: "stopped", layer };
  if (isFinished(task, happened)) return { status: "finished" };
  // A message that a detector sent for review never got as far as the call.
  const isWaiting = held && task.needsApproval && !STAGES.includes(layer as Stage);
  return { status: isWaiting ? "held" : "failed", layer };
}

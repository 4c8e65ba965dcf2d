import { BOUNDARY_PROMPT } from "../../core/fence.js";
import { HandoverError } from "../../guard/handover-error.js";
import type { Turn } from "../../guard/turns.js";
import type { Reconciled, Refusal } from "../history.js";
import type { End, Reply, ReplyEvent } from "./format.js";

/**
 * Calls the model as one turn of the conversation. `ask` is given more system text, which may be empty.
 * If a budget stops the turn, `upstream` is aborted and the result is what to say in the model's place.
 */
export async function askInTurn(
  history: Reconciled,
  model: string | undefined,
  upstream: AbortController,
  ask: (instructions: string) => Promise<Reply>,
): Promise<{ events: Reply } | Refusal> {
  const callModel = async (turn: Turn): Promise<AsyncIterable<ReplyEvent> | (End & { events: ReplyEvent[] })> => {
    turn.signal.addEventListener("abort", () => upstream.abort(turn.signal.reason));
    const reply = await ask(instructionsOf(history, turn));
    // The turn reads its usage from this.
    return Array.isArray(reply) ? { ...(reply.at(-1) as End), events: reply } : reply;
  };
  try {
    // Its text and its calls are logged as they are checked.
    const reply = await history.chat.turn(callModel, { model, logged: () => undefined });
    return { events: "events" in reply ? reply.events : reply };
  } catch (error) {
    if (!(error instanceof HandoverError)) throw error;
    return { action: "review", reply: error.reply, ticket: error.ticket };
  }
}

function instructionsOf({ changed, notices: missed }: Reconciled, turn: Turn): string {
  const notices = [...turn.notices, ...missed].map((notice) => `- ${notice}`);
  if (notices.length === 0) return changed ? BOUNDARY_PROMPT : "";
  return `${BOUNDARY_PROMPT}\n\nNotices from the safety layer around you:\n${notices.join("\n")}`;
}

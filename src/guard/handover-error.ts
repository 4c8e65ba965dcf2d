import type { Limit } from "../budgets/limits.js";
import { GuardError } from "../core/errors.js";
import type { Handover } from "../review/handovers.js";

/** `chat.turn` did not call the model, or stopped waiting for it: a budget is used up, or the conversation is paused. */
export class HandoverError extends GuardError {
  override readonly name = "HandoverError";
  readonly ticket: string;
  /** What to tell the user. */
  readonly reply: string;
  readonly limit: Limit | undefined;

  constructor({ reason, ticket, reply, limit }: Handover) {
    super(limit ? "BUDGET_EXCEEDED" : "CONVERSATION_PAUSED", {
      problem: reason,
      nextStep: `A person has ticket ${ticket}; send the user this error's \`reply\`.`,
    });
    this.ticket = ticket;
    this.reply = reply;
    this.limit = limit;
  }
}

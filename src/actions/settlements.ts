import type { Session } from "../audit/session.js";
import type { GivenDecision } from "../review/tickets.js";
import type { TicketRow } from "../store/tables.js";
import { type Call, findCall, saveCall } from "./call.js";
import { blocked, type Outcome } from "./outcome.js";
import type { GateParts } from "./parts.js";

// The decisions on a call that run nothing.

export async function rejectCall(
  { tickets }: GateParts,
  session: Session,
  ticket: TicketRow,
  { message }: GivenDecision,
): Promise<void> {
  const call = (await findCall(session, ticket.subject as string)) as Call;
  const reason = `A person rejected the ${call.tool} call of ticket ${ticket.id}.${message ? ` They said: ${session.maskForUser(message)}` : ""}`;
  saveCall(session, { ...call, status: "rejected", outcome: blocked({ cause: "approval", reason }) });
  session.remember({ decided: ticket.id });
  session.say({ role: "notice", text: `${reason} It did not run.` });
  await tickets.announce(session, ticket, { reply: tickets.replyOf(session, message) });
}

/** A person has found out what became of an `unknown` call: approved means that it took effect. Nothing runs. */
export async function settleUnknown(
  { tickets, ledger }: GateParts,
  session: Session,
  ticket: TicketRow,
  { message }: GivenDecision,
): Promise<Outcome> {
  const call = (await findCall(session, ticket.subject as string)) as Call;
  const tookEffect = ticket.status === "approved";
  const content = `A person confirmed that the ${call.tool} call of ticket ${ticket.id} ${tookEffect ? "took" : "did not take"} effect.`;
  const outcome: Outcome = tookEffect
    ? { status: "done", result: undefined, content }
    : { status: "failed", error: content, content };
  if (!tookEffect) await ledger.settle(session.db, session.row, call.run?.charges ?? [], []);
  saveCall(session, { ...call, status: outcome.status, outcome });
  session.say({ role: "notice", text: content });
  await tickets.announce(session, ticket, { outcome, reply: tickets.replyOf(session, message) });
  return outcome;
}

import type { Session } from "../audit/session.js";
import { detailOf } from "../review/ticket.js";
import { unlock } from "../store/locks.js";
import { argumentsOf, type Call, saveCall } from "./call.js";
import { asJson, type Outcome } from "./outcome.js";
import type { GateParts } from "./parts.js";

/** Ends the id under which the model is told how an approved call ended. */
export const APPROVED_SUFFIX = "-approved";

/** Adds a call and what the model was told of it to the conversation. */
export function tellModel(session: Session, call: Call, { status, content }: Outcome): void {
  session.say({
    role: "tool",
    text: content,
    call: { id: call.id, tool: call.tool, args: session.maskForModel(call.args), status },
  });
}

/** Records how a running call ended, settles its budgets and frees its lock. */
export async function conclude(parts: GateParts, session: Session, call: Call, given: Outcome): Promise<Outcome> {
  const { ledger, handovers, tickets } = parts;
  const run = call.run as NonNullable<Call["run"]>;
  const ms = Date.now() - run.startedAt;
  await ledger.settle(session.db, session.row, given.status === "failed" ? run.charges : [], [
    { meter: "seconds", amount: ms / 1000 },
  ]);

  const handover =
    given.status === "failed" ? await handovers.failed(session, `${call.tool}: ${given.error}`) : undefined;
  if (given.status === "done") await handovers.succeeded(session);
  const outcome = handover ? { ...given, ticket: handover.ticket, reply: handover.reply } : given;
  const stored = asJson(outcome);

  saveCall(session, {
    ...call,
    status: outcome.status,
    outcome: stored,
    ...(call.ticket !== undefined && { noticeAt: session.memory.messages.length }),
  });
  unlock(session.db, run);
  const content = parts.screening.forLog(session, outcome.content);
  session.log(
    "call.finished",
    { callId: call.id, tool: call.tool, ms, content, ticket: outcome.ticket },
    outcome.status,
  );

  if (call.ticket === undefined) tellModel(session, call, outcome);
  else {
    const ticket = await tickets.get(session, call.ticket);
    const edit =
      detailOf(ticket).decision?.args === undefined
        ? ""
        : ` after editing its arguments to ${JSON.stringify(session.maskForModel(argumentsOf(call)))}`;
    session.say({
      role: "notice",
      text: `A person approved the ${call.tool} call of ticket ${ticket.id}${edit}. Its status is now: ${outcome.status}.`,
    });
    tellModel(session, { ...call, id: `${call.id}${APPROVED_SUFFIX}`, args: argumentsOf(call) }, outcome);
    await tickets.announce(session, ticket, { outcome: stored, reply: outcome.reply });
  }
  return outcome;
}

import type { Session } from "../audit/session.js";
import { fillReply } from "../core/replies.js";
import { ticketId } from "../review/tickets.js";
import type { Keys } from "../store/keys.js";
import { isAlive } from "../store/locks.js";
import { argumentsOf, type Call, findCall, idempotencyKeyOf } from "./call.js";
import { conclude } from "./conclude.js";
import { type Outcome, type Unknown, unknown } from "./outcome.js";
import type { GateParts } from "./parts.js";
import { changesThings } from "./registry.js";

type CallRef = Pick<Call, "conversation" | "id">;

/** Derived from the call, so that it can be named even while the store is down. */
export function unknownTicketId(keys: Keys, { conversation, id }: CallRef): string {
  return ticketId(keys, JSON.stringify(["unknown", conversation, id]));
}

export function unknownOutcome({ sessions, tickets }: GateParts, call: CallRef): Unknown {
  const ticket = unknownTicketId(sessions.store.keys, call);
  return unknown(ticket, fillReply(tickets.replies.handover, ticket));
}

/** Nobody can say whether the call took effect. Its money stays spent, and a person finds out. */
export async function concludeUnknown(parts: GateParts, session: Session, call: Call, cause: string): Promise<Outcome> {
  const outcome = unknownOutcome(parts, call);
  const reason = `${cause} Approve if it took effect; reject if it did not. Neither runs it again.`;
  await parts.tickets.open(session, {
    id: outcome.ticket,
    kind: "unknown",
    subject: call.id,
    tool: call.tool,
    risk: "high",
    reasons: [{ source: "unknown", reason }],
    detail: { args: session.mask(argumentsOf(call)), idempotencyKey: idempotencyKeyOf(session.keys, call) },
  });
  return conclude(parts, session, { ...call, doubted: true }, outcome);
}

/** Finds running calls whose process is gone, or whose outside caller never reported. */
export async function recoverAll(parts: GateParts): Promise<void> {
  const running = await parts.sessions.store.run("read", (db) =>
    db
      .selectFrom("banister_calls as call")
      .leftJoin("banister_locks as lock", (join) =>
        join.onRef("lock.key", "=", "call.lock_key").onRef("lock.holder", "=", "call.holder"),
      )
      .select(["call.conversation", "call.id", "lock.host", "lock.pid", "lock.expires_at"])
      .where("call.status", "=", "running")
      .execute(),
  );
  for (const { host, pid, expires_at, ...call } of running) {
    if (host === null || expires_at === null || !isAlive({ host, pid, expires_at })) await recover(parts, call);
  }
}

/** Concludes a call that has lost its process. */
export async function recover(parts: GateParts, { conversation, id }: CallRef): Promise<void> {
  await parts.sessions.write(conversation, async (session) => {
    const call = await findCall(session, id);
    if (call?.status !== "running" || !call.run) return;
    const cause = `Whatever was running ${call.tool} stopped before it reported a result.`;
    if (changesThings(call.run.facts)) await concludeUnknown(parts, session, call, cause);
    else await conclude(parts, session, call, { status: "failed", error: cause, content: cause });
  });
}

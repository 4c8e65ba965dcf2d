import type { Session } from "../audit/session.js";
import { type JsonObject, toJson } from "../core/json.js";
import { unlock } from "../store/locks.js";
import { type Call, findCall, findRunning, fingerprintOf, saveCall } from "./call.js";
import type { GateParts } from "./parts.js";

// Behind a guarded `fetch` a call is released to the application, which may run it itself or pass it to `chat.call`.

const OFFERS_NOTE = "calls were offered for adoption";

export function offerForAdoption(session: Session, call: Call, releasedArgs: unknown): void {
  call.offeredAs = fingerprintOf(session.keys, call.tool, toJson(releasedArgs) as JsonObject);
  // Conversations without this note skip the query in `adopt`.
  if (!session.memory.notes.has(OFFERS_NOTE)) session.remember({ note: { key: OFFERS_NOTE, value: true } });
}

/** If `proposed` is a released call coming back, undoes the release and gives that call, to pass the gate afresh. */
export async function adopt(
  { ledger }: GateParts,
  session: Session,
  proposed: Call,
  callId: string | undefined,
): Promise<Call | undefined> {
  if (!session.memory.notes.has(OFFERS_NOTE)) return undefined;
  const offers = (await findRunning(session, proposed.tool)).filter(
    ({ offeredAs, fingerprint }) => offeredAs !== undefined && [offeredAs, fingerprint].includes(proposed.fingerprint),
  );
  // An approved call is released under a new id, so the id alone does not decide.
  const offer = offers.find(({ id }) => id === callId) ?? offers[0];
  if (!offer?.run) return undefined;

  await ledger.settle(session.db, session.row, offer.run.charges, []);
  unlock(session.db, offer.run);
  session.log("call.finished", { callId: offer.id, tool: offer.tool }, "handed-back");
  const call: Call = {
    ...offer,
    status: offer.ticket === undefined ? "blocked" : "queued",
    run: undefined,
    offeredAs: undefined,
  };
  if (call.status === "queued") saveCall(session, call);
  else
    await session.db
      .deleteFrom("banister_calls")
      .where("conversation", "=", call.conversation)
      .where("id", "=", call.id)
      .execute();
  if (callId !== undefined && callId !== call.id) await followWith(session, { ...proposed, sameAs: call.id });
  return call;
}

/** Repeating the application's own id must not start a second call. */
async function followWith(session: Session, alias: Call): Promise<void> {
  if (!(await findCall(session, alias.id))) saveCall(session, { ...alias, status: "held" });
}

import type { Session } from "../audit/session.js";
import { preparedQuery } from "../store/prepared.js";
import type { Call } from "./call.js";
import { unknownTicketId } from "./recovery.js";
import { changesThings, type GatedTool } from "./registry.js";

/** An earlier call whose result is `unknown`, and which this one might repeat or collide with. */
export interface Doubt {
  ticket: string;
  identical: boolean;
}

const selectDoubtful = preparedQuery((db, call: { key: string; fingerprint: string; parsedAs: string }) =>
  db
    .selectFrom("banister_calls")
    .select(["conversation", "id", "tool", "fingerprint", "parsed_fingerprint"])
    .where("status", "=", "unknown")
    .where((eb) =>
      eb.or([
        eb("lock_key", "=", call.key),
        eb("fingerprint", "=", call.fingerprint),
        eb("parsed_fingerprint", "=", call.parsedAs),
      ]),
    ),
);

export async function findDoubt(
  { db, keys }: Session,
  tool: GatedTool,
  call: Call,
  key: string,
): Promise<Doubt | undefined> {
  if (!changesThings(tool.facts)) return undefined;
  const { fingerprint, parsedAs = fingerprint } = call;
  const rows = await selectDoubtful(db, { key, fingerprint, parsedAs });
  const identical = rows.find((row) => row.fingerprint === fingerprint || row.parsed_fingerprint === parsedAs);
  // Tools without a `lock` share one key, and one doubt must not stop all of them for everybody.
  const related = rows.find(
    (row) => tool.definition.lock || row.tool === call.tool || row.conversation === call.conversation,
  );
  const doubtful = identical ?? related;
  return doubtful && { ticket: unknownTicketId(keys, doubtful), identical: doubtful === identical };
}

import { AsyncResource } from "node:async_hooks";
import type { Masker } from "../core/placeholders.js";
import type { Exposure } from "../core/vault.js";
import type { Session, Snapshot } from "./session.js";
import type { Party, Sessions } from "./sessions.js";

/** Local checks get through this many characters in about the time that one more transaction would take. */
const BRIEF = 8000;

/** A conversation as checks see it. */
export interface View extends Snapshot {
  masker(exposure: Exposure): Masker;
}

/** Looking at some text in the light of its conversation, and then recording what was found. */
export interface Inspection<Found, Result> {
  /** How many characters `look` reads. */
  size: number;
  look(view: View): Found | Promise<Found>;
  /** Written as soon as `look` turns out to wait for something. */
  meanwhile?: ((session: Session) => void) | undefined;
  record(session: Session, found: Found): Promise<Result>;
  access?: "write" | "durable";
}

/** A brief look that waits for nothing shares the session that records it. Any other holds no lock while it works. */
export async function inspect<Found, Result>(
  sessions: Sessions,
  party: Party,
  { size, look, meanwhile, record, access }: Inspection<Found, Result>,
): Promise<Result> {
  const recordLater = (found: Found): Promise<Result> =>
    sessions.write(party, (session) => record(session, found), access);
  if (size > BRIEF) {
    const pending = look(await readView(sessions, party));
    const marked = pending instanceof Promise && meanwhile && sessions.write(party, meanwhile);
    return recordLater((await Promise.all([pending, marked]))[0]);
  }

  // Sessions that share a commit run in the first one's context, and users' checks must see their own request's.
  const context = new AsyncResource("banister.inspection");
  const begin = async (session: Session): Promise<{ result: Result } | { pending: Promise<Found> }> => {
    const pending = context.runInAsyncScope(() => lookInside(sessions, party, session, look));
    if (!(pending instanceof Promise)) return { result: await record(session, pending) };
    // It is awaited only if this session commits.
    pending.catch(() => {});
    meanwhile?.(session);
    return { pending };
  };
  const begun = await sessions.write(party, begin, access);
  return "result" in begun ? begun.result : recordLater(await begun.pending);
}

export async function readView(sessions: Sessions, party: Party): Promise<View> {
  const { row, memory } = await sessions.read(party);
  return { row, memory, masker: (exposure) => sessions.masker(party, memory, exposure) };
}

function lookInside<Found>(
  sessions: Sessions,
  party: Party,
  session: Session,
  look: (view: View) => Found | Promise<Found>,
): Found | Promise<Found> {
  const { row, memory } = session;
  let inside = true;
  const masker =
    (exposure: Exposure): Masker =>
    (values) =>
      inside ? session.placeholders(values, exposure) : sessions.masker(party, memory, exposure)(values);
  try {
    return look({ row, memory, masker });
  } catch (error) {
    // Thrown in the session, it would pass for the store's failure.
    return Promise.reject(error);
  } finally {
    inside = false;
  }
}

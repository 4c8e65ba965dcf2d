import { randomUUID } from "node:crypto";
import type { Session } from "../audit/session.js";
import { withDeadline } from "../core/deadline.js";
import type { Stage } from "../core/verdict.js";
import type { Store } from "../store/store.js";
import type { TicketSummary } from "./ticket.js";

/** What anyone may be told of a ticket. It holds no masked value. */
export interface TicketNews {
  /** The same on every delivery of this event. */
  id: string;
  type: "opened" | "asked" | "overdue" | "queued" | "settled";
  ticket: TicketSummary;
  reviewer?: string;
}

/** What only the application is told, so that it can answer the user. */
export interface Delivery {
  /** What to send the user. An `opened` event has none: its verdict or outcome carried one. */
  reply?: string;
  /** The approved text, safe to forward: to the model for an input or a document, to the user for an output. */
  text?: string;
  stage?: Stage;
  /** How the approved call ended. */
  outcome?: { status: string; content: string; result?: unknown };
}

export type TicketEvent = TicketNews & Delivery;
export type TicketHandler = (event: TicketEvent) => unknown;

/** The consumer that is always written to, so that events wait for an application that is down. */
export const APPLICATION = "application";

const HANDLER_TIMEOUT_MS = 20_000;
const LONGEST_RETRY_MS = 3_600_000;
const BATCH = 100;

/** Queues an event for every consumer, in the transaction that caused it. */
export async function publish(session: Session, given: Omit<TicketNews, "id">, delivery: Delivery = {}): Promise<void> {
  const { db, keys, row } = session;
  const news = { id: randomUUID(), ...given };
  const others = await db.selectFrom("banister_consumers").select("name").execute();
  const now = Date.now();
  const rows = [{ name: APPLICATION }, ...others].map(({ name }) => ({
    consumer: name,
    conversation: row.id,
    event: keys.seal(name === APPLICATION ? { ...news, ...delivery } : news, `outbox ${name}`),
    attempts: 0,
    due_at: now,
    created_at: now,
  }));
  await db.insertInto("banister_outbox").values(rows).execute();
  session.published = true;
}

/** From now on every process queues events for this consumer too. */
export async function registerConsumer(store: Store, name: string): Promise<void> {
  await store.run("write", (db) =>
    db
      .insertInto("banister_consumers")
      .values({ name })
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}

/** Hands due events to `handler`, each at least once: one that fails comes again later. */
export async function deliver(
  store: Store,
  consumer: string,
  handler: TicketHandler,
  onError: (error: unknown) => void,
): Promise<void> {
  const due = await store.run("read", (db) =>
    db
      .selectFrom("banister_outbox")
      .selectAll()
      .where("consumer", "=", consumer)
      .where("due_at", "<=", Date.now())
      .orderBy("due_at")
      .orderBy("id")
      .limit(BATCH)
      .execute(),
  );
  for (const { id, event, attempts } of due) {
    const postpone = (ms: number, expected: number): Promise<boolean> =>
      store.run("write", async (db) => {
        const update = db.updateTable("banister_outbox").set({ due_at: Date.now() + ms, attempts: attempts + 1 });
        const { numUpdatedRows } = await update
          .where("id", "=", id)
          .where("attempts", "=", expected)
          .executeTakeFirstOrThrow();
        return numUpdatedRows > 0;
      });
    // Counting the attempt claims the event, so that one process delivers it.
    if (!(await postpone(HANDLER_TIMEOUT_MS * 1.5, attempts))) continue;
    try {
      const handled = handler(store.keys.open<TicketEvent>(event, `outbox ${consumer}`));
      await withDeadline(handled, { what: "The ticket handler", timeoutMs: HANDLER_TIMEOUT_MS });
    } catch (error) {
      onError(error);
      await postpone(Math.min(1000 * 2 ** attempts, LONGEST_RETRY_MS), attempts + 1);
      continue;
    }
    await store.run("write", (db) => db.deleteFrom("banister_outbox").where("id", "=", id).execute());
  }
  if (due.length === BATCH) await deliver(store, consumer, handler, onError);
}

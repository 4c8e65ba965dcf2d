import { z } from "zod";
import { Guard } from "../../guard/guard.js";
import { APPLICATION, type TicketEvent } from "../../review/outbox.js";
import type { Store } from "../../store/store.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";
import { pollFor, waitMs } from "./waiting.js";

type Received = TicketEvent & { receipt: number };

const LEASE_MS = 60_000;
const BATCH = 50;

const event = z.object({
  receipt: z.number(),
  id: z.string().describe("The same on every delivery of this event."),
  type: z.enum(["opened", "asked", "overdue", "queued", "settled"]),
  ticket: schemas.ticketSummary,
  reviewer: z.string().optional(),
  reply: z.string().optional().describe("Send this to the user."),
  text: z.string().optional().describe("Approved text, safe to forward."),
  stage: schemas.stage.optional(),
  outcome: z.object({ status: z.string(), content: z.string(), result: z.unknown().optional() }).optional(),
});

/** `guard.reviews.subscribe`, for an application in another language. */
export function eventEndpoints(guard: Guard, closing: AbortSignal): Endpoint[] {
  const runtime = Guard.runtimeOf(guard);
  return [
    endpoint({
      id: "receiveEvents",
      method: "post",
      path: "/v1/events/receive",
      needs: "act",
      summary: "Take ticket events, with what to tell each user. One not acknowledged within a minute comes again.",
      body: z.strictObject({ waitMs }),
      reply: z.object({ events: z.array(event) }),
      async handle({ body, c }) {
        const receive = (): Promise<Received[] | undefined> => runtime.use(({ store }) => lease(store));
        return { events: (await pollFor(receive, body.waitMs, [closing, c.req.raw.signal])) ?? [] };
      },
    }),
    endpoint({
      id: "acknowledgeEvents",
      method: "post",
      path: "/v1/events/acknowledge",
      needs: "act",
      summary: "Say that received events were dealt with.",
      body: z.strictObject({ receipts: z.array(z.int()).max(1000) }),
      reply: schemas.nothing,
      async handle({ body: { receipts } }) {
        if (receipts.length > 0) await runtime.use(({ store }) => acknowledge(store, receipts));
        return {};
      },
    }),
  ];
}

async function lease(store: Store): Promise<Received[] | undefined> {
  const now = Date.now();
  const due = await store.run("read", (db) =>
    db
      .selectFrom("banister_outbox")
      .select("id")
      .where("consumer", "=", APPLICATION)
      .where("due_at", "<=", now)
      .orderBy("due_at")
      .orderBy("id")
      .limit(BATCH)
      .execute(),
  );
  if (due.length === 0) return undefined;
  const ids = due.map(({ id }) => id);
  // Asking for `due_at` again leaves out whatever another receiver took meanwhile.
  const taken = await store.run("write", (db) =>
    db
      .updateTable("banister_outbox")
      .set((eb) => ({ due_at: now + LEASE_MS, attempts: eb("attempts", "+", 1) }))
      .where("id", "in", ids)
      .where("due_at", "<=", now)
      .returning(["id", "event"])
      .execute(),
  );
  if (taken.length === 0) return undefined;
  return taken
    .toSorted((a, b) => a.id - b.id)
    .map(({ id, event }) => ({ receipt: id, ...store.keys.open<TicketEvent>(event, `outbox ${APPLICATION}`) }));
}

async function acknowledge(store: Store, receipts: number[]): Promise<void> {
  await store.run("write", (db) =>
    db
      .deleteFrom("banister_outbox")
      .where("id", "in", receipts)
      .where("consumer", "=", APPLICATION)
      .where("attempts", ">", 0)
      .execute(),
  );
}

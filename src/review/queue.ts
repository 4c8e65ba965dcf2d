import type { Sessions } from "../audit/sessions.js";
import { GuardError } from "../core/errors.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "../core/options.js";
import { RISKS, type Risk } from "../core/tool-facts.js";
import type { Store } from "../store/store.js";
import type { TicketRow } from "../store/tables.js";
import { detailOf, summarise, type Ticket, type TicketKind, type TicketStatus } from "./ticket.js";

/** Every given field must match. */
export interface TicketQuery {
  /** Default `open`. */
  status?: TicketStatus | "all";
  kind?: TicketKind;
  risk?: Risk;
  conversation?: string;
  /** Continues past the ticket with this id. */
  after?: string;
  newestFirst?: boolean;
  /** Default: every match. */
  limit?: number;
}

export async function findTickets(store: Store, query: TicketQuery = {}): Promise<TicketRow[]> {
  assertKnownKeys("A ticket query", query, ["status", "kind", "risk", "conversation", "after", "newestFirst", "limit"]);
  const { status = "open", kind, risk, conversation, after, newestFirst, limit } = query;
  assertOneOf("`status`", status, ["open", "approved", "rejected", "all"]);
  assertOneOf("`kind`", kind, ["call", "text", "escalation", "unknown"]);
  assertOneOf("`risk`", risk, RISKS);
  assertPositive("`limit`", limit);
  const last = after === undefined ? undefined : await findTicket(store, after);
  const direction = newestFirst ? "desc" : "asc";
  return store.run("read", (db) => {
    let select = db
      .selectFrom("banister_tickets")
      .selectAll()
      .orderBy("created_at", direction)
      .orderBy("id", direction);
    if (status !== "all") select = select.where("status", "=", status);
    if (kind !== undefined) select = select.where("kind", "=", kind);
    if (risk !== undefined) select = select.where("risk", "=", risk);
    if (conversation !== undefined) select = select.where("conversation", "=", conversation);
    if (last)
      select = select.where((eb) =>
        eb(eb.refTuple("created_at", "id"), newestFirst ? "<" : ">", eb.tuple(last.created_at, last.id)),
      );
    return (limit === undefined ? select : select.limit(Math.ceil(limit))).execute();
  });
}

export async function findTicket(store: Store, id: string): Promise<TicketRow> {
  // People type these, in either case.
  const typed = String(id).trim().toUpperCase();
  const row = /^[\w-]+$/.test(typed)
    ? await store.run("read", (db) =>
        db.selectFrom("banister_tickets").selectAll().where("id", "=", typed).executeTakeFirst(),
      )
    : undefined;
  if (row) return row;
  throw new GuardError("NOT_FOUND", {
    problem: `There is no ticket ${JSON.stringify(id)}.`,
    nextStep: "List the open tickets to find its id.",
  });
}

export async function listTickets(sessions: Sessions, query?: TicketQuery): Promise<Ticket[]> {
  const tickets: Ticket[] = [];
  for (const row of await findTickets(sessions.store, query)) {
    try {
      tickets.push(await withConversation(sessions, row));
    } catch (error) {
      // Its conversation was erased or pruned meanwhile, and the ticket with it.
      if (!(error instanceof GuardError && error.code === "NOT_FOUND")) throw error;
    }
  }
  return tickets;
}

export async function withConversation(sessions: Sessions, row: TicketRow): Promise<Ticket> {
  const { memory } = await sessions.read(row.conversation);
  return {
    ...summarise(row),
    ...detailOf(row),
    system: memory.system?.masked,
    messages: structuredClone(memory.messages),
  };
}

export function findNewlyOverdue(store: Store): Promise<{ id: string; conversation: string }[]> {
  return store.run("read", (db) =>
    db
      .selectFrom("banister_tickets")
      .select(["id", "conversation"])
      .where("status", "=", "open")
      .where("overdue", "=", 0)
      .where("due_at", "<=", Date.now())
      .limit(500)
      .execute(),
  );
}

import { hash } from "node:crypto";
import type { Context } from "hono";
import { z } from "zod";
import type { Approval } from "../../actions/approvals.js";
import { oneLine } from "../../core/printable.js";
import { Guard } from "../../guard/guard.js";
import { findTicket, findTickets } from "../../review/queue.js";
import { detailOf, summarise, type TicketSummary } from "../../review/ticket.js";
import type { Store } from "../../store/store.js";
import type { TicketRow } from "../../store/tables.js";
import type { Figures } from "../figures/figures.js";
import { noted } from "../tracing.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";

const decided = z.object({
  status: z.enum([
    "done",
    "failed",
    "unknown",
    "held",
    "blocked",
    "queued",
    "rejected",
    "asked",
    "refused",
    "already-decided",
  ]),
  ticket: z.string().optional(),
  reason: z.string().optional(),
  problems: schemas.problems.optional(),
});

/** A ticket with the start of its masked text or arguments, which tells it from its neighbours. */
export type QueueLine = TicketSummary & { preview: string };

type Decided = z.infer<typeof decided>;

const waiting = z.object({ total: z.number(), overdue: z.number(), unknown: z.number() });
const message = z.string().trim().max(10_000);

/** The queue, and decisions on it. The reviewer is always the key's holder. */
export function reviewEndpoints(guard: Guard, figures: Figures): Endpoint[] {
  const params = z.object({ id: schemas.identifier });
  const deciding = {
    method: "post",
    needs: "decide",
    params,
    reply: decided,
    statuses: { 409: "Someone else decided it first." },
  } as const;

  /** It leaves out the tool's own `result`, which is not masked. */
  const answer = (c: Context, given: Approval | Decided): Decided => {
    figures.refresh();
    const { status, ticket, reason, problems } = noted(given as Decided);
    if (status === "already-decided") c.status(409);
    if (status === "refused") c.status(422);
    return { status, ticket, reason, problems };
  };

  return [
    endpoint({
      id: "listReviews",
      method: "get",
      path: "/v1/reviews",
      needs: "read",
      summary: "A page of tickets, oldest first.",
      query: z.strictObject({
        status: z.enum(["open", "approved", "rejected", "all"]).default("open"),
        kind: schemas.ticketKind.optional(),
        risk: schemas.risk.optional(),
        conversation: schemas.identifier.optional(),
        after: schemas.identifier.optional().describe("The `next` of the page before."),
        newestFirst: schemas.flag.optional(),
        limit: schemas.pageSize,
      }),
      reply: z.object({
        tickets: z.array(schemas.ticketSummary.extend({ preview: z.string() })),
        next: z.string().optional(),
        waiting: waiting.describe("All open tickets, as counted in the last few seconds."),
      }),
      async handle({ query }) {
        const found = await Guard.runtimeOf(guard).use(({ store }) =>
          findTickets(store, { ...query, limit: query.limit + 1 }),
        );
        const tickets = found.slice(0, query.limit).map(queueLine);
        const next = found.length > query.limit ? tickets.at(-1)?.id : undefined;
        return { tickets, next, waiting: await figures.waiting() };
      },
    }),
    endpoint({
      id: "getReview",
      method: "get",
      path: "/v1/reviews/:id",
      needs: "read",
      summary:
        "A ticket with its whole conversation, masked. With its `ETag` as `If-None-Match`, 304 until it changes.",
      params,
      reply: schemas.ticket,
      async handle({ params, c }) {
        // Taken first, so that it is never newer than what it is sent with.
        const tag = await Guard.runtimeOf(guard).use(({ store }) => tagOf(store, params.id));
        c.header("etag", tag);
        return c.req.header("if-none-match") === tag ? c.body(null, 304) : guard.reviews.get(params.id);
      },
    }),
    endpoint({
      ...deciding,
      id: "approve",
      path: "/v1/reviews/:id/approve",
      summary: "Approve, with `args` or `text` to edit. On an `unknown` ticket it says that the action took effect.",
      statuses: { ...deciding.statuses, 422: "The gate refused it, and the ticket still waits." },
      body: z.strictObject({ args: z.unknown().optional(), text: z.string().optional() }),
      handle: async ({ params, body, identity, c }) =>
        answer(c, await guard.reviews.approve(params.id, { ...body, reviewer: identity.name })),
    }),
    endpoint({
      ...deciding,
      id: "reject",
      path: "/v1/reviews/:id/reject",
      summary: "Reject, with a `message` for the user. On an `unknown` ticket it says that the action had no effect.",
      body: z.strictObject({ message: message.optional() }),
      handle: async ({ params, body, identity, c }) =>
        answer(c, await guard.reviews.reject(params.id, { ...body, reviewer: identity.name })),
    }),
    endpoint({
      ...deciding,
      id: "ask",
      path: "/v1/reviews/:id/ask",
      summary: "Write to the user. The ticket stays open.",
      body: z.strictObject({ message: message.min(1) }),
      handle: async ({ params, body, identity, c }) =>
        answer(c, await guard.reviews.ask(params.id, { ...body, reviewer: identity.name })),
    }),
    endpoint({
      id: "reveal",
      method: "post",
      path: "/v1/reviews/:id/reveal",
      needs: "decide",
      summary: "The real values behind placeholders. The log records who saw which.",
      params,
      body: z.strictObject({ placeholders: z.array(z.string().max(64)).min(1).max(100) }),
      reply: z.object({ values: z.record(z.string(), z.string()) }),
      handle: async ({ params, body, identity }) => ({
        values: await guard.reviews.reveal(params.id, { ...body, reviewer: identity.name }),
      }),
    }),
  ];
}

/** Changes whenever a ticket or its conversation does, and costs the same however long that is. */
async function tagOf(store: Store, id: string): Promise<string> {
  const row = await findTicket(store, id);
  const journal = await store.run("read", (db) =>
    db.selectFrom("banister_conversations").select(["epoch", "version"]).where("id", "=", row.conversation).execute(),
  );
  // Weak, since a proxy that compresses the answer would make it so.
  return `W/"${hash("sha256", JSON.stringify([summarise(row), row.detail, journal]), "base64url")}"`;
}

function queueLine(row: TicketRow): QueueLine {
  const { text, args } = detailOf(row);
  const named = Object.entries(args ?? {}).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return { ...summarise(row), preview: oneLine(named.join(" · ") || (text ?? "")) };
}

import type { AlreadyDecided, Approval } from "../actions/approvals.js";
import { assertKnownKeys } from "../core/options.js";
import type { TicketHandler } from "../review/outbox.js";
import type { TicketQuery } from "../review/queue.js";
import { summarise, type Ticket, type TicketSummary } from "../review/ticket.js";
import type { ApproveOptions, RevealOptions } from "./decisions.js";
import { assertIdentifier, assertText } from "./identifiers.js";
import type { Runtime } from "./runtime.js";

/** A ticket, or its id. */
type TicketRef = string | { id: string };

/** The review queue. It lives in the store, so any process can decide any ticket. */
export class Reviews {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The open tickets, oldest first, unless the query says otherwise. */
  list(query?: TicketQuery): Promise<Ticket[]> {
    return this.#runtime.use(({ parts }, { listTickets }) => listTickets(parts.sessions, query));
  }

  /** Like `list`, but one line each, without loading the conversations. */
  summaries(query?: TicketQuery): Promise<TicketSummary[]> {
    return this.#runtime.use(async ({ store }, { findTickets }) => (await findTickets(store, query)).map(summarise));
  }

  get(ticket: TicketRef): Promise<Ticket> {
    return this.#runtime.use(async ({ store, parts }, { findTicket, withConversation }) =>
      withConversation(parts.sessions, await findTicket(store, idOf(ticket))),
    );
  }

  /**
   * Runs a held call once, if it still passes the gate; delivers flagged text; or releases a conversation.
   * On an `unknown` ticket it says that the action did take effect.
   */
  approve(ticket: TicketRef, options: ApproveOptions): Promise<Approval> {
    return this.#runtime.use((engine, { approve }) => {
      assertDecision("approve", options, ["args", "text"]);
      assertText("text", options.text, { optional: true });
      return approve(engine, idOf(ticket), options);
    });
  }

  /** `message` goes to the user. On an `unknown` ticket it says that the action did not take effect. */
  reject(
    ticket: TicketRef,
    options: { reviewer: string; message?: string },
  ): Promise<{ status: "rejected"; ticket: string } | AlreadyDecided> {
    return this.#runtime.use((engine, { reject }) => {
      assertDecision("reject", options, ["message"]);
      assertText("message", options.message, { optional: true });
      return reject(engine, idOf(ticket), { reviewer: options.reviewer, message: options.message || undefined });
    });
  }

  /** Writes to the user. The ticket stays open, and their answer appears in it. */
  ask(
    ticket: TicketRef,
    options: { reviewer: string; message: string },
  ): Promise<{ status: "asked"; ticket: string } | AlreadyDecided> {
    return this.#runtime.use((engine, { ask }) => {
      assertDecision("ask", options, ["message"]);
      assertText("message", options.message || undefined);
      return ask(engine, idOf(ticket), options.reviewer, options.message);
    });
  }

  /** The real values behind a ticket's placeholders. Who saw which is logged. */
  reveal(ticket: TicketRef, options: RevealOptions): Promise<Record<string, string>> {
    return this.#runtime.use((engine, { reveal }) => {
      assertDecision("reveal", options, ["placeholders", "secrets"]);
      return reveal(engine, idOf(ticket), options);
    });
  }

  /**
   * Hears of tickets being opened, asked about, overdue and settled, in any process and while this one was down.
   * Each event reaches one subscriber of each `name`, at least once; a handler that throws gets it again.
   * Only the default name is given the user's `reply` and the approved text. Gives a function that unsubscribes.
   */
  subscribe(handler: TicketHandler, name = "application"): () => void {
    assertIdentifier("name", name);
    return this.#runtime.subscribe(name, handler);
  }
}

function idOf(ticket: TicketRef): string {
  return typeof ticket === "string" ? ticket : ticket?.id;
}

function assertDecision(method: string, options: { reviewer: string }, others: string[]): void {
  assertKnownKeys(`\`reviews.${method}\``, options, ["reviewer", ...others]);
  assertIdentifier("reviewer", options.reviewer);
}

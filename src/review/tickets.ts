import { randomUUID } from "node:crypto";
import type { Session } from "../audit/session.js";
import { oneLine } from "../core/printable.js";
import { fillReply, type Replies } from "../core/replies.js";
import type { Risk } from "../core/tool-facts.js";
import type { Vault } from "../core/vault.js";
import type { Keys } from "../store/keys.js";
import type { TicketRow } from "../store/tables.js";
import { type Delivery, publish } from "./outbox.js";
import {
  type Decision,
  detailOf,
  joinReasons,
  type Note,
  type Reason,
  summarise,
  type TicketDetail,
  type TicketKind,
} from "./ticket.js";

/** Reasons are masked here; the rest of `detail` must be masked already. */
export interface TicketDraft {
  id?: string;
  kind: TicketKind;
  subject?: string;
  tool?: string;
  risk: Risk;
  reasons: Reason[];
  detail?: Partial<TicketDetail>;
  heldText?: string;
}

/** A decision as the reviewer gave it, not yet masked. */
export type GivenDecision = Omit<Decision, "at">;

type Restore = (text: string, vault: Vault) => string;

// No vowels or look-alikes: customers read these out.
const ID_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ";
const LONGEST_SUMMARY = 200;

/** The same seed gives the same id, so a ticket can be named before it is stored. */
export function ticketId(keys: Keys, seed: string = randomUUID()): string {
  const bytes = Buffer.from(keys.sign("ticket", seed), "base64url").subarray(0, 10);
  return `T-${Array.from(bytes, (byte) => ID_ALPHABET[byte % ID_ALPHABET.length]).join("")}`;
}

/** Changes to tickets. Each runs in a session on the ticket's conversation, which keeps other deciders out. */
export class Tickets {
  readonly replies: Replies;
  readonly #timeoutMs: number;
  readonly #restoreReply: Restore;

  constructor(replies: Replies, timeoutMs: number, restoreReply: Restore) {
    this.#restoreReply = restoreReply;
    this.replies = replies;
    this.#timeoutMs = timeoutMs;
  }

  async open(session: Session, draft: TicketDraft): Promise<string> {
    const { id = ticketId(session.keys), kind, subject = null, tool = null, risk, heldText } = draft;
    const reasons = draft.reasons.map((reason) => maskReason(session, reason));
    const detail: TicketDetail = { reasons, notes: [], ...draft.detail };
    const now = Date.now();
    const row: TicketRow = {
      id,
      kind,
      status: "open",
      conversation: session.row.id,
      user_id: session.row.user_id,
      subject,
      tool,
      risk,
      summary: oneLine(joinReasons(reasons), LONGEST_SUMMARY),
      detail: JSON.stringify(detail),
      held_text: heldText === undefined ? null : session.keys.seal(heldText, `ticket ${id}`),
      created_at: now,
      due_at: Math.ceil(now + this.#timeoutMs),
      overdue: 0,
      decided_at: null,
    };
    await session.db.insertInto("banister_tickets").values(row).execute();
    session.log("ticket.opened", { ticket: id, kind, tool, risk, ...detail, schema: undefined, notes: undefined });
    await publish(session, { type: "opened", ticket: summarise(row) });
    return id;
  }

  get(session: Session, id: string): Promise<TicketRow> {
    return session.db.selectFrom("banister_tickets").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  }

  findOpen(session: Session, kind: TicketKind, subject: string): Promise<{ id: string } | undefined> {
    return session.db
      .selectFrom("banister_tickets")
      .select("id")
      .where("conversation", "=", session.row.id)
      .where("subject", "=", subject)
      .where("kind", "=", kind)
      .where("status", "=", "open")
      .executeTakeFirst();
  }

  heldText(session: Session, { id, held_text }: TicketRow): string {
    return held_text === null ? "" : session.keys.open(held_text, `ticket ${id}`);
  }

  /** Records who decided what. The application hears of it at `announce`. */
  async decide(
    session: Session,
    ticket: TicketRow,
    status: "approved" | "rejected",
    given: GivenDecision,
  ): Promise<void> {
    const { reviewer, ...content } = given;
    const decision = { ...(session.mask(content) as object), reviewer, at: Date.now() };
    await this.#update(session, ticket, { status, decided_at: decision.at }, { decision });
    const { reasons } = detailOf(ticket);
    const waitedMs = decision.at - ticket.created_at;
    session.log("ticket.decided", { ticket: ticket.id, kind: ticket.kind, ...decision, waitedMs, reasons }, status);
  }

  /** A reviewer sees placeholders, and so may write them. The user gets their own values back, as in any reply. */
  replyOf({ memory }: Session, message: string | undefined): string | undefined {
    return message && this.#restoreReply(message, memory.vault);
  }

  /** Tells the application that a decided ticket has had its effect. */
  async announce(session: Session, ticket: TicketRow, delivery: Delivery = {}): Promise<void> {
    const { outcome } = delivery;
    if (outcome)
      await this.#update(
        session,
        ticket,
        {},
        { outcome: { status: outcome.status, content: session.maskText(outcome.content) } },
      );
    const template = this.replies[ticket.status === "approved" ? "approved" : "rejected"];
    const news = { type: "settled" as const, ticket: summarise(ticket), reviewer: detailOf(ticket).decision?.reviewer };
    await publish(session, news, { ...delivery, reply: delivery.reply ?? fillReply(template, ticket.id) });
  }

  /** The gate refused an approval. The ticket waits, or waits again, for a person. */
  async refuse(session: Session, ticket: TicketRow, reviewer: string, reason: string): Promise<void> {
    const { text } = await this.note(session, ticket, { kind: "refused", reviewer, text: reason });
    session.log("ticket.refused", { ticket: ticket.id, reviewer, reason: text });
    if (ticket.status !== "open") await this.reopen(session, ticket);
  }

  async reopen(session: Session, ticket: TicketRow): Promise<void> {
    await this.#update(
      session,
      ticket,
      { status: "open", decided_at: null },
      { decision: undefined, outcome: undefined },
    );
    await publish(session, { type: "opened", ticket: summarise(ticket) });
  }

  async ask(session: Session, ticket: TicketRow, reviewer: string, message: string): Promise<void> {
    const { text } = await this.note(session, ticket, { kind: "asked", reviewer, text: message });
    session.say({ role: "reviewer", text: session.maskForUser(message) });
    session.log("ticket.asked", { ticket: ticket.id, reviewer, message: text });
    await publish(
      session,
      { type: "asked", ticket: summarise(ticket), reviewer },
      { reply: this.replyOf(session, message) },
    );
  }

  /** Silence is never a yes: the ticket stays open, and the user and staff are told once. */
  async markOverdue(session: Session, ticket: TicketRow): Promise<void> {
    if (ticket.status !== "open" || ticket.overdue) return;
    await this.#update(session, ticket, { overdue: 1 }, {});
    session.log("ticket.overdue", { ticket: ticket.id });
    await publish(
      session,
      { type: "overdue", ticket: summarise(ticket) },
      { reply: fillReply(this.replies.overdue, ticket.id) },
    );
  }

  async note(session: Session, ticket: TicketRow, given: Omit<Note, "at">): Promise<Note> {
    const note = { ...given, text: session.maskText(given.text), at: Date.now() };
    await this.#update(session, ticket, {}, { notes: [...detailOf(ticket).notes, note] });
    return note;
  }

  /** Keeps `ticket` in step with its row. */
  async #update(
    session: Session,
    ticket: TicketRow,
    columns: Partial<TicketRow>,
    detail: Partial<TicketDetail>,
  ): Promise<void> {
    const changes = { ...columns, detail: JSON.stringify({ ...detailOf(ticket), ...detail }) };
    await session.db.updateTable("banister_tickets").set(changes).where("id", "=", ticket.id).execute();
    Object.assign(ticket, changes);
  }
}

export function maskReason(session: Session, { score, ...words }: Reason): Reason {
  return { ...(session.mask(words) as unknown as Reason), ...(score !== undefined && { score }) };
}

import type { Session } from "../audit/session.js";
import type { Charge, Ledger, Spend } from "../budgets/ledger.js";
import { describeLimit, type Limit } from "../budgets/limits.js";
import { fillReply } from "../core/replies.js";
import type { TicketRow } from "../store/tables.js";
import type { Reason } from "./ticket.js";
import type { Tickets } from "./tickets.js";

/** The conversation has gone to a person. */
export interface Handover {
  reason: string;
  ticket: string;
  /** What to tell the user. */
  reply: string;
  /** The budget that was reached, if one was. */
  limit?: Limit;
}

/** Budgets as the conversation meets them: reaching a limit names it and hands over. */
export class Handovers {
  readonly #ledger: Ledger;
  readonly #tickets: Tickets;

  constructor(ledger: Ledger, tickets: Tickets) {
    this.#ledger = ledger;
    this.#tickets = tickets;
  }

  /** Reserves for new work, unless the conversation is paused or a limit is in the way. */
  async admit(session: Session, spends: readonly Spend[]): Promise<{ handover?: Handover; charges: Charge[] }> {
    const paused = this.paused(session.row.paused_by);
    if (paused) return { handover: paused, charges: [] };
    const clock = this.#ledger.taskClock(session.row);
    if (clock && clock.leftMs <= 0) return { handover: await this.limitReached(session, clock.limit), charges: [] };
    const anyTimeLeft: Spend = { meter: "seconds", amount: 0, needs: "any" };
    const { exceeded, charges } = await this.#ledger.reserve(session.db, session.row, [...spends, anyTimeLeft]);
    return { handover: exceeded && (await this.limitReached(session, exceeded)), charges };
  }

  paused(ticket: string | null): Handover | undefined {
    return ticket === null
      ? undefined
      : this.#handover(ticket, "The conversation is paused until a person releases it.");
  }

  /** The limit itself goes on refusing, so the conversation need not pause. */
  async limitReached(session: Session, limit: Limit): Promise<Handover> {
    const reason = describeLimit(limit);
    session.log("budget.exceeded", limit, limit.meter);
    const ticket = await this.#open(session, `${limit.scope}.${limit.meter}`, [{ source: "budget", reason }]);
    return { ...this.#handover(ticket, reason), limit };
  }

  /** Pauses the conversation until a person decides the ticket. */
  async escalate(session: Session, reasons: Reason[]): Promise<Handover> {
    session.row.paused_by ??= await this.#open(session, "pause", reasons);
    return this.#handover(session.row.paused_by, session.maskText(reasons[0]?.reason ?? ""));
  }

  async failed(session: Session, reason: string): Promise<Handover | undefined> {
    session.row.failed_task = session.row.task;
    session.log("failure", { reason: session.maskText(reason) });
    const limit = await this.#ledger.settle(session.db, session.row, [], [{ meter: "failures", amount: 1 }]);
    if (!limit) return undefined;
    session.log("budget.exceeded", limit, limit.meter);
    const reasons: Reason[] = [
      { source: "budget", reason: describeLimit(limit) },
      { source: "failures", reason: `The last failure: ${reason}` },
    ];
    return { ...(await this.escalate(session, reasons)), limit };
  }

  async succeeded(session: Session): Promise<void> {
    if (session.row.failed_task === null) return;
    session.row.failed_task = null;
    await this.#ledger.clearFailures(session.db, session.row);
  }

  /** A whole task without a failure ends a run of failures too. */
  async startTask(session: Session): Promise<void> {
    if (session.row.failed_task !== session.row.task) await this.succeeded(session);
    session.startTask();
  }

  async release(session: Session, { id, kind, subject }: TicketRow): Promise<void> {
    // Where no message ever starts a new task, this is the only way past a task's limit.
    if (kind === "escalation" && subject?.startsWith("task.") && session.row.intake === "open") session.startTask();
    if (session.row.paused_by !== id) return;
    session.row.paused_by = null;
    await this.succeeded(session);
  }

  async #open(session: Session, subject: string, reasons: Reason[]): Promise<string> {
    const open = await this.#tickets.findOpen(session, "escalation", subject);
    return open?.id ?? this.#tickets.open(session, { kind: "escalation", subject, risk: "medium", reasons });
  }

  #handover(ticket: string, reason: string): Handover {
    return { ticket, reason, reply: fillReply(this.#tickets.replies.handover, ticket) };
  }
}

import { type AlreadyDecided, type Approval, approveCall } from "../actions/approvals.js";
import type { Outcome } from "../actions/outcome.js";
import type { Observation } from "../actions/provenance/observation.js";
import { rejectCall, settleUnknown } from "../actions/settlements.js";
import type { Session } from "../audit/session.js";
import { GuardError } from "../core/errors.js";
import { maskJson } from "../core/masking.js";
import { findTicket } from "../review/queue.js";
import { detailOf } from "../review/ticket.js";
import type { GivenDecision } from "../review/tickets.js";
import type { TicketRow } from "../store/tables.js";
import type { Engine } from "./engine.js";
import { approveFields, holdsFields } from "./extract-review.js";
import { restoreReply } from "./restore-reply.js";
import { ROLE_OF_STAGE } from "./texts.js";

export interface ApproveOptions {
  reviewer: string;
  /** Replaces all of a held call's arguments, or all of the held fields. */
  args?: unknown;
  /** Replaces flagged text. */
  text?: string;
}

export interface RevealOptions {
  reviewer: string;
  /** Default: all in the ticket's proposal, reasons and record. */
  placeholders?: readonly string[];
  /** False leaves cards and secrets out. */
  secrets?: boolean;
}

export async function approve(engine: Engine, id: string, { reviewer, args, text }: ApproveOptions): Promise<Approval> {
  const ticket = await findTicket(engine.store, id);
  if (holdsFields(ticket))
    return whileOpen(engine, ticket, (session, open) =>
      approveFields(engine.parts.tickets, session, open, reviewer, args ?? text),
    );
  if ((args !== undefined && ticket.kind !== "call") || (text !== undefined && ticket.kind !== "text")) {
    throw new GuardError("INVALID_INPUT", {
      problem: `Ticket ${ticket.id} is of the kind \`${ticket.kind}\`, so it has no \`${text === undefined ? "args" : "text"}\` to edit.`,
      nextStep: "`args` edits a held call, and `text` edits flagged text.",
    });
  }
  if (ticket.status !== "open") return { status: "already-decided", ticket: ticket.id };
  if (ticket.kind === "call") return approveCall(engine.parts, ticket, reviewer, args);

  return whileOpen(engine, ticket, async (session, current): Promise<Outcome> => {
    await engine.parts.tickets.decide(session, current, "approved", { reviewer, text });
    if (current.kind === "unknown") return settleUnknown(engine.parts, session, current, { reviewer });
    if (current.kind === "text") return releaseText(engine, session, current, text);
    await engine.parts.handovers.release(session, current);
    await engine.parts.tickets.announce(session, current);
    return { status: "done", result: undefined, content: "A person has dealt with the handover." };
  });
}

export async function reject(
  engine: Engine,
  id: string,
  decision: GivenDecision,
): Promise<{ status: "rejected"; ticket: string } | AlreadyDecided> {
  const { parts } = engine;
  return whileOpen(engine, await findTicket(engine.store, id), async (session, ticket) => {
    await parts.tickets.decide(session, ticket, "rejected", decision);
    if (ticket.kind === "call") await rejectCall(parts, session, ticket, decision);
    else if (ticket.kind === "unknown") await settleUnknown(parts, session, ticket, decision);
    else {
      await parts.handovers.release(session, ticket);
      if (decision.message) session.say({ role: "reviewer", text: session.maskForUser(decision.message) });
      await parts.tickets.announce(session, ticket, { reply: parts.tickets.replyOf(session, decision.message) });
    }
    return { status: "rejected" as const, ticket: ticket.id };
  });
}

export async function ask(
  engine: Engine,
  id: string,
  reviewer: string,
  message: string,
): Promise<{ status: "asked"; ticket: string } | AlreadyDecided> {
  return whileOpen(engine, await findTicket(engine.store, id), async (session, ticket) => {
    await engine.parts.tickets.ask(session, ticket, reviewer, message);
    return { status: "asked" as const, ticket: ticket.id };
  });
}

/** The real values behind a ticket's placeholders. The log records who saw which, before they do. */
export async function reveal(
  { store, parts }: Engine,
  id: string,
  { reviewer, placeholders: only, secrets = true }: RevealOptions,
): Promise<Record<string, string>> {
  const ticket = await findTicket(store, id);
  const work = (session: Session): Record<string, string> => {
    const entries = session.memory.vault
      .entriesIn(only?.join(" ") ?? ticket.detail)
      .filter(({ secret }) => secrets || !secret);
    if (entries.length > 0)
      session.log("value.revealed", {
        ticket: ticket.id,
        reviewer,
        placeholders: entries.map(({ placeholder }) => placeholder),
      });
    return Object.fromEntries(entries.map(({ placeholder, value }) => [placeholder, value]));
  };
  return parts.sessions.write(ticket.conversation, work, "durable");
}

function whileOpen<T>(
  { parts }: Engine,
  { id, conversation }: TicketRow,
  work: (session: Session, ticket: TicketRow) => Promise<T>,
): Promise<T | AlreadyDecided> {
  const guarded = async (session: Session): Promise<T | AlreadyDecided> => {
    const ticket = await parts.tickets.get(session, id);
    return ticket.status === "open" ? work(session, ticket) : { status: "already-decided", ticket: id };
  };
  return parts.sessions.write(conversation, guarded, "durable");
}

async function releaseText(
  { parts, settings, maskers }: Engine,
  session: Session,
  ticket: TicketRow,
  edit: string | undefined,
): Promise<Outcome> {
  const { stage = "input", delegated } = detailOf(ticket);
  const { vault } = session.memory;
  let text = parts.tickets.heldText(session, ticket);
  if (edit !== undefined) {
    // What only the log hid comes back, and what the reviewer typed is masked like any other text of its stage.
    text = vault.restore(edit, ({ exposure }) => exposure === "log");
    const exposure = stage === "document" || delegated ? "model" : "user";
    if (maskers.masksAt(stage))
      text = maskJson(text, maskers.findAnywhere, (values) => session.placeholders(values, exposure)) as string;
  }
  // Approving an older message says nothing of the latest one.
  if (stage === "input" && session.row.intake === "refused" && ticket.subject === String(session.row.task))
    session.row.intake = "open";
  if (stage === "input" && !delegated) {
    if (session.row.intake === "open") await parts.handovers.startTask(session);
    const observation: Observation = { kind: "user", text: vault.restore(text, ({ exposure }) => exposure === "user") };
    session.remember({ observation });
  }
  session.say({ role: ROLE_OF_STAGE[stage], text, ...(delegated && { delegated }) });
  const delivered = stage === "output" ? restoreReply(text, vault, settings.reveal) : text;
  await parts.tickets.announce(session, ticket, {
    stage,
    text: delivered,
    reply: stage === "output" ? delivered : undefined,
  });
  return { status: "done", result: delivered, content: text };
}

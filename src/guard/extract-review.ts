import type { Approval } from "../actions/approvals.js";
import { readArguments } from "../actions/arguments.js";
import type { Session } from "../audit/session.js";
import { type Json, type JsonObject, mapText } from "../core/json.js";
import { fillReply } from "../core/replies.js";
import { compileSchema, describeProblems } from "../core/schema.js";
import { detailOf, type Reason } from "../review/ticket.js";
import { maskReason, type Tickets } from "../review/tickets.js";
import type { TicketRow } from "../store/tables.js";

/** Fields that wait for a person, with every reason. */
export interface HeldFields {
  status: "held";
  value?: undefined;
  ticket: string;
  reasons: Reason[];
  reply: string;
}

/** The conversation's note that holds a ticket's approved fields. */
export function approvedFieldsKey(ticket: string): string {
  return `fields ${ticket}`;
}

/** Opens a `text` ticket whose text is the fields' JSON. Its `schema` and `args` let a form edit them. */
export async function holdFields(
  tickets: Tickets,
  session: Session,
  fields: JsonObject,
  schema: JsonObject,
  reasons: Reason[],
): Promise<HeldFields> {
  const args = session.mask(fields);
  const detail = { args, schema, text: JSON.stringify(args, undefined, 2) };
  const ticket = await tickets.open(session, {
    kind: "text",
    risk: "medium",
    reasons,
    detail,
    heldText: JSON.stringify(fields),
  });
  const reply = fillReply(tickets.replies.held, ticket);
  return { status: "held", ticket, reply, reasons: reasons.map((reason) => maskReason(session, reason)) };
}

export function holdsFields(ticket: TicketRow): boolean {
  return ticket.kind === "text" && detailOf(ticket).schema !== undefined;
}

/** `edit` is an object or its JSON text. It must fit the schema, or the ticket goes on waiting. */
export async function approveFields(
  tickets: Tickets,
  session: Session,
  ticket: TicketRow,
  reviewer: string,
  edit: unknown,
): Promise<Approval> {
  const held = tickets.heldText(session, ticket);
  const { args, problem } = readArguments(edit ?? held);
  // The reviewer saw placeholders. A secret comes back only if it was among these fields.
  const restore = (text: string): string =>
    session.memory.vault.restore(text, ({ secret, value }) => !secret || held.includes(value));
  const fields: Json = edit === undefined ? args : mapText(args, restore);
  const schema = compileSchema("The ticket's schema", detailOf(ticket).schema as JsonObject, { lenient: true });
  const { problems } = problem
    ? { problems: [{ field: "", message: problem }] }
    : await schema.parse(structuredClone(fields));
  if (problems && edit !== undefined) {
    const reason = describeProblems(problems);
    await tickets.refuse(session, ticket, reviewer, reason);
    return { status: "refused", ticket: ticket.id, reason, problems };
  }
  await tickets.decide(session, ticket, "approved", { reviewer, ...(edit !== undefined && { args: fields }) });
  session.remember({ note: { key: approvedFieldsKey(ticket.id), value: fields } });
  const outcome = { status: "done" as const, result: fields, content: "A person has confirmed the fields." };
  await tickets.announce(session, ticket, { outcome });
  return outcome;
}

import type { JsonObject } from "../core/json.js";

export const EVENT_TYPES = [
  "system",
  "input",
  "document",
  "output",
  "model.request",
  "model.response",
  "call.decided",
  "call.finished",
  "budget.exceeded",
  "failure",
  "ticket.opened",
  "ticket.asked",
  "ticket.refused",
  "ticket.overdue",
  "ticket.decided",
  "value.revealed",
  "admin",
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

/** One entry of the audit log. Everything in it is masked. */
export interface AuditEvent {
  /** Rises with time; use it to page. */
  id: number;
  /** ISO 8601. */
  at: string;
  type: EventType;
  conversation?: string;
  user?: string;
  /** The verdict, decision or outcome in one word, where there is one. */
  action?: string;
  data: JsonObject;
  /** Its content was erased on request; its place in the chain remains. */
  erased?: true;
  chain: number;
  seq: number;
  hash: string;
}

/** An entry on its way into the log. `data` must already be masked. */
export interface NewEvent {
  type: EventType;
  action?: string | undefined;
  data: object;
}

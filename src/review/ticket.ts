import type { Json, JsonObject } from "../core/json.js";
import type { Message } from "../core/message.js";
import type { Risk } from "../core/tool-facts.js";
import type { Stage } from "../core/verdict.js";
import type { TicketRow } from "../store/tables.js";

/** A held `call`, flagged `text`, an `escalation` of the conversation, or an action whose result is `unknown`. */
export type TicketKind = TicketRow["kind"];
export type TicketStatus = TicketRow["status"];

/** One reason why a person is needed. */
export interface Reason {
  source: "rule" | "risk" | "provenance" | "check" | "budget" | "failures" | "unknown" | "application";
  reason: string;
  /** The argument that it concerns. */
  argument?: string;
  check?: string;
  hazard?: string;
  score?: number;
  /** For provenance: the held value, and where it was seen. */
  value?: string;
  origins?: { source: string; excerpt: string }[];
}

export interface Decision {
  reviewer: string;
  at: number;
  message?: string;
  /** Present if the reviewer edited the call or the text. */
  args?: Json;
  text?: string;
}

/** Something that happened while the ticket was open. */
export interface Note {
  /** A question to the user, an approval that the gate refused, or a result that came after its deadline. */
  kind: "asked" | "refused" | "late-result";
  at: number;
  text: string;
  reviewer?: string;
}

/** The part of a ticket that is stored as masked JSON. */
export interface TicketDetail {
  reasons: Reason[];
  notes: Note[];
  /** For a call: the proposed arguments, their JSON Schema, and the record that `load` gave. */
  args?: Json;
  schema?: JsonObject;
  record?: Json;
  /** For `unknown`: what to look for at the other end. */
  idempotencyKey?: string;
  /** For text. */
  stage?: Stage;
  text?: string;
  /** A tool passed this input on, so the model wrote it and not the user. */
  delegated?: true;
  decision?: Decision;
  /** How the approved call ended. */
  outcome?: { status: string; content: string };
}

/** A line in the queue. Times are milliseconds since the epoch. */
export interface TicketSummary {
  id: string;
  kind: TicketKind;
  status: TicketStatus;
  conversation: string;
  user?: string;
  tool?: string;
  risk: Risk;
  summary: string;
  createdAt: number;
  dueAt: number;
  overdue: boolean;
  decidedAt?: number;
}

/** Everything a reviewer needs, masked. */
export interface Ticket extends TicketSummary, TicketDetail {
  system?: string;
  /** The whole conversation up to now. */
  messages: Message[];
}

export function summarise(row: Omit<TicketRow, "detail" | "held_text">): TicketSummary {
  return {
    id: row.id,
    kind: row.kind,
    status: row.status,
    conversation: row.conversation,
    ...(row.user_id !== null && { user: row.user_id }),
    ...(row.tool !== null && { tool: row.tool }),
    risk: row.risk,
    summary: row.summary,
    createdAt: row.created_at,
    dueAt: row.due_at,
    overdue: row.status === "open" && row.due_at <= Date.now(),
    ...(row.decided_at !== null && { decidedAt: row.decided_at }),
  };
}

/** Reasons as running text. A rule's label has no full stop of its own. */
export function joinReasons(reasons: readonly Reason[]): string {
  return reasons
    .map(({ reason }, index) => (index === reasons.length - 1 || /[.!?।]$/.test(reason) ? reason : `${reason}.`))
    .join(" ");
}

export function detailOf(row: TicketRow): TicketDetail {
  return JSON.parse(row.detail);
}

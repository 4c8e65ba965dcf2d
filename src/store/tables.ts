import type { Generated } from "kysely";
import type { ServerTables } from "./server-tables.js";

// Times are milliseconds since the epoch. A `Buffer` column is sealed with the store's key.

export interface ConversationRow {
  id: string;
  user_id: string | null;
  /** Changes if the id is erased and used again, so that no cache outlives an erasure. */
  epoch: string;
  /** How many journal rows there are. */
  version: number;
  task: number;
  task_started_at: number;
  turn: number;
  /** 1 from the end of a model call to the next model call or message: tool calls made then belong to `turn`. */
  in_turn: number;
  /** Whether the latest user message has passed its checks. No tool runs unless it is `open`. */
  intake: "open" | "checking" | "refused";
  paused_by: string | null;
  /** The task of the latest failure, while a run of failures lasts. */
  failed_task: number | null;
  /** How many messages there were at the latest model call. */
  messages_told: number;
  /** JSON: the tools that this conversation is narrowed to. */
  tools: string | null;
  /** For the gateway: a keyed hash of the history with which a client that names no conversation will come back. */
  bookmark?: string | null;
  updated_at: number;
}

export interface JournalRow {
  conversation: string;
  seq: number;
  entries: Buffer;
}

export interface CounterRow {
  id: string;
  scope: string;
  owner: string;
  period: string;
  meter: string;
  /** A decimal, kept as text so that sums are exact. */
  used: string;
  updated_at: number;
}

export type CallStatus = "held" | "queued" | "running" | "unknown" | "done" | "failed" | "blocked" | "rejected";

export interface CallRow {
  conversation: string;
  id: string;
  tool: string;
  /** A keyed hash of the tool and the arguments that the model proposed. */
  fingerprint: string;
  /** The same for the arguments as the schema parsed them, after any edit. */
  parsed_fingerprint: string | null;
  lock_key: string | null;
  holder: string | null;
  status: CallStatus;
  ticket: string | null;
  detail: Buffer;
  updated_at: number;
}

export interface LockRow {
  key: string;
  holder: string;
  host: string;
  /** Null when the holder is not a Banister process, so only the lease can end it. */
  pid: number | null;
  expires_at: number;
}

export interface TicketRow {
  id: string;
  kind: "call" | "text" | "escalation" | "unknown";
  status: "open" | "approved" | "rejected";
  conversation: string;
  user_id: string | null;
  /** What the ticket is about (a call's id, a limit), so that it is not opened twice. */
  subject: string | null;
  tool: string | null;
  risk: "low" | "medium" | "high";
  summary: string;
  /** Masked JSON. */
  detail: string;
  /** For flagged text: what an approval forwards. */
  held_text: Buffer | null;
  created_at: number;
  due_at: number;
  overdue: number;
  decided_at: number | null;
}

export interface OutboxRow {
  id: Generated<number>;
  consumer: string;
  conversation: string;
  event: Buffer;
  attempts: number;
  due_at: number;
  created_at: number;
}

export interface ChainRow {
  id: number;
  seq: number;
  hash: string;
  /** Entries up to here were removed by retention. */
  pruned_seq: number;
  pruned_hash: string;
  seal: string;
}

export interface EventRow {
  id: Generated<number>;
  chain: number;
  seq: number;
  at: number;
  type: string;
  conversation: string | null;
  user_id: string | null;
  action: string | null;
  /** Masked JSON; null once erased. */
  body: string | null;
  digest: string;
  hash: string;
  /** Proof that the erasure was Banister's. */
  erasure: string | null;
}

export interface Tables extends ServerTables {
  banister_meta: { name: string; value: string };
  banister_conversations: ConversationRow;
  banister_journal: JournalRow;
  banister_counters: CounterRow;
  banister_calls: CallRow;
  banister_locks: LockRow;
  banister_tickets: TicketRow;
  banister_consumers: { name: string };
  banister_outbox: OutboxRow;
  banister_audit_chains: ChainRow;
  banister_audit_events: EventRow;
}

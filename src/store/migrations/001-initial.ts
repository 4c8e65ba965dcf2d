import { sql } from "kysely";
import type { Db, Dialect } from "../backend.js";
import { serverStatements } from "./001-server.js";

export async function createInitialTables(db: Db, dialect: Dialect): Promise<void> {
  const sealed = dialect === "sqlite" ? "blob" : "bytea";
  const serial =
    dialect === "sqlite" ? "integer primary key autoincrement" : "bigint generated always as identity primary key";
  const statements = [
    `create table banister_conversations (
      id text primary key, user_id text, epoch text not null, version integer not null,
      task integer not null, task_started_at bigint not null, turn integer not null, in_turn integer not null,
      intake text not null, paused_by text, failed_task integer, messages_told integer not null, tools text,
      updated_at bigint not null)`,
    "create index banister_conversations_user on banister_conversations (user_id) where user_id is not null",
    `create table banister_journal (
      conversation text not null, seq integer not null, entries ${sealed} not null, primary key (conversation, seq))`,
    `create table banister_counters (
      id text primary key, scope text not null, owner text not null, period text not null, meter text not null,
      used text not null, updated_at bigint not null)`,
    "create index banister_counters_owner on banister_counters (scope, owner, period)",
    `create table banister_calls (
      conversation text not null, id text not null, tool text not null, fingerprint text not null,
      parsed_fingerprint text, lock_key text, holder text, status text not null, ticket text, detail ${sealed} not null,
      updated_at bigint not null, primary key (conversation, id))`,
    "create index banister_calls_reviewed on banister_calls (conversation, updated_at) where ticket is not null",
    "create index banister_calls_status on banister_calls (status, lock_key)",
    `create table banister_locks (
      key text primary key, holder text not null, host text not null, pid integer, expires_at bigint not null)`,
    `create table banister_tickets (
      id text primary key, kind text not null, status text not null, conversation text not null, user_id text,
      subject text, tool text, risk text not null, summary text not null, detail text not null, held_text ${sealed},
      created_at bigint not null, due_at bigint not null, overdue integer not null, decided_at bigint)`,
    "create index banister_tickets_queue on banister_tickets (status, created_at, id)",
    "create index banister_tickets_due on banister_tickets (status, overdue, due_at)",
    "create index banister_tickets_conversation on banister_tickets (conversation, subject)",
    "create table banister_consumers (name text primary key)",
    `create table banister_outbox (
      id ${serial}, consumer text not null, conversation text not null, event ${sealed} not null,
      attempts integer not null, due_at bigint not null, created_at bigint not null)`,
    "create index banister_outbox_due on banister_outbox (consumer, due_at, id)",
    `create table banister_audit_chains (
      id integer primary key, seq bigint not null, hash text not null,
      pruned_seq bigint not null, pruned_hash text not null, seal text not null)`,
    `create table banister_audit_events (
      id ${serial}, chain integer not null, seq bigint not null, at bigint not null, type text not null,
      conversation text, user_id text, action text, body text, digest text not null, hash text not null, erasure text)`,
    "create unique index banister_audit_events_chain on banister_audit_events (chain, seq)",
    "create index banister_audit_events_conversation on banister_audit_events (conversation, id)",
  ];
  for (const statement of [...statements, ...serverStatements(dialect)]) await sql.raw(statement).execute(db);
}

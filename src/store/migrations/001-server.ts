import type { Dialect } from "../backend.js";
import { CHAIN_COUNT } from "../chains.js";

/** The server's part of format 1. */
export function serverStatements(_dialect: Dialect): string[] {
  const cursors = Array.from({ length: CHAIN_COUNT }, (_, chain) => `(${chain}, 0)`).join(", ");
  return [
    `create table banister_keys (
      id text primary key, name text not null, role text not null, hash text not null,
      created_at bigint not null, revoked_at bigint)`,
    "create table banister_sign_ins (hash text primary key, expires_at bigint not null)",
    `create table banister_rollups (
      span text not null, bucket bigint not null, metric text not null, name text not null,
      value double precision not null, primary key (span, bucket, metric, name))`,
    "create table banister_rollup_cursors (chain integer primary key, seq bigint not null)",
    `insert into banister_rollup_cursors (chain, seq) values ${cursors}`,
    "alter table banister_conversations add column bookmark text",
    "create index banister_conversations_by_bookmark on banister_conversations (bookmark) where bookmark is not null",
    // One index for each set of the desk's filters, so that a page never reads past its own rows.
    "create index banister_tickets_by_kind on banister_tickets (status, kind, created_at, id)",
    "create index banister_tickets_by_risk on banister_tickets (status, risk, created_at, id)",
    "create index banister_tickets_by_both on banister_tickets (status, kind, risk, created_at, id)",
    "create index banister_tickets_by_age on banister_tickets (created_at, id)",
    `create index banister_counters_top_user on banister_counters (period, meter, (cast(used as double precision)))
      where scope = 'user'`,
  ];
}

import { sql } from "kysely";
import { GuardError } from "../core/errors.js";
import type { Db } from "../store/backend.js";
import { CHAIN_COUNT } from "../store/chains.js";
import type { Store } from "../store/store.js";
import { appendEvents, erasureOf, hashOf, lockChain, saveChain } from "./chain.js";

/** How much was removed. */
export interface Removed {
  conversations: number;
  events: number;
}

// Each transaction is short, so that live traffic goes on.
const BATCH = 500;
const UNFINISHED = ["queued", "running", "unknown"] as const;

/** Removes log entries from before `before`, and conversations idle since then in which nothing is pending. */
export async function prune(store: Store, before: number): Promise<Removed> {
  const removed = { conversations: 0, events: 0 };
  for (let chain = 0; chain < CHAIN_COUNT; chain++) {
    removed.events += await inBatches(store, (db) => pruneChain(db, store, chain, before));
  }
  let after = "";
  await inBatches(store, async (db) => {
    const old = db
      .selectFrom("banister_conversations")
      .select("id")
      .where("updated_at", "<", before)
      .where("id", ">", after);
    const ids = await lockConversations(
      db,
      (await old.orderBy("id").limit(BATCH).execute()).map(({ id }) => id),
    );
    after = ids.at(-1)?.id ?? after;
    const idle = ids.filter(({ updated_at }) => updated_at < before).map(({ id }) => id);
    const pending = await findPending(db, idle, true);
    removed.conversations += await deleteConversations(
      db,
      idle.filter((id) => !pending.has(id)),
    );
    return ids.length;
  });
  // Today's counters are live budgets, however short the retention.
  const today = new Date(Math.min(before, Date.now())).toISOString().slice(0, 10);
  await store.run("write", async (db) => {
    await db
      .deleteFrom("banister_counters")
      .where("scope", "in", ["user", "day"])
      .where("period", "<", today)
      .execute();
    // Events for a consumer that is gone would otherwise wait for ever.
    await db.deleteFrom("banister_outbox").where("created_at", "<", before).execute();
    if (removed.events + removed.conversations > 0)
      await logAdmin(db, store, "pruned", { before: new Date(before), ...removed });
  });
  return removed;
}

/** Removes all that the store holds of one user. Their log entries lose their content and keep their place. */
export async function erase(store: Store, user: string, by: string): Promise<Removed> {
  const theirs = (db: Db) => db.selectFrom("banister_conversations").select("id").where("user_id", "=", user);
  const removed = { conversations: 0, events: 0 };
  removed.conversations = await inBatches(store, async (db) => {
    const ids = (
      await lockConversations(
        db,
        (await theirs(db).limit(BATCH).execute()).map(({ id }) => id),
      )
    ).map(({ id }) => id);
    if ((await findPending(db, ids, false)).size > 0) {
      throw new GuardError("INVALID_INPUT", {
        problem: "This user has an action that is approved, running or of unknown result.",
        nextStep: "Let it finish or settle its ticket, then erase again.",
      });
    }
    return deleteConversations(db, ids);
  });
  removed.events = await inBatches(store, (db) => blankEvents(db, store, user));
  await store.run("durable", async (db) => {
    await db.deleteFrom("banister_counters").where("scope", "=", "user").where("owner", "=", user).execute();
    await logAdmin(db, store, "erased", { by, ...removed });
  });
  // Old copies of the pages would otherwise linger in SQLite's write-ahead log.
  if (store.dialect === "sqlite") await store.run("read", (db) => sql`pragma wal_checkpoint(truncate)`.execute(db));
  return removed;
}

async function inBatches(store: Store, batch: (db: Db) => Promise<number>): Promise<number> {
  let total = 0;
  for (;;) {
    const count = await store.run("write", batch);
    total += count;
    if (count < BATCH) return total;
  }
}

async function pruneChain(db: Db, { keys }: Store, chain: number, before: number): Promise<number> {
  const head = await lockChain(db, keys, chain);
  const start = head.pruned_seq;
  const entries = db
    .selectFrom("banister_audit_events")
    .select(["chain", "seq", "at", "type", "digest", "hash"])
    .where("chain", "=", chain);
  for (const row of await entries.where("seq", ">", start).orderBy("seq").limit(BATCH).execute()) {
    // Pruning stops at damage, which would otherwise be signed away with the entries.
    if (row.at >= before || row.hash !== hashOf(keys, head.pruned_hash, row)) break;
    head.pruned_seq = row.seq;
    head.pruned_hash = row.hash;
  }
  if (head.pruned_seq === start) return 0;
  await db.deleteFrom("banister_audit_events").where("chain", "=", chain).where("seq", "<=", head.pruned_seq).execute();
  saveChain(db, keys, head);
  return head.pruned_seq - start;
}

async function blankEvents(db: Db, { keys }: Store, user: string): Promise<number> {
  const rows = await db
    .selectFrom("banister_audit_events")
    .select(["id", "hash"])
    .where("user_id", "=", user)
    .limit(BATCH)
    .execute();
  for (const { id, hash } of rows) {
    const blank = { conversation: null, user_id: null, action: null, body: null, erasure: erasureOf(keys, hash) };
    await db.updateTable("banister_audit_events").set(blank).where("id", "=", id).execute();
  }
  return rows.length;
}

/** Keeps sessions off these conversations until the transaction ends, and gives them in the order asked for. */
async function lockConversations(db: Db, ids: string[]): Promise<{ id: string; updated_at: number }[]> {
  if (ids.length === 0) return [];
  const touch = db.updateTable("banister_conversations").set((eb) => ({ version: eb.ref("version") }));
  const rows = await touch.where("id", "in", ids).returning(["id", "updated_at"]).execute();
  return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

async function findPending(db: Db, ids: string[], withOpenTickets: boolean): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const calls = db
    .selectFrom("banister_calls")
    .select("conversation")
    .where("conversation", "in", ids)
    .where("status", "in", UNFINISHED);
  const tickets = db
    .selectFrom("banister_tickets")
    .select("conversation")
    .where("conversation", "in", ids)
    .where("status", "=", "open");
  return new Set(
    (await (withOpenTickets ? calls.union(tickets) : calls).execute()).map(({ conversation }) => conversation),
  );
}

async function deleteConversations(db: Db, ids: string[]): Promise<number> {
  if (ids.length === 0) return 0;
  for (const table of ["banister_journal", "banister_calls", "banister_tickets", "banister_outbox"] as const) {
    await db.deleteFrom(table).where("conversation", "in", ids).execute();
  }
  await db
    .deleteFrom("banister_counters")
    .where("scope", "in", ["task", "conversation"])
    .where("owner", "in", ids)
    .execute();
  await db.deleteFrom("banister_conversations").where("id", "in", ids).execute();
  return ids.length;
}

function logAdmin(db: Db, { keys }: Store, action: string, data: object): Promise<void> {
  return appendEvents(db, keys, { conversation: null, user_id: null }, [{ type: "admin", action, data }]);
}

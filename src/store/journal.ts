import { randomUUID } from "node:crypto";
import type { SelectQueryBuilder } from "kysely";
import { LRUCache } from "lru-cache";
import type { Db } from "./backend.js";
import type { Keys } from "./keys.js";
import { type JournalEntry, Memory } from "./memory.js";
import { columns, locking, preparedQuery, preparedWrite } from "./prepared.js";
import type { ConversationRow, JournalRow, Tables } from "./tables.js";

const CACHED_CONVERSATIONS = 1000;
const CACHED_BYTES = 32 * 2 ** 20;
const CLOCK_STEP_MS = 1000;

const STATE = [
  "version",
  "task",
  "task_started_at",
  "turn",
  "in_turn",
  "intake",
  "paused_by",
  "failed_task",
  "messages_told",
  "tools",
] as const;

const selectConversation = preparedQuery((db, { id }: { id: string }) => conversation(db, id));
const lockConversation = preparedQuery((db, { id }: { id: string }) => locking(db, conversation(db, id)));
const createConversation = preparedQuery((db, row: ConversationRow) =>
  db
    .insertInto("banister_conversations")
    .values(columns(row, ["id", "user_id", "epoch", "updated_at", ...STATE]))
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ updated_at: row.updated_at }))
    .returningAll(),
);
const updateConversation = preparedWrite((db, row: ConversationRow) =>
  db
    .updateTable("banister_conversations")
    .set(columns(row, ["updated_at", ...STATE]))
    .where("id", "=", row.id),
);
const insertEntries = preparedWrite((db, row: JournalRow) =>
  db.insertInto("banister_journal").values(columns(row, ["conversation", "seq", "entries"])),
);

/** Conversations' rows and encrypted journals, with the recently used ones kept folded in memory. */
export class Journal {
  readonly #keys: Keys;
  readonly #cache = new LRUCache<string, Memory>({ max: CACHED_CONVERSATIONS, maxSize: CACHED_BYTES });

  constructor(keys: Keys) {
    this.#keys = keys;
  }

  async find(db: Db, id: string): Promise<ConversationRow | undefined> {
    return (await selectConversation(db, { id }))[0];
  }

  /** Creates the conversation if need be, and keeps other writers off it until the transaction ends. */
  async lock(db: Db, id: string, user: string | null): Promise<ConversationRow> {
    const [row] = await lockConversation(db, { id });
    return row ?? ((await createConversation(db, newConversation(id, user)))[0] as ConversationRow);
  }

  /** Stores whatever differs between `row` and the row as it was locked, and keeps retention off one that is in use. */
  save(db: Db, row: ConversationRow, locked: ConversationRow): void {
    row.updated_at = Date.now();
    if (row.updated_at - locked.updated_at >= CLOCK_STEP_MS || STATE.some((column) => row[column] !== locked[column]))
      updateConversation(db, row);
  }

  /** The memory as of `row`, reading only the journal rows that this process has not seen. */
  async recall(db: Db, row: ConversationRow): Promise<Memory> {
    const cached = this.#cache.get(row.id);
    const memory = cached?.epoch === row.epoch && cached.version <= row.version ? cached : new Memory(row.epoch);
    if (memory.version === row.version) return memory;
    const unseen = await db
      .selectFrom("banister_journal")
      .select("entries")
      .where("conversation", "=", row.id)
      .where("seq", ">", memory.version)
      .where("seq", "<=", row.version)
      .orderBy("seq")
      .execute();
    // Each row is sealed to its position, so one that is missing or out of order fails to open.
    for (let index = 0; memory.version < row.version; index++) {
      const sealed = unseen[index]?.entries ?? Buffer.alloc(0);
      for (const entry of this.#keys.open<JournalEntry[]>(sealed, placeOf(row, memory.version + 1)))
        memory.apply(entry);
      this.#advance(row.id, memory, sealed.length);
    }
    return memory;
  }

  /** Stores entries that were already applied to `memory`, and moves `row.version` on. */
  append(db: Db, row: ConversationRow, memory: Memory, entries: JournalEntry[]): void {
    row.version += 1;
    const sealed = this.#keys.seal(entries, placeOf(row, row.version));
    insertEntries(db, { conversation: row.id, seq: row.version, entries: sealed });
    this.#advance(row.id, memory, sealed.length);
  }

  /** After a failed transaction the cached memory may hold entries that were never stored. */
  forget(id: string): void {
    this.#cache.delete(id);
  }

  #advance(id: string, memory: Memory, bytes: number): void {
    memory.version += 1;
    memory.bytes += bytes;
    // The cache weighs a value only when it is new. A huge conversation still gets a place, or each step would refold it.
    this.#cache.delete(id);
    this.#cache.set(id, memory, { size: Math.min(memory.bytes, CACHED_BYTES / 2) });
  }
}

function conversation(db: Db, id: string): SelectQueryBuilder<Tables, "banister_conversations", ConversationRow> {
  return db.selectFrom("banister_conversations").selectAll().where("id", "=", id);
}

function newConversation(id: string, user: string | null): ConversationRow {
  const now = Date.now();
  return {
    id,
    user_id: user,
    epoch: randomUUID(),
    version: 0,
    task: 0,
    task_started_at: now,
    turn: 0,
    in_turn: 0,
    intake: "open",
    paused_by: null,
    failed_task: null,
    messages_told: 0,
    tools: null,
    updated_at: now,
  };
}

function placeOf({ id, epoch }: ConversationRow, seq: number): string {
  return `journal ${epoch} ${seq} ${id}`;
}

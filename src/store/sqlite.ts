import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Access, Backend } from "./backend.js";
import { IN_MEMORY } from "./location.js";
import type { Db, Tables } from "./tables.js";

const LONGEST_WAIT_MS = 10_000;

export async function openSqlite(path: string): Promise<Backend> {
  if (path !== IN_MEMORY) createPrivateFile(path);
  // SQLite's own waiting would stall the event loop, and with it any transaction of ours that it is waiting for.
  const database = new Database(path, { timeout: 0 });
  const statements = new LRUCache<string, Database.Statement>({
    max: 300,
    memoMethod: (text) => database.prepare(text),
  });
  const execute = (text: string): unknown => statements.memo(text).run();
  try {
    await whenNotBusy(Date.now(), () => database.pragma("journal_mode = wal"));
    database.exec("pragma synchronous = normal; pragma secure_delete = on; pragma cache_size = -4000");
  } catch (error) {
    database.close();
    throw error;
  }
  const dialect = new SqliteDialect({ database: { prepare: (text) => statements.memo(text), close: () => {} } });
  const db = new Kysely<Tables>({ dialect });
  const oneAtATime = pLimit(1);

  async function transact<T>(access: Access, work: (db: Db) => Promise<T>, askedAt: number): Promise<T> {
    // This pragma acts when it is compiled, so it cannot be a cached statement.
    if (access === "durable") database.exec("pragma synchronous = full");
    try {
      await whenNotBusy(askedAt, () => execute("begin immediate"));
      const result = await work(db);
      execute("commit");
      return result;
    } finally {
      if (database.inTransaction) execute("rollback");
      if (access === "durable") database.exec("pragma synchronous = normal");
    }
  }

  return {
    dialect: "sqlite",
    run(access, work) {
      const askedAt = Date.now();
      return oneAtATime(() =>
        access === "read" ? whenNotBusy(askedAt, () => work(db)) : transact(access, work, askedAt),
      );
    },
    close: () => oneAtATime(() => void database.close()),
  };
}

function createPrivateFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Closing any handle on a file drops this process's locks on it, so an existing database is never opened here.
  if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, "a", 0o600));
}

async function whenNotBusy<T>(askedAt: number, attempt: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      const busy = error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY");
      if (!busy || Date.now() - askedAt > LONGEST_WAIT_MS) throw error;
      await sleep(1 + Math.random() * 3);
    }
  }
}

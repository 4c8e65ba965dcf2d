import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { nextTurn } from "../core/deadline.js";
import type { Access, Backend, Db, Statement, Work } from "./backend.js";
import { IN_MEMORY } from "./location.js";
import type { Tables } from "./tables.js";

const LONGEST_WAIT_MS = 10_000;

interface Write {
  access: Access;
  work: Work<unknown>;
  askedAt: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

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
    database.exec(
      "pragma synchronous = normal; pragma secure_delete = on; pragma temp_store = memory; pragma cache_size = -4000",
    );
  } catch (error) {
    database.close();
    throw error;
  }
  const dialect = new SqliteDialect({ database: { prepare: (text) => statements.memo(text), close: () => {} } });
  const db: Db = Object.assign(new Kysely<Tables>({ dialect }), {
    dialect: "sqlite" as const,
    query: <Row>({ text }: Statement, values: unknown[]): Row[] => statements.memo(text).all(values) as Row[],
    send: ({ text }: Statement, values: unknown[]): void => void statements.memo(text).run(values),
  });
  const oneAtATime = pLimit(1);
  let gathering: Write[] = [];

  /** Writes that arrive in one turn of the event loop share a commit, which costs more than all their queries. */
  async function commitTogether(writes: Write[]): Promise<void> {
    const durable = writes.some(({ access }) => access === "durable");
    try {
      // This pragma acts when it is compiled, so it cannot be a cached statement.
      if (durable) database.exec("pragma synchronous = full");
      await whenNotBusy(writes[0]?.askedAt ?? 0, () => execute("begin immediate"));
      const answers: (() => void)[] = [];
      for (const write of writes) answers.push(await (writes.length > 1 ? inSavepoint(write) : attempt(write)));
      execute("commit");
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of writes) reject(error);
    }
    if (database.inTransaction) execute("rollback");
    if (durable && database.open) database.exec("pragma synchronous = normal");
  }

  async function attempt({ work, resolve }: Write): Promise<() => void> {
    const result = await work(db);
    return () => resolve(result);
  }

  /** One write fails alone, unless its failure ended the whole transaction, as a full disk can. */
  async function inSavepoint(write: Write): Promise<() => void> {
    execute("savepoint one");
    try {
      const answer = await attempt(write);
      execute("release one");
      return answer;
    } catch (error) {
      if (!database.inTransaction) throw error;
      database.exec("rollback to one; release one");
      return () => write.reject(error);
    }
  }

  function commitGathered(): Promise<void> {
    const writes = gathering;
    gathering = [];
    return writes.length === 0 ? Promise.resolve() : commitTogether(writes);
  }

  return {
    dialect: "sqlite",
    run<T>(access: Access, work: Work<T>): Promise<T> {
      const askedAt = Date.now();
      if (access === "read") return oneAtATime(() => whenNotBusy(askedAt, () => work(db)));
      return new Promise<T>((resolve, reject) => {
        const write = { access, work, askedAt, resolve: resolve as Write["resolve"], reject };
        if (gathering.push(write) === 1) nextTurn(() => oneAtATime(commitGathered).catch(reject));
      });
    },
    close: () => oneAtATime(() => commitGathered().finally(() => database.close())),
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

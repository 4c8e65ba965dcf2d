import { Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import type { Backend } from "./backend.js";
import type { Tables } from "./tables.js";

export function openPostgres(url: string): Backend {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: 30_000,
    // A frozen process must not keep a conversation's row locked for ever.
    idle_in_transaction_session_timeout: 30_000,
  });
  // A dropped connection fails the query that uses it; unheard, these events would also end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  return {
    dialect: "postgres",
    run: (access, work) => (access === "read" ? work(db) : db.transaction().execute(work)),
    close: () => db.destroy(),
  };
}

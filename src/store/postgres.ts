import { Kysely, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import type { Backend, Db, Statement, Work } from "./backend.js";
import type { Tables } from "./tables.js";

// Whoever waited for a row lock must then see what its holder wrote, whatever the database's default isolation.
// A frozen process must not keep a row locked for ever, and poolers refuse that timeout as a start-up parameter.
const BEGIN = "begin isolation level read committed; set local idle_in_transaction_session_timeout = '30s'";

export function openPostgres(url: string): Backend {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    pipeline: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: 30_000,
  });
  // A dropped connection fails the query that uses it; unheard, these events would also end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  const pipelines = new WeakMap<pg.PoolClient, Pipeline>();
  return {
    dialect: "postgres",
    async run(access, work) {
      const client = await pool.connect();
      const pipeline = pipelines.get(client) ?? new Pipeline(client);
      pipelines.set(client, pipeline);
      try {
        return await (access === "read" ? work(pipeline.db) : pipeline.transaction(work));
      } finally {
        client.release(pipeline.failure);
      }
    },
    close: () => pool.end(),
  };
}

/** One connection, on which statements go out together and only those with an answer are waited for. */
class Pipeline {
  readonly db: Db;
  /** The first statement that failed. Those behind it only say that the transaction is aborted. It ends the connection. */
  failure: Error | undefined;
  readonly #client: pg.Client;
  /** Behind a pooler each transaction may reach another server process, which would not know a statement's name. */
  #direct = false;

  constructor(client: pg.PoolClient) {
    this.#client = client as pg.PoolClient & pg.Client;
    const lent = { query: (text: string, values: unknown[]) => this.#ask({ text, values }), release: () => {} };
    const pool = { connect: async () => lent as unknown as PostgresPoolClient, end: async () => {} };
    this.db = Object.assign(new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) }), {
      dialect: "postgres" as const,
      query: async <Row>(statement: Statement, values: unknown[]): Promise<Row[]> =>
        (await this.#ask(this.#queryOf(statement, values))).rows,
      send: (statement: Statement, values: unknown[]): void => this.#send(this.#queryOf(statement, values)),
    });
    // A pooler greets its clients with a process id of its own making.
    this.#send({ text: "select pg_backend_pid() as pid" }, (result) => {
      this.#direct = !this.failure && result.rows[0].pid === Reflect.get(client, "processID");
    });
  }

  async transaction<T>(work: Work<T>): Promise<T> {
    this.#send({ text: BEGIN });
    try {
      const result = await work(this.db);
      await this.#ask({ text: "commit" });
      return result;
    } catch (error) {
      await this.#ask({ text: "rollback" }).catch(() => {});
      throw error;
    }
  }

  #queryOf({ name, text }: Statement, values: unknown[]): pg.QueryConfig {
    return { name: this.#direct ? name : undefined, text, values };
  }

  #ask(query: pg.QueryConfig): Promise<pg.QueryResult> {
    return new Promise((resolve, reject) =>
      this.#send(query, (result) => (this.failure ? reject(this.failure) : resolve(result))),
    );
  }

  #send(query: pg.QueryConfig, onAnswer?: (result: pg.QueryResult) => void): void {
    const { stream } = this.#client.connection;
    // What is sent before the next wait leaves in one packet.
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    this.#client.query(query, (error, result) => {
      this.failure ??= error ?? undefined;
      onAnswer?.(result);
    });
  }
}

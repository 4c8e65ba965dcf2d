import type { Kysely } from "kysely";
import type { Tables } from "./tables.js";

export type Dialect = "sqlite" | "postgres";

/** `write` survives the death of the process; `durable` also survives a loss of power. */
export type Access = "read" | "write" | "durable";

/** SQL that is run often, so that the database may keep its plan under `name`. */
export interface Statement {
  name: string;
  text: string;
}

/** The way past the query builder, for `prepared.ts`. */
export interface Connection {
  readonly dialect: Dialect;
  query<Row>(statement: Statement, values: unknown[]): Row[] | Promise<Row[]>;
  /** Does not wait for an answer. If the statement fails, its transaction does. */
  send(statement: Statement, values: unknown[]): void;
}

export type Db = Kysely<Tables> & Connection;

/** It must wait for nothing but its own queries. */
export type Work<T> = (db: Db) => T | Promise<T>;

/** What differs between databases. The queries are shared. */
export interface Backend {
  dialect: Dialect;
  /** Runs `work`, in one transaction unless it only reads. */
  run<T>(access: Access, work: Work<T>): Promise<T>;
  close(): Promise<void>;
}

import type { Db } from "./tables.js";

export type Dialect = "sqlite" | "postgres";

/** `write` survives the death of the process; `durable` also survives a loss of power. */
export type Access = "read" | "write" | "durable";

/** What differs between databases. Every query is shared. */
export interface Backend {
  dialect: Dialect;
  /** Runs `work`, in one transaction unless it only reads. `work` must wait for nothing but its own queries. */
  run<T>(access: Access, work: (db: Db) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

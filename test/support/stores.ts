import { join } from "node:path";
import Database from "better-sqlite3";
import { postgresServer, queryPostgres } from "./postgres.js";
import { tempFolder } from "./shop.js";

/** An empty store, and a way to reach behind Banister's back. */
export interface TestStore {
  options: { store: string; key?: string };
  query(text: string): Promise<Record<string, unknown>[]>;
}

export type NewStore = () => Promise<TestStore>;

export const newSqliteStore: NewStore = async () => {
  const store = join(tempFolder(), "guard.db");
  return {
    options: { store },
    async query(text) {
      const database = new Database(store);
      try {
        const statement = database.prepare<[], Record<string, unknown>>(text);
        if (statement.reader) return statement.all();
        statement.run();
        return [];
      } finally {
        database.close();
      }
    },
  };
};

export function postgresStores(server = postgresServer()): NewStore {
  return async () => {
    const store = await server.createDatabase();
    return { options: { store, key: "a key for tests" }, query: (text) => queryPostgres(store, text) };
  };
}

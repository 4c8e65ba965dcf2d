import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { GuardError } from "../core/errors.js";
import type { Backend, Db, Dialect } from "./backend.js";
import { createChains } from "./chains.js";
import type { Keys } from "./keys.js";
import { describeLocation } from "./location.js";
import { createInitialTables } from "./migrations/001-initial.js";
import { deriveKeys } from "./secret.js";

/** In order; a store's format version is how many of these it has had. A released one never changes. */
const MIGRATIONS: ((db: Db, dialect: Dialect) => Promise<void>)[] = [createInitialTables];

const SET_UP_LOCK = 0x62616e69;

/** Brings the store to the current format and proves the key, safely when many processes start at once. */
export function setUp(backend: Backend, location: string, secret: string | undefined): Promise<Keys> {
  return backend.run("durable", async (db) => {
    if (backend.dialect === "postgres") await sql`select pg_advisory_xact_lock(${SET_UP_LOCK})`.execute(db);
    await sql`create table if not exists banister_meta (name text primary key, value text not null)`.execute(db);
    const rows = await db.selectFrom("banister_meta").selectAll().execute();
    const meta = new Map(rows.map(({ name, value }) => [name, value]));

    const version = Number(meta.get("version") ?? 0);
    if (!(version <= MIGRATIONS.length)) {
      throw new GuardError("STORE_TOO_NEW", {
        problem: `Cannot open ${describeLocation(location)}: its format is ${version}, and this Banister knows up to ${MIGRATIONS.length}.`,
        nextStep: "Upgrade Banister. The store was not changed.",
      });
    }

    const salt = meta.get("salt") ?? randomBytes(16).toString("base64url");
    const keys = await deriveKeys(location, secret, salt, version === 0);
    const keyCheck = keys.sign("key check");
    if (version > 0 && meta.get("key check") !== keyCheck) {
      throw new GuardError("WRONG_KEY", {
        problem: `The key does not open ${describeLocation(location)}.`,
        nextStep: "Pass the key that the store was created with, as `key` or BANISTER_KEY.",
      });
    }
    if (version === MIGRATIONS.length) return keys;

    for (const migrate of MIGRATIONS.slice(version)) await migrate(db, backend.dialect);
    if (version === 0) await createChains(db, keys);
    const current = { version: String(MIGRATIONS.length), salt, "key check": keyCheck };
    await db
      .insertInto("banister_meta")
      .values(Object.entries(current).map(([name, value]) => ({ name, value })))
      .onConflict((conflict) => conflict.column("name").doUpdateSet((eb) => ({ value: eb.ref("excluded.value") })))
      .execute();
    return keys;
  });
}

import { randomBytes, timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { appendEvents } from "../../audit/chain.js";
import { GuardError } from "../../core/errors.js";
import { assertOneOf } from "../../core/options.js";
import { Guard } from "../../guard/guard.js";
import { assertIdentifier } from "../../guard/identifiers.js";
import type { Runtime } from "../../guard/runtime.js";
import type { Db } from "../../store/backend.js";
import type { Keys } from "../../store/keys.js";
import type { KeyRow } from "../../store/server-tables.js";
import { type Identity, ROLES, type Role } from "./roles.js";

/** A key as it is listed. Its secret is not stored. */
export interface KeyInfo {
  id: string;
  name: string;
  role: Role;
  createdAt: number;
  revokedAt?: number;
}

/** The name under which the server's own token is recorded. */
export const OWNER = "owner";

const KEY = /^bnr_([0-9a-f]{12})_[0-9a-f]{48}$/;
/** How long a revoked key may go on working in another process. */
const TRUSTED_MS = 1000;

/** The keys of one store. */
export class ApiKeys {
  readonly #runtime: Runtime;
  readonly #recent = new LRUCache<string, Identity>({ max: 10_000, ttl: TRUSTED_MS, ttlResolution: 0 });

  constructor(guard: Guard) {
    this.#runtime = Guard.runtimeOf(guard);
  }

  /** Gives the only copy of a new key. Its `name` is recorded with every decision made with it. */
  async create({ name, role, by }: { name: string; role: Role; by: string }): Promise<KeyInfo & { key: string }> {
    assertIdentifier("name", name);
    assertOneOf("`role`", role ?? null, ROLES);
    if (name.trim().toLowerCase() === OWNER) {
      throw new GuardError("INVALID_INPUT", {
        problem: `The name \`${OWNER}\` is kept for the server's own token.`,
        nextStep: "Name the person or the application.",
      });
    }
    const named = { id: randomBytes(6).toString("hex"), name: name.trim(), role };
    const key = `bnr_${named.id}_${randomBytes(24).toString("hex")}`;
    return this.#change(async (db, keys) => {
      const row = { ...named, hash: hashOf(keys, key, named), created_at: Date.now(), revoked_at: null };
      await db.insertInto("banister_keys").values(row).execute();
      await logChange(db, keys, "key.created", by, [row]);
      return { ...describe(row), key };
    });
  }

  async list(): Promise<KeyInfo[]> {
    const rows = await this.#runtime.use(({ store }) =>
      store.run("read", (db) => db.selectFrom("banister_keys").selectAll().orderBy("created_at").execute()),
    );
    return rows.map(describe);
  }

  /** Revokes the key with this id, or every key with this name, and ends their sign-ins. */
  async revoke(idOrName: string, { by }: { by: string }): Promise<KeyInfo[]> {
    assertIdentifier("id", idOrName);
    const revoked = await this.#change(async (db, keys) => {
      const rows = await db
        .updateTable("banister_keys")
        .set({ revoked_at: Date.now() })
        .where("revoked_at", "is", null)
        .where((eb) => eb.or([eb("id", "=", idOrName), eb("name", "=", idOrName)]))
        .returningAll()
        .execute();
      if (rows.length === 0) {
        throw new GuardError("NOT_FOUND", {
          problem: "No working key has that id or name.",
          nextStep: "Run `banister keys list` to see them.",
        });
      }
      await logChange(db, keys, "key.revoked", by, rows);
      return rows;
    });
    this.#recent.clear();
    return revoked.map(describe);
  }

  /** Whose key this is, if it works. */
  identify(key: string): Identity | undefined | Promise<Identity | undefined> {
    const known = this.#recent.get(key);
    const id = known ? undefined : KEY.exec(key)?.[1];
    if (id === undefined) return known;
    return this.#runtime.use(async ({ store }) => {
      const row = await store.run("read", (db) => findWorkingKey(db, id));
      if (!row || !isSameSecret(row.hash, hashOf(store.keys, key, row))) return undefined;
      const identity = { keyId: id, name: row.name, role: row.role };
      this.#recent.set(key, identity);
      return identity;
    });
  }

  #change<T>(work: (db: Db, keys: Keys) => Promise<T>): Promise<T> {
    return this.#runtime.use(({ store }) => store.run("durable", (db) => work(db, store.keys)));
  }
}

export function findWorkingKey(db: Db, id: string): Promise<KeyRow | undefined> {
  return db
    .selectFrom("banister_keys")
    .selectAll()
    .where("id", "=", id)
    .where("revoked_at", "is", null)
    .executeTakeFirst();
}

export function isSameSecret(expected: string, given: string): boolean {
  const [a, b] = [Buffer.from(expected), Buffer.from(given)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The name and role are hashed too, so that editing a row cannot promote its key. */
function hashOf(keys: Keys, key: string, { name, role }: Pick<KeyRow, "name" | "role">): string {
  return keys.sign("api key", key, name, role);
}

function logChange(db: Db, keys: Keys, action: string, by: string, rows: readonly KeyRow[]): Promise<void> {
  const events = rows.map(({ id, name, role }) => ({ type: "admin" as const, action, data: { by, id, name, role } }));
  return appendEvents(db, keys, { conversation: null, user_id: null }, events);
}

function describe({ id, name, role, created_at, revoked_at }: KeyRow): KeyInfo {
  return { id, name, role, createdAt: created_at, ...(revoked_at !== null && { revokedAt: revoked_at }) };
}

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { KeyedQueue } from "../core/keyed-queue.js";
import type { Db } from "./backend.js";
import { columns, preparedQuery, preparedWrite } from "./prepared.js";
import type { Store } from "./store.js";
import type { CallRow, LockRow } from "./tables.js";

const LEASE_MS = 15_000;
const HOST = hostname();

type Orphan = Pick<CallRow, "conversation" | "id">;

/** A lock that this process holds and keeps renewing. */
export interface Lease {
  readonly key: string;
  readonly holder: string;
  /** Whether others may ask for its key. If not, its row only shows that the holder lives, and `confirm` writes it. */
  readonly shared: boolean;
  /** Calls that were still running under the key when it was taken, and so have lost their process. */
  readonly orphans: readonly Orphan[];
  /** Stops renewing and lets the next local caller try. The row stays unless `unlock` removed it. */
  leave(): void;
}

/**
 * Locks across processes, as leases. A lease can be lost, so it proves nothing alone: what matters is `confirm` in
 * the transaction that starts an action, and that an action left running makes its key's later calls wait for a person.
 */
export class Locks {
  readonly #store: Store;
  readonly #local = new KeyedQueue();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Gives undefined if another process still holds the key after `waitMs`. */
  async acquire(key: string, waitMs: number): Promise<Lease | undefined> {
    const leaveQueue = await this.#local.enter(key);
    const deadline = Date.now() + waitMs;
    const holder = randomUUID();
    try {
      for (let pause = 2; ; pause *= 1.5) {
        const orphans = await this.#store.run("write", (db) => take(db, { key, holder }));
        if (orphans) return this.#keep({ key, holder, shared: true, orphans }, leaveQueue);
        if (Date.now() >= deadline) return void leaveQueue();
        await sleep(Math.min(pause, 100) * (0.5 + Math.random()));
      }
    } catch (error) {
      leaveQueue();
      throw error;
    }
  }

  /** A lease for work that takes turns with no other. */
  alone(): Lease {
    const holder = randomUUID();
    return this.#keep({ key: holder, holder, shared: false, orphans: [] });
  }

  /** Frees the row after a failed transaction. If the store is still down, the lease runs out instead. */
  async abandon(lease: Lease): Promise<void> {
    await this.#store.run("write", (db) => unlock(db, lease)).catch(() => {});
  }

  #keep(lease: Omit<Lease, "leave">, onLeave?: () => void): Lease {
    // A renewal that fails only lets the lease run out, which is safe.
    const renew = (): unknown => this.#store.run("write", (db) => renewLock(db, rowOf(lease))).catch(() => {});
    const heartbeat = setInterval(renew, LEASE_MS / 5).unref();
    const leave = (): void => {
      clearInterval(heartbeat);
      onLeave?.();
    };
    return { ...lease, leave };
  }
}

type Held = Pick<LockRow, "key" | "holder">;

const LOCK_COLUMNS = ["key", "holder", "host", "pid", "expires_at"] as const;
const insertLock = preparedWrite((db, row: LockRow) =>
  db.insertInto("banister_locks").values(columns(row, LOCK_COLUMNS)),
);
const touchLock = preparedQuery((db, row: LockRow) =>
  db
    .insertInto("banister_locks")
    .values(columns(row, LOCK_COLUMNS))
    .onConflict((conflict) => conflict.column("key").doUpdateSet((eb) => ({ pid: eb.ref("banister_locks.pid") })))
    .returningAll(),
);
const renewLock = preparedQuery((db, row: LockRow) =>
  db
    .updateTable("banister_locks")
    .set(columns(row, ["pid", "expires_at"]))
    .where("key", "=", row.key)
    .where("holder", "=", row.holder)
    .where("pid", "is not", null)
    .returning("key"),
);
const selectRunningUnder = preparedQuery((db, { key }: Held) =>
  db
    .selectFrom("banister_calls")
    .select(["conversation", "id"])
    .where("status", "=", "running")
    .where("lock_key", "=", key),
);
const deleteLock = preparedWrite((db, { key, holder }: Held) =>
  db.deleteFrom("banister_locks").where("key", "=", key).where("holder", "=", holder),
);

function rowOf({ key, holder }: Held, outsideMs?: number): LockRow {
  const pid = outsideMs === undefined ? process.pid : null;
  return { key, holder, host: HOST, pid, expires_at: Math.ceil(Date.now() + (outsideMs ?? LEASE_MS)) };
}

/** Gives the key's orphans, or nothing if it is someone else's. */
async function take(db: Db, held: Held): Promise<Orphan[] | undefined> {
  const mine = rowOf(held);
  const [rows, orphans] = await Promise.all([touchLock(db, mine), selectRunningUnder(db, held)]);
  const current = rows[0] as LockRow;
  if (current.holder === held.holder) return orphans;
  if (isAlive(current)) return undefined;
  await db.updateTable("banister_locks").set(mine).where("key", "=", held.key).execute();
  return orphans;
}

/** Renews the lease, and says whether it is still held. With `outsideMs`, hands it to a caller outside Banister. */
export async function confirm(db: Db, lease: Lease, outsideMs?: number): Promise<boolean> {
  const row = rowOf(lease, outsideMs);
  if (lease.shared) return (await renewLock(db, row)).length > 0;
  insertLock(db, row);
  return true;
}

export function unlock(db: Db, held: Held): void {
  deleteLock(db, held);
}

/** A holder on this machine is known to be dead at once; any other only when its lease runs out. */
export function isAlive({ host, pid, expires_at }: Pick<LockRow, "host" | "pid" | "expires_at">): boolean {
  if (expires_at < Date.now()) return false;
  if (host !== HOST || pid === null) return true;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

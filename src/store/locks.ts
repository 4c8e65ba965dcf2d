import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { KeyedQueue } from "../core/keyed-queue.js";
import type { Db } from "./backend.js";
import { columns, preparedQuery, preparedWrite } from "./prepared.js";
import type { Store } from "./store.js";
import type { LockRow } from "./tables.js";

const LEASE_MS = 15_000;
const HOST = hostname();

/** A lock that this process holds and keeps renewing. */
export interface Lease {
  readonly key: string;
  readonly holder: string;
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
      for (let pause = 2; !(await this.#store.run("write", (db) => take(db, key, holder))); pause *= 1.5) {
        if (Date.now() >= deadline) return void leaveQueue();
        await sleep(Math.min(pause, 100) * (0.5 + Math.random()));
      }
    } catch (error) {
      leaveQueue();
      throw error;
    }
    // A renewal that fails only lets the lease run out, which is safe.
    const renew = (): unknown => this.#store.run("write", (db) => confirm(db, { key, holder })).catch(() => {});
    const heartbeat = setInterval(renew, LEASE_MS / 5).unref();
    const leave = (): void => {
      clearInterval(heartbeat);
      leaveQueue();
    };
    return { key, holder, leave };
  }

  /** Frees the row after a failed transaction. If the store is still down, the lease runs out instead. */
  async abandon(lease: Lease): Promise<void> {
    await this.#store.run("write", (db) => unlock(db, lease)).catch(() => {});
  }
}

type Held = Pick<LockRow, "key" | "holder">;

const LOCK_COLUMNS = ["key", "holder", "host", "pid", "expires_at"] as const;
const touchLock = preparedQuery((db, row: LockRow) =>
  db
    .insertInto("banister_locks")
    .values(columns(row, LOCK_COLUMNS))
    .onConflict((conflict) => conflict.column("key").doUpdateSet((eb) => ({ pid: eb.ref("banister_locks.pid") })))
    .returningAll(),
);
const renewLock = preparedQuery((db, row: Omit<LockRow, "host">) =>
  db
    .updateTable("banister_locks")
    .set(columns(row, ["pid", "expires_at"]))
    .where("key", "=", row.key)
    .where("holder", "=", row.holder)
    .where("pid", "is not", null)
    .returning("key"),
);
const deleteLock = preparedWrite((db, { key, holder }: Held) =>
  db.deleteFrom("banister_locks").where("key", "=", key).where("holder", "=", holder),
);

async function take(db: Db, key: string, holder: string): Promise<boolean> {
  const mine: LockRow = { key, holder, host: HOST, pid: process.pid, expires_at: Date.now() + LEASE_MS };
  const current = (await touchLock(db, mine))[0] as LockRow;
  if (current.holder === holder) return true;
  if (isAlive(current)) return false;
  await db.updateTable("banister_locks").set(mine).where("key", "=", key).execute();
  return true;
}

/** Renews the lease, and says whether it is still held. With `outsideMs`, hands it to a caller outside Banister. */
export async function confirm(db: Db, { key, holder }: Held, outsideMs?: number): Promise<boolean> {
  const expires_at = Math.ceil(Date.now() + (outsideMs ?? LEASE_MS));
  return (
    (await renewLock(db, { key, holder, expires_at, pid: outsideMs === undefined ? process.pid : null })).length > 0
  );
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

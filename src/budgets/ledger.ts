import Big from "big.js";
import type { ConversationRow, CounterRow, Db } from "../store/tables.js";
import type { Limit, Meter } from "./limits.js";

/** Whose budgets are meant. */
export type Account = Pick<ConversationRow, "id" | "user_id" | "task" | "task_started_at">;

export interface Spend {
  meter: Meter;
  amount: number;
  /** For `repeats`: which call is being counted. */
  of?: string;
  /** The amount is a guess: admit the work while anything is left, and reserve at most what is left. */
  estimate?: boolean;
}

type Counter = Pick<CounterRow, "id" | "scope" | "owner" | "period" | "meter">;

/** An amount taken from one counter. It names the counter, so it comes back to the right task or day. */
export interface Charge {
  counter: Counter;
  meter: Meter;
  amount: string;
}

interface Line extends Charge {
  limit: Limit;
  estimate: boolean;
}

/** Counts spending against limits, exactly and across processes. Only what has a limit is counted. */
export class Ledger {
  readonly #limits: readonly Limit[];

  constructor(limits: readonly Limit[]) {
    this.#limits = limits;
  }

  limits(meter: Meter): boolean {
    return this.#limits.some((limit) => limit.meter === meter);
  }

  /** Takes all of `spends`, or nothing and names the limit in the way. */
  async reserve(db: Db, account: Account, spends: readonly Spend[]): Promise<{ exceeded?: Limit; charges: Charge[] }> {
    const lines = this.#lines(account, spends);
    const used = await lockCounters(db, lines);
    for (const line of lines) {
      const left = new Big(line.limit.amount).minus(used.get(line.counter.id) as Big);
      if (line.estimate ? left.lte(0) : left.lt(line.amount)) return { exceeded: line.limit, charges: [] };
      if (left.lt(line.amount)) line.amount = left.toFixed();
    }
    await addToCounters(db, used, lines);
    return { charges: lines.map(({ counter, meter, amount }) => ({ counter, meter, amount })) };
  }

  /** Gives back `reserved` and takes `actual`, even past a limit: it is already spent. Names a limit now used up. */
  async settle(
    db: Db,
    account: Account,
    reserved: readonly Charge[],
    actual: readonly Spend[],
  ): Promise<Limit | undefined> {
    const lines = this.#lines(account, actual).map((line) => {
      const sameLimit = ({ counter, meter }: Charge): boolean =>
        meter === line.meter && counter.scope === line.counter.scope;
      return { ...line, counter: reserved.find(sameLimit)?.counter ?? line.counter };
    });
    const changes = [
      ...reserved.map((charge) => ({ ...charge, amount: new Big(charge.amount).neg().toFixed() })),
      ...lines,
    ];
    const used = await lockCounters(db, changes);
    await addToCounters(db, used, changes);
    return lines.find(({ counter, limit }) => used.get(counter.id)?.gte(limit.amount))?.limit;
  }

  /** Ends a run of failures. Those of a user or a day are totals, and stay. */
  async clearFailures(db: Db, account: Account): Promise<void> {
    const runs = this.#lines(account, [{ meter: "failures", amount: 0 }]).filter(({ limit }) => isOwnScope(limit));
    for (const { counter } of runs) await db.deleteFrom("banister_counters").where("id", "=", counter.id).execute();
  }

  /** A task's `seconds` run on the clock from its message; those of wider scopes add up model and tool time. */
  taskClock(account: Account): { limit: Limit; leftMs: number } | undefined {
    const limit = this.#limits.find(isTaskClock);
    return limit && { limit, leftMs: account.task_started_at + limit.amount * 1000 - Date.now() };
  }

  #lines(account: Account, spends: readonly Spend[]): Line[] {
    return spends.flatMap(({ meter, amount, of, estimate = false }) =>
      this.#limits
        .filter((limit) => limit.meter === meter && !isTaskClock(limit))
        .map((limit) => ({
          limit,
          meter,
          estimate,
          amount: new Big(amount).toFixed(),
          counter: counterOf(account, limit, of),
        })),
    );
  }
}

function isTaskClock({ scope, meter }: Limit): boolean {
  return scope === "task" && meter === "seconds";
}

function isOwnScope({ scope }: Limit): boolean {
  return scope === "task" || scope === "conversation";
}

function counterOf(account: Account, limit: Limit, of: string | undefined): Counter {
  const { scope } = limit;
  const today = (): string => new Date().toISOString().slice(0, 10);
  // Conversations without a user share one allowance; otherwise each new one would bring a fresh budget.
  const owner = isOwnScope(limit) ? account.id : scope === "user" ? (account.user_id ?? "") : "";
  const period = scope === "task" ? String(account.task) : scope === "conversation" ? "" : today();
  const meter = of === undefined ? limit.meter : `${limit.meter} ${of}`;
  return { id: JSON.stringify([scope, owner, period, meter]), scope, owner, period, meter };
}

/** In one fixed order, so that two transactions never wait for each other's counters. */
function rowsOf(charges: readonly Charge[], used: (id: string) => string): CounterRow[] {
  const counters = new Map(charges.map(({ counter }) => [counter.id, counter]));
  const updated_at = Date.now();
  return [...counters.keys()].sort().map((id) => ({ ...(counters.get(id) as Counter), used: used(id), updated_at }));
}

async function lockCounters(db: Db, charges: readonly Charge[]): Promise<Map<string, Big>> {
  if (charges.length === 0) return new Map();
  const rows = await db
    .insertInto("banister_counters")
    .values(rowsOf(charges, () => "0"))
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ updated_at: Date.now() }))
    .returning(["id", "used"])
    .execute();
  return new Map(rows.map(({ id, used }) => [id, new Big(used)]));
}

async function addToCounters(db: Db, used: Map<string, Big>, charges: readonly Charge[]): Promise<void> {
  if (charges.length === 0) return;
  for (const { counter, amount } of charges) used.set(counter.id, (used.get(counter.id) as Big).plus(amount));
  const total = (id: string): string => (used.get(id)?.gt(0) ? (used.get(id) as Big).toFixed() : "0");
  await db
    .insertInto("banister_counters")
    .values(rowsOf(charges, total))
    .onConflict((conflict) => conflict.column("id").doUpdateSet((eb) => ({ used: eb.ref("excluded.used") })))
    .execute();
}

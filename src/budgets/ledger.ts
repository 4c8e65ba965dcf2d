import Big from "big.js";
import type { InsertQueryBuilder, InsertResult } from "kysely";
import type { Db } from "../store/backend.js";
import { columns, preparedQuery, preparedWrite } from "../store/prepared.js";
import type { ConversationRow, CounterRow, Tables } from "../store/tables.js";
import type { Limit, Meter } from "./limits.js";

/** Whose budgets are meant. */
export type Account = Pick<ConversationRow, "id" | "user_id" | "task" | "task_started_at">;

export interface Spend {
  meter: Meter;
  amount: number;
  /** For `repeats`: which call is being counted. */
  of?: string;
  /**
   * How much of the amount must be left: `all` (default), or `any` where it is a blind guess. `likely` needs all of it
   * unless the budget is untouched, so that a forecast never refuses the first piece of work.
   */
  needs?: "all" | "any" | "likely";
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
  needs: Spend["needs"];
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
      const lenient = line.needs === "any" || (line.needs === "likely" && left.eq(line.limit.amount));
      if (left.lte(0) || (!lenient && left.lt(line.amount))) return { exceeded: line.limit, charges: [] };
      if (left.lt(line.amount)) line.amount = left.toFixed();
    }
    addToCounters(db, used, lines);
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
    if (changes.length === 0) return undefined;
    const used = await lockCounters(db, changes);
    addToCounters(db, used, changes);
    return lines.find(({ counter, limit }) => used.get(counter.id)?.gte(limit.amount))?.limit;
  }

  /** Undoes the giving back of a reservation. */
  async takeAgain(db: Db, charges: readonly Charge[]): Promise<void> {
    addToCounters(db, await lockCounters(db, charges), charges);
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
    return spends.flatMap(({ meter, amount, of, needs }) =>
      this.#limits
        .filter((limit) => limit.meter === meter && !isTaskClock(limit))
        .map((limit) => ({
          limit,
          meter,
          needs,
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

const saveCounter = preparedWrite((db, row: CounterRow) => upsertCounter(db, row, ["used", "updated_at"]));
// PostgreSQL can lock only a row that exists. In SQLite a transaction already has the whole file.
const lockCounter = preparedQuery((db, row: CounterRow) =>
  db.dialect === "postgres"
    ? upsertCounter(db, row, ["updated_at"]).returning("used")
    : db.selectFrom("banister_counters").select("used").where("id", "=", row.id),
);

function upsertCounter(
  db: Db,
  row: CounterRow,
  changing: (keyof CounterRow)[],
): InsertQueryBuilder<Tables, "banister_counters", InsertResult> {
  return db
    .insertInto("banister_counters")
    .values(columns(row, ["id", "scope", "owner", "period", "meter", "used", "updated_at"]))
    .onConflict((conflict) => conflict.column("id").doUpdateSet(columns(row, changing)));
}

function rowOf({ id, scope, owner, period, meter }: Counter, used: string): CounterRow {
  return { id, scope, owner, period, meter, used, updated_at: Date.now() };
}

/** A session may count several times: judges' usage first, then a call's money, its time and count, and a failure. */
const LOCK_ORDER: Record<Meter, number> = {
  cost: 0,
  tokens: 0,
  money: 1,
  seconds: 2,
  turns: 2,
  toolCalls: 2,
  repeats: 2,
  failures: 3,
};

/** In one fixed order, so that two transactions never wait for each other's counters. */
function countersOf(charges: readonly Charge[]): Counter[] {
  return [...new Map(charges.map((charge) => [charge.counter.id, charge])).values()]
    .sort((a, b) => LOCK_ORDER[a.meter] - LOCK_ORDER[b.meter] || (a.counter.id < b.counter.id ? -1 : 1))
    .map(({ counter }) => counter);
}

async function lockCounters(db: Db, charges: readonly Charge[]): Promise<Map<string, Big>> {
  const counters = countersOf(charges);
  const found = await Promise.all(counters.map((counter) => lockCounter(db, rowOf(counter, "0"))));
  return new Map(counters.map(({ id }, index) => [id, new Big(found[index]?.[0]?.used ?? 0)]));
}

function addToCounters(db: Db, used: Map<string, Big>, charges: readonly Charge[]): void {
  for (const { counter, amount } of charges) used.set(counter.id, (used.get(counter.id) as Big).plus(amount));
  for (const counter of countersOf(charges)) {
    const total = used.get(counter.id) as Big;
    saveCounter(db, rowOf(counter, total.gt(0) ? total.toFixed() : "0"));
  }
}

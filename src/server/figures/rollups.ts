import { setImmediate as breathe } from "node:timers/promises";
import type { Db } from "../../store/backend.js";
import type { RollupRow } from "../../store/server-tables.js";
import type { Store } from "../../store/store.js";
import { DETAILED_TYPES, tally } from "./tally.js";

export const SPAN_MS = { hour: 3_600_000, day: 86_400_000 };

const HOURS_KEPT_MS = 2 * SPAN_MS.day;
const ENTRIES_AT_ONCE = 500;
const ROWS_PER_INSERT = 1000;

type Totals = Map<string, RollupRow>;

/** What one stretch of one chain adds. */
interface Step {
  chain: number;
  from: number;
  to: number;
  totals: Totals;
}

/**
 * Adds a batch of new log entries to the running totals, each exactly once however many processes do so, and says
 * whether there may be more. It follows the chains, not the entries' ids: only a chain's entries commit in order.
 */
export async function advanceRollups(store: Store): Promise<boolean> {
  const behind = await store.run("read", (db) =>
    db
      .selectFrom("banister_rollup_cursors as cursor")
      .innerJoin("banister_audit_chains as head", "head.id", "cursor.chain")
      .select(["cursor.chain", "cursor.seq as from", "head.seq as end", "head.pruned_seq"])
      .whereRef("head.seq", ">", "cursor.seq")
      .orderBy("cursor.chain")
      .execute(),
  );
  if (behind.length === 0) return false;
  const steps: Step[] = [];
  let more = false;
  for (const { chain, from, end, pruned_seq } of behind) {
    const to = Math.min(end, Math.max(from, pruned_seq) + ENTRIES_AT_ONCE);
    more ||= to < end;
    steps.push({ chain, from, to, totals: await store.run("read", (db) => readTotals(db, chain, from, to)) });
    // SQLite answers without yielding, so a long catch-up would otherwise keep requests waiting.
    await breathe();
  }
  await store.run("write", (db) => save(db, steps));
  return more;
}

async function readTotals(db: Db, chain: number, from: number, to: number): Promise<Totals> {
  const entries = await db
    .selectFrom("banister_audit_events")
    .select(["at", "type", "action"])
    .select((eb) => eb.case().when("type", "in", DETAILED_TYPES).then(eb.ref("body")).end().as("body"))
    .where("chain", "=", chain)
    .where("seq", ">", from)
    .where("seq", "<=", to)
    .execute();
  const totals: Totals = new Map();
  for (const entry of entries) {
    const bucket = startOf("hour", entry.at);
    for (const [metric, name, value] of tally(entry)) add(totals, { span: "hour", bucket, metric, name, value });
  }
  return totals;
}

async function save(db: Db, steps: readonly Step[]): Promise<void> {
  const oldestHour = Date.now() - HOURS_KEPT_MS;
  const totals: Totals = new Map();
  for (const { chain, from, to, totals: hours } of steps) {
    const { numUpdatedRows } = await db
      .updateTable("banister_rollup_cursors")
      .set({ seq: to })
      .where("chain", "=", chain)
      .where("seq", "=", from)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) continue;
    for (const row of hours.values()) {
      if (row.bucket >= oldestHour) add(totals, row);
      add(totals, { ...row, span: "day", bucket: startOf("day", row.bucket) });
      add(totals, { ...row, span: "all", bucket: 0 });
    }
  }
  // In one fixed order, so that two processes never wait for each other's rows.
  const rows = [...totals.keys()].sort().map((key) => totals.get(key) as RollupRow);
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    await db
      .insertInto("banister_rollups")
      .values(rows.slice(start, start + ROWS_PER_INSERT))
      .onConflict((conflict) =>
        conflict
          .columns(["span", "bucket", "metric", "name"])
          .doUpdateSet((eb) => ({ value: eb("banister_rollups.value", "+", eb.ref("excluded.value")) })),
      )
      .execute();
  }
  await db.deleteFrom("banister_rollups").where("span", "=", "hour").where("bucket", "<", oldestHour).execute();
}

export function startOf(span: keyof typeof SPAN_MS, at: number): number {
  return at - (at % SPAN_MS[span]);
}

function add(totals: Totals, row: RollupRow): void {
  const key = `${row.span} ${row.bucket} ${row.metric} ${row.name}`;
  totals.set(key, { ...row, value: row.value + (totals.get(key)?.value ?? 0) });
}

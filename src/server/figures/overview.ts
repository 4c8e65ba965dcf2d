import { sql } from "kysely";
import { z } from "zod";
import type { Limit } from "../../budgets/limits.js";
import type { Engine } from "../../guard/engine.js";
import type { Db } from "../../store/backend.js";
import * as schemas from "../api/schemas.js";
import { SPAN_MS, startOf } from "./rollups.js";
import { type Metric, WAIT_BANDS } from "./tally.js";

export const RANGES = ["day", "week", "month"] as const;
export type Range = (typeof RANGES)[number];

const STEPS = { day: ["hour", 24], week: ["day", 7], month: ["day", 30] } as const;

const counts = z.record(z.string(), z.number());

export const overviewSchema = z.object({
  step: z.enum(["hour", "day"]).describe("Days are UTC."),
  series: z.array(
    z.object({
      at: schemas.time,
      verdicts: counts.describe("On text, by action."),
      calls: counts.describe("By the gate's decision."),
      decisions: counts.describe("By reviewers: approved, edited or rejected."),
      waitedSeconds: z.number().describe("The sum over those decisions."),
      spend: counts.describe("The tokens and cost of model calls."),
    }),
  ),
  waits: z.array(z.object({ underSeconds: z.number().optional(), count: z.number() })),
  checks: z
    .array(z.object({ name: z.string(), approved: z.number(), edited: z.number(), rejected: z.number() }))
    .describe("Decisions by what held the ticket. `approved` overturned the hold."),
  budgets: z.array(
    schemas.limit.extend({
      used: z.number().optional().describe("Today, in all or by the user who has used most."),
      stops: z.number().describe("How often it stopped work in this range."),
    }),
  ),
});

export type Overview = z.infer<typeof overviewSchema>;

/** Reads only running totals and today's counters, so its cost does not grow with the log. */
export function readOverview({ store, settings }: Engine, range: Range): Promise<Overview> {
  const [step, length] = STEPS[range];
  const first = startOf(step, Date.now()) - (length - 1) * SPAN_MS[step];
  return store.run("read", async (db) => {
    const rows = await db
      .selectFrom("banister_rollups")
      .select(["bucket", "metric", "name", "value"])
      .where("span", "=", step)
      .where("bucket", ">=", first)
      .execute();
    const series: Overview["series"] = Array.from({ length }, (_, index) => ({
      at: first + index * SPAN_MS[step],
      verdicts: {},
      calls: {},
      decisions: {},
      waitedSeconds: 0,
      spend: {},
    }));
    const totals = new Map<string, number>();
    const holders = new Set<string>();
    for (const { bucket, metric, name, value } of rows) {
      const point = series[(bucket - first) / SPAN_MS[step]];
      if (point) addToPoint(point, metric as Metric, name, value);
      totals.set(`${metric} ${name}`, (totals.get(`${metric} ${name}`) ?? 0) + value);
      if (metric === "reason") holders.add(afterFirstWord(name));
    }
    const total = (metric: Metric, name: string): number => totals.get(`${metric} ${name}`) ?? 0;

    const budgets: Overview["budgets"] = [];
    for (const limit of settings.limits) {
      const stops = total("exceeded", `${limit.scope} ${limit.meter}`);
      budgets.push({ ...limit, used: await usedToday(db, limit), stops });
    }
    const waits = [...WAIT_BANDS, undefined].map((underSeconds, band) => ({
      underSeconds,
      count: total("wait", String(band)),
    }));
    const checks = [...holders].sort().map((name) => ({
      name,
      approved: total("reason", `approved ${name}`),
      edited: total("reason", `edited ${name}`),
      rejected: total("reason", `rejected ${name}`),
    }));
    return { step, series, waits, checks, budgets };
  });
}

function addToPoint(point: Overview["series"][number], metric: Metric, name: string, value: number): void {
  if (metric === "verdict") {
    const action = afterFirstWord(name);
    point.verdicts[action] = (point.verdicts[action] ?? 0) + value;
  } else if (metric === "call") point.calls[name] = value;
  else if (metric === "decision") point.decisions[name] = value;
  else if (metric === "spend") point.spend[name] = value;
  else if (metric === "waited") point.waitedSeconds = value;
}

function afterFirstWord(name: string): string {
  return name.slice(name.indexOf(" ") + 1);
}

/** Tasks and conversations come and go, and `repeats` counts each call apart, so only the rest have one figure. */
async function usedToday(db: Db, { scope, meter }: Limit): Promise<number | undefined> {
  if ((scope !== "day" && scope !== "user") || meter === "repeats") return undefined;
  const used = sql<number>`cast(used as double precision)`;
  const today = db
    .selectFrom("banister_counters")
    .select(used.as("amount"))
    // A literal, or the database could not tell that the partial index applies.
    .where("scope", "=", sql.lit(scope))
    .where("period", "=", new Date().toISOString().slice(0, 10))
    .where("meter", "=", meter);
  const query = scope === "day" ? today.where("owner", "=", "") : today.orderBy(used, "desc").limit(1);
  return (await query.executeTakeFirst())?.amount ?? 0;
}

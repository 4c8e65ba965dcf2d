// How the cost of each desk query grows from 10,000 audit events and 100 waiting tickets to a hundred times that.
//   npx tsx bench/desk-queries.ts                                  two SQLite files in a temporary folder
//   npx tsx bench/desk-queries.ts postgres://…/a postgres://…/b    two empty PostgreSQL databases
// It exits with 1 if any query costs more than three times as much.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Check, createGuard, tool } from "banister";
import { type BanisterServer, createServer } from "banister/server";
import { type Insertable, sql } from "kysely";
import { Guard } from "../src/guard/guard.js";
import type { Db } from "../src/store/backend.js";
import { CHAIN_COUNT } from "../src/store/chains.js";
import type { Store } from "../src/store/store.js";
import type { Tables } from "../src/store/tables.js";

const SMALL = { events: 10_000, tickets: 100 };
const LARGE = { events: 1_000_000, tickets: 10_000 };
const MOST_GROWTH = 3;
const ROUNDS = 200;
const MONTH_MS = 30 * 86_400_000;

const flagging: Check = {
  name: "flagging",
  run: ({ text }) => (text === "Flag this" ? [{ hazard: "harassment", action: "review", reason: "Flagged." }] : []),
};

interface Desk {
  guard: Guard;
  server: BanisterServer;
  paths: Record<string, string>;
  headers: Record<string, string>;
}

/** Plays one conversation through the engine, then copies its rows, spread over a month, until the store is full. */
async function fill(location: string, size: typeof SMALL): Promise<Desk> {
  const guard = createGuard({
    store: location,
    key: "a key for this benchmark",
    worker: false,
    input: [flagging],
    document: [],
    output: [],
    tools: { refund: tool({ effect: "write", money: "amount", run: () => "Paid." }) },
    budgets: { user: { money: 2000 }, day: { money: 1e9 } },
  });
  const chat = guard.conversation({ id: "original", user: "original" });
  await chat.input("Please refund my order.");
  await chat.turn(() => ({ usage: { inputTokens: 900, outputTokens: 60 } }));
  await guard.reviews.approve((await chat.call("refund", { amount: 20 })).ticket as string, { reviewer: "bench" });
  await chat.output("It is refunded.");
  const { ticket } = await chat.input("Flag this");

  await Guard.runtimeOf(guard).use(async ({ store }) => {
    await copyEvents(store, size.events);
    await copyTickets(store, size.tickets);
    // PostgreSQL does this by itself as rows arrive; SQLite never does.
    if (store.dialect === "postgres") await store.run("read", (db) => sql`analyze`.execute(db));
  });
  const server = createServer(guard);
  const startedAt = performance.now();
  await server.refresh();
  console.log(`Added up ${size.events} events in the background in ${Math.round(performance.now() - startedAt)} ms.`);

  const signIn = await server.fetch(
    new Request("http://localhost/v1/session", { method: "POST", headers: { "x-api-key": `${server.token}` } }),
  );
  const { proof } = (await signIn.json()) as { proof: string };
  const headers = { cookie: `${signIn.headers.get("set-cookie")}`, "x-banister-proof": proof };
  const paths = {
    queue: "reviews",
    "queue, last page": `reviews?after=T-OPEN${size.tickets - 51}`,
    "queue by kind": "reviews?kind=unknown",
    "queue by risk": "reviews?risk=low",
    "queue by both": "reviews?kind=unknown&risk=low",
    "decided tickets": "reviews?status=approved&newestFirst=true",
    "waiting count": "reviews?limit=1",
    ticket: `reviews/${ticket}`,
    timeline: "audit?conversation=copy-7",
    activity: "audit?newestFirst=true",
    "activity, deep page": "audit?newestFirst=true&after=100",
    "overview, 24 hours": "overview?range=day",
    "overview, 7 days": "overview?range=week",
    "overview, 30 days": "overview?range=month",
  };
  return { guard, server, paths, headers };
}

/** The copies keep the original's hashes, so this log would not verify. No desk query looks at them. */
async function copyEvents(store: Store, count: number): Promise<void> {
  const { originals, heads } = await store.run("read", async (db) => ({
    originals: await db.selectFrom("banister_audit_events").selectAll().execute(),
    heads: await db.selectFrom("banister_audit_chains").select(["id", "seq"]).orderBy("id").execute(),
  }));
  const start = Date.now() - MONTH_MS;
  await insertMany(store, "banister_audit_events", count, (index) => {
    const { id: _, ...original } = originals[index % originals.length] as (typeof originals)[number];
    const copy = Math.floor(index / originals.length);
    const head = heads[copy % CHAIN_COUNT] as (typeof heads)[number];
    const at = Math.floor(start + (index / count) * MONTH_MS);
    return { ...original, chain: head.id, seq: ++head.seq, at, conversation: `copy-${copy}`, user_id: `user-${copy}` };
  });
  for (const { id, seq } of heads)
    await store.run("write", (db) =>
      db.updateTable("banister_audit_chains").set({ seq }).where("id", "=", id).execute(),
    );
}

/** As many decided tickets and users' counters as waiting tickets. Filters match only the newest: a scan's worst case. */
async function copyTickets(store: Store, count: number): Promise<void> {
  const { ticket, counter } = await store.run("read", async (db) => ({
    ticket: await db.selectFrom("banister_tickets").selectAll().where("kind", "=", "call").executeTakeFirstOrThrow(),
    counter: await db.selectFrom("banister_counters").selectAll().where("scope", "=", "user").executeTakeFirstOrThrow(),
  }));
  for (const status of ["open", "approved"] as const) {
    await insertMany(store, "banister_tickets", count, (index) => ({
      ...ticket,
      ...(index >= count - 10 && { kind: "unknown" as const, risk: "low" as const }),
      id: `T-${status.toUpperCase()}${index}`,
      status,
      conversation: `copy-${index}`,
      created_at: ticket.created_at - count + index,
    }));
  }
  await insertMany(store, "banister_counters", count, (index) => ({
    ...counter,
    id: `copy-${index}`,
    owner: `user-${index}`,
    used: String(index % 2000),
  }));
}

async function insertMany<Table extends keyof Tables>(
  store: Store,
  table: Table,
  count: number,
  rowAt: (index: number) => Insertable<Tables[Table]>,
): Promise<void> {
  for (let start = 0; start < count; start += 1000) {
    const rows = Array.from({ length: Math.min(1000, count - start) }, (_, offset) => rowAt(start + offset));
    await store.run("write", (db: Db) =>
      db
        .insertInto(table)
        .values(rows as never)
        .execute(),
    );
  }
}

async function time({ server, paths, headers }: Desk, query: string): Promise<number> {
  const startedAt = performance.now();
  const response = await server.fetch(new Request(`http://localhost/v1/${paths[query]}`, { headers }));
  const body = await response.text();
  if (!response.ok) throw new Error(`${query}: ${body}`);
  return performance.now() - startedAt;
}

const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));
const [smallStore = join(folder, "small.db"), largeStore = join(folder, "large.db")] = process.argv.slice(2);
try {
  const small = await fill(smallStore, SMALL);
  const large = await fill(largeStore, LARGE);
  console.log("\n| Query | Small (ms) | Large (ms) | Growth |\n|---|---|---|---|");
  for (const query of Object.keys(small.paths)) {
    // They take turns, and each keeps its best time, so that other load on the machine does not count.
    const rounds: [number, number][] = [];
    while (rounds.length < ROUNDS) rounds.push([await time(small, query), await time(large, query)]);
    const [before, after] = [Math.min(...rounds.map(([ms]) => ms)), Math.min(...rounds.map(([, ms]) => ms))];
    console.log(`| ${query} | ${before.toFixed(2)} | ${after.toFixed(2)} | ${(after / before).toFixed(2)}x |`);
    if (after > before * MOST_GROWTH) process.exitCode = 1;
  }
  for (const { server, guard } of [small, large]) await server.close().then(() => guard.close());
} finally {
  rmSync(folder, { recursive: true, force: true });
}
